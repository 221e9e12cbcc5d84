import { pause } from '../deadline.ts';
import { DavitError, isDavitError } from '../errors.ts';
import type { HttpAccess } from './access.ts';
import { exchange, type HttpRequest, type HttpResponse } from './exchange.ts';
import { MAX_REDIRECTS, MAX_RETRIES, MAX_RETRY_DELAY_MS } from './limits.ts';
import { isSameServer, parseHttpUrl, redact } from './url.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const PASSING_FAULTS = [408, 429, 500, 502, 503, 504];
const BROKEN_CONNECTIONS = ['ECONNRESET', 'EPIPE', 'EAI_AGAIN'];

/** Sends a request, with retries and redirects. Its authorization goes only to the server that it names. */
export async function send(first: HttpRequest, access: HttpAccess): Promise<HttpResponse> {
  let request = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await exchangeWithRetries(request, access);
    const { location } = response.headers;
    if (!REDIRECTS.includes(response.status) || !location) return response;

    const url = parseHttpUrl(location, request.url);
    if (first.staysSecure && request.url.protocol === 'https:' && url.protocol !== 'https:') {
      throw new DavitError('registry', 'it redirects away from https');
    }
    const atHome = isSameServer(first.url, url);
    if (first.hasSecretBody && !atHome) return response;
    request = { ...first, url, authorization: atHome ? first.authorization : undefined };
  }
  throw new DavitError('registry', `${redact(first.url)} redirects more than ${MAX_REDIRECTS} times`);
}

async function exchangeWithRetries(request: HttpRequest, access: HttpAccess): Promise<HttpResponse> {
  const retries = request.hasCopy ? 0 : MAX_RETRIES;
  for (let attempt = 0; ; attempt++) {
    let delay = 250 * 2 ** attempt;
    try {
      const response = await exchange(request, access);
      if (attempt === retries || !PASSING_FAULTS.includes(response.status)) return response;
      delay = Number(response.headers['retry-after']) * 1000 || delay;
      if (delay > MAX_RETRY_DELAY_MS) return response;
    } catch (error) {
      const code = isDavitError(error, 'connection') && (error.cause as NodeJS.ErrnoException | undefined)?.code;
      if (attempt === retries || !code || !BROKEN_CONNECTIONS.includes(code)) throw error;
    }
    await pause(delay, access.signal);
  }
}

export function isOk({ status }: HttpResponse): boolean {
  return status >= 200 && status < 300;
}

export function isDenied({ status }: HttpResponse): boolean {
  return status === 401 || status === 403;
}

/** A server that is down or overloaded counts as one that cannot be reached. */
export function statusError(
  { status }: HttpResponse,
  attempt: string,
  extra: { hint?: string; details?: readonly string[] } = {},
): DavitError {
  const { STATUS_CODES } = require('node:http') as typeof import('node:http');
  const code = PASSING_FAULTS.includes(status) ? 'connection' : 'registry';
  return new DavitError(code, `cannot ${attempt}: ${status} ${STATUS_CODES[status] ?? ''}`.trimEnd(), extra);
}
