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
  const { send } = await import('../base/http/request.ts');
  const { authorizationIn } = await import('../base/http/url.ts');
  const url = new URL(address);
  const request = { url, authorization: authorizationIn(url), maxBytes: MAX_VALUES_BYTES, staysSecure: true };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const { status, body } = await send(request, { signal });
    if (status !== 200) throw new Error(`the server answered ${status}`);
    return body;
  } catch (cause) {
    if (isDavitError(cause, 'limit')) throw fileTooLarge(shownAddress(address));
    const reason = signal.aborted ? `it takes longer than ${TIMEOUT_MS / 1000} s` : messageOf(cause);
    throw new DavitError('file', `cannot download ${shownAddress(address)}: ${reason}`, {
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
