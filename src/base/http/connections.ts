import type { SecureContext } from 'node:tls';
import { memoize } from '../collections.ts';
import { HttpClient } from '../dial.ts';
import { proxyFor } from '../proxy.ts';
import type { HttpAccess } from './access.ts';
import { secureContextFor } from './trust.ts';

const clients = new Map<string, HttpClient>();

/** Reading the machine's authorities takes 25 ms, so all servers with the same files, given as JSON, share the result. */
const contextFor = memoize((files: string): SecureContext => secureContextFor(JSON.parse(files)));

/** The kept-alive connections to a URL's server. They are shared only between requests with the same TLS settings. */
export function clientFor(url: URL, access: HttpAccess): HttpClient {
  const { caFile, certFile, keyFile, insecureSkipTlsVerify } = access;
  const proxy = proxyFor(url);
  const files = JSON.stringify({ caFile, certFile, keyFile });
  const key = JSON.stringify([url.origin, proxy, files, insecureSkipTlsVerify]);
  let client = clients.get(key);
  if (!client) {
    const tls = { rejectUnauthorized: !insecureSkipTlsVerify };
    const security = url.protocol === 'https:' && { tls, context: () => contextFor(files) };
    client = new HttpClient(new URL(url.origin), { proxy, ...security });
    clients.set(key, client);
  }
  return client;
}
