import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { version } from '../../../package.json';
import { eitherSignal } from '../deadline.ts';
import { DavitError, isDavitError, messageOf } from '../errors.ts';
import type { HttpAccess } from './access.ts';
import { clientFor } from './connections.ts';
import { MAX_DOCUMENT_BYTES, SILENCE_MS, SILENCE_WITH_COPY_MS } from './limits.ts';
import { redact } from './url.ts';

export interface HttpRequest {
  url: URL;
  method?: string;
  headers?: Readonly<Record<string, string>>;
  authorization?: string;
  body?: Buffer;
  /** The body holds a credential, so it follows no redirect to another server. */
  hasSecretBody?: boolean;
  /** Refuse a redirect from https to http. Some chart repositories rely on one. */
  staysSecure?: boolean;
  maxBytes?: number;
  /** Asks for gzip and undoes it. Never for an archive, which some servers label as gzip-encoded. */
  compressible?: boolean;
  /** Report the download's progress under this name. */
  progressAs?: string;
  /** A cached copy can stand in, so a failing server is given up quickly. */
  hasCopy?: boolean;
}

export interface HttpResponse {
  /** Where the answer came from. */
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** One request and its whole answer. */
export async function exchange(request: HttpRequest, access: HttpAccess): Promise<HttpResponse> {
  const silence = request.hasCopy ? SILENCE_WITH_COPY_MS : SILENCE_MS;
  const silenced = new AbortController();
  const timer = setTimeout(() => silenced.abort(new Error(`no answer for ${silence / 1000}s`)), silence);
  const signal = eitherSignal(access.signal, silenced.signal);
  try {
    const message = await open(request, access, signal);
    const body = await readBody(message, request, access, () => timer.refresh());
    return { url: request.url, status: message.statusCode ?? 0, headers: message.headers, body };
  } catch (error) {
    access.signal?.throwIfAborted();
    throw isDavitError(error) ? error : connectionError(request.url, signal.reason ?? error);
  } finally {
    clearTimeout(timer);
  }
}

function open(request: HttpRequest, access: HttpAccess, signal: AbortSignal): Promise<IncomingMessage> {
  const { url, method = 'GET', body, authorization } = request;
  const headers = {
    'user-agent': `davit/${version}`,
    ...(request.compressible && { 'accept-encoding': 'gzip' }),
    ...(authorization && { authorization }),
    ...request.headers,
  };
  return new Promise((resolve, reject) => {
    // A request that still waits for its connection does not report the abort itself.
    signal.addEventListener('abort', () => reject(signal.reason));
    clientFor(url, access)
      .request(method, url.pathname + url.search, headers, signal)
      .on('response', resolve)
      .on('error', reject)
      .end(body);
  });
}

async function readBody(
  message: IncomingMessage,
  request: HttpRequest,
  { onProgress }: HttpAccess,
  onData: () => void,
): Promise<Buffer> {
  const isContent = message.statusCode === 200 && request.method !== 'HEAD';
  const limit = (isContent && request.maxBytes) || MAX_DOCUMENT_BYTES;
  const total = Number(message.headers['content-length']) || undefined;
  const source = isContent && request.progressAs;
  const chunks: Buffer[] = [];
  let received = 0;
  try {
    for await (const chunk of message as AsyncIterable<Buffer>) {
      onData();
      received += chunk.length;
      if (Math.max(received, total ?? 0) > limit) throw tooLarge(request.url, limit);
      chunks.push(chunk);
      if (source) onProgress?.({ type: 'download', source, received, total, done: false });
    }
  } finally {
    if (source) onProgress?.({ type: 'download', source, received, total, done: true });
  }

  const body = Buffer.concat(chunks);
  if (!isContent || !request.compressible || message.headers['content-encoding'] !== 'gzip') return body;
  try {
    return gunzipSync(body, { maxOutputLength: limit });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(request.url, limit) : error;
  }
}

function tooLarge(url: URL, limit: number): DavitError {
  return new DavitError('limit', `${redact(url)} is larger than ${limit / 2 ** 20} MiB`, { hint: 'check the address' });
}

/** A failure of TLS is not a `connection` error, as no cached copy should hide it. */
function connectionError(url: URL, cause: unknown): DavitError {
  const { code = '', reason } = cause as NodeJS.ErrnoException & { reason?: string };
  const text = reason ?? (messageOf(cause) || code);
  const message = `cannot reach ${url.origin}: ${text === 'aborted' ? 'the answer broke off' : text}`;
  if (/wrong version number|packet length too long/.test(text)) {
    const hint = 'use --plain-http for an OCI registry, or an http:// URL for a repository';
    return new DavitError('registry', `${url.host} does not speak TLS`, { hint, cause });
  }
  if (/alert.*(certificate|unknown ca|handshake failure)/.test(text)) {
    return new DavitError('registry', message, {
      hint: 'give a client certificate with --cert-file and --key-file',
      cause,
    });
  }
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return new DavitError('registry', message, { hint: "give the server's authority with --ca-file", cause });
  }
  return new DavitError('connection', message, { hint: 'check the address, the network and any proxy', cause });
}
