import { unescape as decodePercents } from 'node:querystring';
import { DavitError } from '../errors.ts';

/** A reference as it may be printed: a URL loses its user, password and query, where tokens are put. */
export function redact(reference: string | URL): string {
  const text = String(reference);
  if (!text.includes('://')) return text;
  return text.replace(/:\/\/[^/]*@|:\/\/[^/:[]*:(?!\d+\/).*@/, '://').replace(/\?.*/s, '');
}

export function parseHttpUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  const hasScheme = text.includes('://');
  const shown = hasScheme ? redact(text) : text.replace(/^.*@|\?.*/gs, '');
  let hint = 'begin it with https://';
  if (/^https?:\/\//.test(text)) hint = 'check its host and port, and percent-encode any password in it';
  else if (hasScheme) hint = "Helm's downloader plugins (s3://, gs://, git+https://) are not run; use an https address";
  throw new DavitError('registry', `${JSON.stringify(shown)} is not an http or https URL`, { hint });
}

/** Whether credentials for `owner` may go to `target`: the same server, or that server over TLS. */
export function isSameServer(owner: URL, target: URL): boolean {
  return owner.origin === target.origin || (owner.host === target.host && !owner.port && target.protocol === 'https:');
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** The header for `https://user:password@host`. */
export function authorizationIn({ username, password }: URL): string | undefined {
  return username || password ? basicAuthorization(decodePercents(username), decodePercents(password)) : undefined;
}

export function fileNameIn(url: URL): string {
  return decodePercents(url.pathname).split(/[/\\]/).at(-1) ?? '';
}
