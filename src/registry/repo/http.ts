import type { DavitError } from '../../base/errors.ts';
import type { HttpRequest, HttpResponse } from '../../base/http/exchange.ts';
import { isDenied, send, statusError } from '../../base/http/request.ts';
import { authorizationIn, basicAuthorization, isSameServer, parseHttpUrl, redact } from '../../base/http/url.ts';
import type { Repository } from './config.ts';

/** As in Helm, a relative reference starts at the repository's folder and keeps its query, which may be a token. */
export function urlIn(repository: Repository, reference: string): URL {
  if (URL.canParse(reference)) return parseHttpUrl(reference);
  const base = parseHttpUrl(repository.url);
  base.pathname = base.pathname.replace(/\/?$/, '/');
  const url = parseHttpUrl(reference, base);
  if (url.origin === base.origin && base.search) url.search = base.search;
  return url;
}

function ownAuthorization({ url, access: { username, password } }: Repository): string | undefined {
  return username || password ? basicAuthorization(username ?? '', password ?? '') : authorizationIn(new URL(url));
}

function authorizationFor(repository: Repository, url: URL): string | undefined {
  const isTrusted = repository.access.passCredentials || isSameServer(new URL(repository.url), url);
  return (isTrusted ? ownAuthorization(repository) : undefined) ?? authorizationIn(url);
}

export function get(repository: Repository, request: HttpRequest): Promise<HttpResponse> {
  return send({ ...request, authorization: authorizationFor(repository, request.url) }, repository.access);
}

/** `advice` is the hint for anything but a refusal. */
export function downloadError(repository: Repository, url: URL, response: HttpResponse, advice: string): DavitError {
  let hint = advice;
  if (isDenied(response)) {
    if (!ownAuthorization(repository)) hint = 'give --username and --password, or store them with davit repo add';
    else if (authorizationFor(repository, url)) hint = 'check the user name and password';
    else hint = `the repository's credentials are not sent to ${url.host}; --pass-credentials allows that`;
  }
  return statusError(response, `download ${redact(url)}`, { hint });
}
