import { DavitError, isDavitError, messageOf } from '../base/errors.ts';
import { formatMib, MAX_VALUES_BYTES } from './limits.ts';

const TIMEOUT_MS = 30_000;

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** An address without its password and query, which may hold a token. */
export function shownAddress(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname;
}

/** Fetches a values file or a schema. */
export async function download(address: string): Promise<Buffer> {
  const shown = shownAddress(address);
  try {
    const url = new URL(address);
    const login = url.username && decodeURIComponent(`${url.username}:${url.password}`);
    const headers = new Headers(login ? { authorization: `Basic ${Buffer.from(login).toString('base64')}` } : {});
    const response = await fetch(shown + url.search, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) {
      await response.body?.cancel();
      throw new Error(`the server answered ${response.status}`);
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_VALUES_BYTES) throw fileTooLarge(shown);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (cause) {
    if (isDavitError(cause)) throw cause;
    throw new DavitError('file', `cannot download ${shown}: ${messageOf((cause as Error).cause ?? cause)}`, {
      hint: 'check the address and the network',
      cause,
    });
  }
}

export function fileTooLarge(file: string): DavitError {
  return new DavitError('limit', `the file is larger than ${formatMib(MAX_VALUES_BYTES)}`, {
    at: { file },
    hint: 'check that it is the right file; a whole release must fit in 1 MiB, compressed',
  });
}
