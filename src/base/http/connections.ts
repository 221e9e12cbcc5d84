import { HttpClient } from '../dial.ts';
import { proxyFor } from '../proxy.ts';
import type { HttpAccess } from './access.ts';
import { secureContextFor } from './trust.ts';

const clients = new Map<string, HttpClient>();

/** The kept-alive connections to a URL's server. They are shared only between requests with the same TLS settings. */
export function clientFor(url: URL, access: HttpAccess): HttpClient {
  const { caFile, certFile, keyFile, insecureSkipTlsVerify } = access;
  const proxy = proxyFor(url);
  const key = JSON.stringify([url.origin, proxy, caFile, certFile, keyFile, insecureSkipTlsVerify]);
  let client = clients.get(key);
  if (!client) {
    const isSecure = url.protocol === 'https:';
    const tls = isSecure ? { secureContext: secureContextFor(access), rejectUnauthorized: !insecureSkipTlsVerify } : {};
    client = new HttpClient(new URL(url.origin), { proxy, tls });
    clients.set(key, client);
  }
  return client;
}
