import { DavitError } from './errors.ts';

const PROXY_PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks5h:'];

/** The host without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port) || ({ 'http:': 80, 'https:': 443 }[url.protocol] ?? 1080);
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/.test(hostOf(url));
}

/** `what` names the setting in the error, which never shows the text: it may hold a password. */
export function parseProxyUrl(text: string, what: string): URL {
  const withScheme = text.includes('://') ? text : `http://${text}`;
  const url = URL.canParse(withScheme) ? new URL(withScheme) : undefined;
  if (url && PROXY_PROTOCOLS.includes(url.protocol)) return url;
  throw new DavitError('usage', `${what} is not the URL of a proxy`, {
    hint: 'write it as http://host:port, https://host:port or socks5://host:port',
  });
}

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for a URL, by Go's rules. */
export function proxyFor(url: URL, env: Readonly<Record<string, string | undefined>> = process.env): URL | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  if (!variable(name) || isLoopback(url)) return undefined;
  const exceptions = variable('NO_PROXY').toLowerCase().split(',');
  return exceptions.some((entry) => excepts(entry.trim(), url)) ? undefined : parseProxyUrl(variable(name), name);
}

function excepts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const { isIP } = require('node:net') as typeof import('node:net');
  const host = hostOf(url);
  const [, name = entry, port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (!name || (port && Number(port) !== portOf(url))) return false;
  if (isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** `range` is an address or a CIDR block; anything else holds no address. */
function inRange(address: string, range: string): boolean {
  const { BlockList, isIP } = require('node:net') as typeof import('node:net');
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [network = '', bits = String(width)] = range.split('/');
  if (isIP(network) !== isIP(address) || !/^\d+$/.test(bits) || Number(bits) > width) return false;
  const block = new BlockList();
  block.addSubnet(network, Number(bits), family);
  return block.check(address, family);
}
