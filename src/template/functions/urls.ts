import type { ValueMap } from '../../base/value.ts';
import { kindOf } from '../reflect.ts';
import { fromByteString, toByteString } from './characters.ts';
import { type FunctionTable, fixed } from './define.ts';
import { checkShortText } from './limits.ts';

// The WHATWG `URL` class normalizes what Go's net/url keeps, and refuses URLs with no scheme.
export const URL_FUNCTIONS: FunctionTable = {
  urlParse: fixed(['string'], (text: string): ValueMap => new Map(Object.entries(parseUrl(text)))),
  urlJoin: fixed(['map'], joinUrl),
};

type UrlParts = Record<'scheme' | 'userinfo' | 'host' | 'hostname' | 'path' | 'query' | 'opaque' | 'fragment', string>;

const ESCAPED_IN_USER = /[^\w.~$&+,;=-]/g;
const ESCAPED_IN_HOST = /[^\w.~!$&'()*+,;=:[\]<>"-]/g;
const ESCAPED_IN_PATH = /[^\w.~$&+,/:;=@-]/g;
const ESCAPED_IN_FRAGMENT = /[^\w.~$&+,/:;=?@!()*-]/g;
const VALID_HOST = /^(?:[\w.~!$&'()*+,;=:[\]<>"\x80-\uffff-]|%25|%[89a-fA-F])*$/;

/** The message leaves out the URL, which may hold a password. */
function check(isValid: boolean, problem: string): void {
  if (!isValid) throw new Error(`unable to parse url: ${problem}`);
}

function cut(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + separator.length)];
}

function decode(text: string): string {
  check(!/%(?![\da-f]{2})/i.test(text), 'invalid URL escape');
  return fromByteString(
    toByteString(text).replace(/%(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
  );
}

function encode(text: string, escaped: RegExp): string {
  checkShortText(text);
  return toByteString(text).replace(
    escaped,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );
}

/** As Go's `url.Parse`. */
export function parseUrl(text: string): UrlParts {
  checkShortText(text);
  const [main, fragment = ''] = cut(text, '#');
  check(!/[^ -~\x80-\uffff]/.test(main), 'invalid control character in URL');
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(main)?.[0].toLowerCase() ?? '';
  const [rest, query = ''] = cut(main.slice(scheme ? scheme.length + 1 : 0), '?');
  const parts = {
    scheme,
    userinfo: '',
    host: '',
    hostname: '',
    path: '',
    query,
    opaque: '',
    fragment: decode(fragment),
  };
  if (scheme && !rest.startsWith('/')) return { ...parts, opaque: rest };
  check(!/^[^/:]*:/.test(rest), 'first path segment in URL cannot contain colon');

  const [prefix = '', authority = ''] = (!scheme && rest.startsWith('///') ? null : /^\/\/([^/]*)/.exec(rest)) ?? [];
  const at = authority.lastIndexOf('@');
  const host = parseHost(authority.slice(at + 1), scheme);
  return {
    ...parts,
    userinfo: at < 0 ? '' : normalizeUser(authority.slice(0, at)),
    host,
    hostname: host.replace(/:\d*$/, '').replace(/^\[(.*)\]$/s, '$1'),
    path: decode(rest.slice(prefix.length)),
  };
}

function parseHost(host: string, scheme: string): string {
  if (host.includes('[')) {
    const [address, zone] = cut(/^\[([^[]*)\](?::\d*)?$/.exec(host)?.[1] ?? '', '%25');
    const { isIPv6 } = require('node:net') as typeof import('node:net');
    check(isIPv6(address) && !address.includes('%') && zone !== '', 'invalid IP-literal');
    // In the zone, a space and any character that a host may hold can be escaped.
    const unescaped = zone?.replace(/%[\da-f]{2}/gi, (sequence) => (/%2[05]/.test(sequence) ? '' : decode(sequence)));
    check(VALID_HOST.test(unescaped ?? '') && !/%[89a-f]/i.test(zone ?? ''), 'invalid character in host name');
    return decode(host);
  }
  const colon = /^https?$/.test(scheme) ? host.indexOf(':') : host.lastIndexOf(':');
  check(colon < 0 || /^:\d*$/.test(host.slice(colon)), 'invalid port after host');
  check(VALID_HOST.test(host), 'invalid character in host name');
  return decode(host);
}

function normalizeUser(userinfo: string): string {
  check(/^[\w.:~!$&'()*+,;=%@-]*$/.test(userinfo), 'invalid userinfo');
  return cut(userinfo, ':')
    .filter((part) => part !== undefined)
    .map((part) => encode(decode(part), ESCAPED_IN_USER))
    .join(':');
}

function joinUrl(parts: ValueMap): string {
  const [scheme, host, path, query, opaque, fragment, userinfo] = 'scheme host path query opaque fragment userinfo'
    .split(' ')
    .map((key) => {
      const value = parts.has(key) ? (parts.get(key) ?? null) : '';
      if (typeof value === 'string') return value;
      throw new Error(`unable to parse ${key} key, must be of type string, but ${kindOf(value)} found`);
    }) as [string, string, string, string, string, string, string];
  const user = userinfo && parseUrl(`proto://${userinfo}@host`).userinfo;
  const authority = (user && `${user}@`) + encode(host, ESCAPED_IN_HOST);

  let location = path === '*' ? path : encode(path, ESCAPED_IN_PATH);
  if (host && /^[^/]/.test(location)) location = `/${location}`;
  if (authority || (scheme && path)) location = `//${authority}${location}`;
  else if (/^[^/:]*:/.test(location)) location = `./${location}`;
  const ending = (query && `?${query}`) + (fragment && `#${encode(fragment, ESCAPED_IN_FRAGMENT)}`);
  return (scheme && `${scheme}:`) + (opaque || location) + ending;
}
