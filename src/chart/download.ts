import type { IncomingMessage } from 'node:http';
import { HttpClient } from '../base/dial.ts';
import { DavitError, isDavitError, messageOf } from '../base/errors.ts';
import { proxyFor } from '../base/proxy.ts';
import { formatMib, MAX_VALUES_BYTES } from './limits.ts';

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 10;

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** An address without its password and query, which may hold a token. */
export function shownAddress(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname;
}

/** Fetches a values file or a schema, through the proxy that the environment names. */
export async function download(address: string): Promise<Buffer> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    let url = new URL(address);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const answer = await get(url, signal);
      if (!(answer instanceof URL)) return answer;
      if (answer.protocol !== 'https:' && answer.protocol !== url.protocol)
        throw new Error('it redirects away from https');
      url = answer;
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  } catch (cause) {
    if (isDavitError(cause)) throw cause;
    const reason = signal.aborted ? `it takes longer than ${TIMEOUT_MS / 1000} s` : messageOf(cause);
    throw new DavitError('file', `cannot download ${shownAddress(address)}: ${reason}`, {
      hint: 'check the address and the network',
      cause,
    });
  }
}

/** The body, or where to go instead. */
async function get(url: URL, signal: AbortSignal): Promise<Buffer | URL> {
  const client = new HttpClient(new URL(url.origin), { proxy: proxyFor(url) });
  try {
    const login = url.username && decodeURIComponent(`${url.username}:${url.password}`);
    const headers = login ? { authorization: `Basic ${Buffer.from(login).toString('base64')}` } : {};
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      client
        .request('GET', url.pathname + url.search, headers, signal)
        .on('response', resolve)
        .on('error', reject)
        .end();
    });
    const {
      statusCode = 0,
      headers: { location },
    } = response.on('error', () => {});
    if (location && statusCode >= 300 && statusCode < 400) return new URL(location, url);
    if (statusCode !== 200) throw new Error(`the server answered ${statusCode}`);
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response) {
      size += chunk.length;
      if (size > MAX_VALUES_BYTES) throw fileTooLarge(shownAddress(url.href));
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    client.close();
  }
}

export function fileTooLarge(file: string): DavitError {
  return new DavitError('limit', `the file is larger than ${formatMib(MAX_VALUES_BYTES)}`, {
    at: { file },
    hint: 'check that it is the right file; a whole release must fit in 1 MiB, compressed',
  });
}
