import type { HttpRequest, HttpResponse } from '../../base/http/exchange.ts';
import { basicAuthorization } from '../../base/http/url.ts';
import { digString, type Json } from '../../base/json.ts';
import type { Credential } from './credentials.ts';

const BEARER = /(?:^|,)\s*bearer\s+(.*)/i;
const PARAMETER = /[\s,]*([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))/gy;

/** The parameters of the Bearer challenge in a WWW-Authenticate header, if it has one. */
export function parseBearerChallenge(header: string): Map<string, string> | undefined {
  const parameters = BEARER.exec(header)?.[1]?.matchAll(PARAMETER);
  if (!parameters) return undefined;
  return new Map(
    [...parameters].map(([, name = '', quoted, bare = '']) => [
      name.toLowerCase(),
      quoted?.replace(/\\(.)/g, '$1') ?? bare,
    ]),
  );
}

/** Whether a token server is on the registry's host or in its domain, as auth.acme.com is for registry.acme.com. */
export function isOwnRealm(registry: URL, realm: URL): boolean {
  if (realm.hostname === registry.hostname) return true;
  const { isIP } = require('node:net') as typeof import('node:net');
  const labels = registry.hostname.split('.');
  if (isIP(registry.hostname) || labels.length < 2) return false;
  const domain = labels.slice(labels.length > 2 ? 1 : 0).join('.');
  return `.${realm.hostname}`.endsWith(`.${domain}`);
}

/** An identity token is exchanged by OAuth2's POST; everything else by the distribution protocol's GET. */
export function tokenRequest(
  realm: URL,
  service: string | undefined,
  scopes: readonly string[],
  { username, password = '', identityToken }: Credential,
): HttpRequest {
  const url = new URL(realm);
  const fields = identityToken ? new URLSearchParams() : url.searchParams;
  if (service) fields.set('service', service);
  if (!identityToken) {
    for (const scope of scopes) fields.append('scope', scope);
    return { url, authorization: username && basicAuthorization(username, password) };
  }
  if (scopes.length > 0) fields.set('scope', scopes.join(' '));
  fields.set('grant_type', 'refresh_token');
  fields.set('refresh_token', identityToken);
  fields.set('client_id', 'davit');
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  return { url, method: 'POST', headers, body: Buffer.from(fields.toString()), hasSecretBody: true };
}

export function jsonIn(body: Buffer): Json | undefined {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

export function tokenIn(response: HttpResponse): string | undefined {
  const answer = jsonIn(response.body);
  return digString(answer, 'access_token') || digString(answer, 'token');
}
