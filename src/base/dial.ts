import type { Agent, ClientRequest, OutgoingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { ConnectionOptions, SecureContext } from 'node:tls';
import { hostOf, portOf } from './proxy.ts';

const DIAL_TIMEOUT_MS = 10_000;

/** How to reach a server. */
export interface Route {
  proxy?: URL;
  /** For an https server; as in Go, an https proxy is checked by the same settings. */
  tls?: ConnectionOptions;
  /** Gives the TLS context, in place of one made from `tls`. */
  context?: () => SecureContext;
}

/** A connected socket, with TLS for an https URL, tunnelled if the route has a proxy. */
export async function dial(url: URL, route: Route, signal?: AbortSignal): Promise<Socket> {
  signal?.throwIfAborted();
  const sockets: Socket[] = [];
  let fail: (error: unknown) => void = () => {};
  const failure = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const abort = (): void => fail(signal?.reason);
  // Ticks are counted, not time, so that a long stretch of synchronous work is not held against the server.
  let ticks = 0;
  const timer = setInterval(() => {
    if (++ticks >= 10) fail(Object.assign(new Error('connecting timed out'), { code: 'ETIMEDOUT' }));
  }, DIAL_TIMEOUT_MS / 10);
  signal?.addEventListener('abort', abort);
  try {
    return await Promise.race([failure, open(url, route, sockets)]);
  } catch (error) {
    for (const socket of sockets) socket.destroy();
    throw error;
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** Notes each socket in `sockets`, so that a caller who gives up can end them. */
async function open(url: URL, { proxy, tls, context }: Route, sockets: Socket[]): Promise<Socket> {
  const net = require('node:net') as typeof import('node:net');
  const host = hostOf(url);
  const ready = (socket: Socket, event: string): Promise<Socket> => {
    sockets.push(socket);
    return new Promise((resolve, reject) => socket.on('error', reject).once(event, () => resolve(socket)));
  };
  const connecting = proxy
    ? open(proxy, { tls: proxyTls(proxy, tls), context }, sockets).then((socket) => tunnel(socket, proxy, url))
    : ready(net.connect({ host, port: portOf(url), noDelay: true, keepAlive: true }), 'connect');
  if (url.protocol !== 'https:') return connecting;

  const { connect, checkServerIdentity, createSecureContext } = require('node:tls') as typeof import('node:tls');
  // The first context takes as long as a round trip, so it is made while the socket connects.
  const underWay = new Promise((resolve) => sockets[0]?.once('connectionAttempt', resolve));
  const making = underWay.then(() => context?.() ?? createSecureContext(tls));
  const [socket, secureContext] = await Promise.all([connecting, making]);
  const name = tls?.servername ?? host;
  const secure = connect({
    ...tls,
    socket,
    secureContext,
    servername: net.isIP(name) ? undefined : name,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  });
  return ready(secure, 'secureConnect');
}

/** The server's name and protocols are not the proxy's, and a private authority does not displace the public ones. */
function proxyTls(proxy: URL, tls: ConnectionOptions = {}): ConnectionOptions | undefined {
  if (proxy.protocol !== 'https:') return undefined;
  const { rootCertificates } = require('node:tls') as typeof import('node:tls');
  const { servername: _name, ALPNProtocols: _protocols, ca, ...shared } = tls;
  return { ...shared, ca: ca && [ca, rootCertificates].flat() };
}

async function tunnel(socket: Socket, proxy: URL, target: URL): Promise<Socket> {
  if (proxy.protocol.startsWith('socks')) {
    const { SocksClient } = await import('socks');
    const [userId, password] = loginOf(proxy);
    const established = await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), userId, password },
      destination: { host: hostOf(target), port: portOf(target) },
    }).catch((error: Error) => {
      // The library's error carries the proxy's password.
      throw proxyRefusal(proxy, error.message);
    });
    return established.socket;
  }
  const { request } = require('node:http') as typeof import('node:http');
  const path = `${target.hostname}:${portOf(target)}`;
  return new Promise((resolve, reject) => {
    request({
      method: 'CONNECT',
      path,
      headers: { host: path, ...proxyHeaders(proxy) },
      createConnection: () => socket,
    })
      .on('connect', ({ statusCode, statusMessage }) =>
        statusCode === 200 ? resolve(socket) : reject(proxyRefusal(proxy, `${statusCode} ${statusMessage}`)),
      )
      .on('error', reject)
      .end();
  });
}

function proxyRefusal(proxy: URL, why: string): Error {
  return Object.assign(new Error(`the proxy ${proxy.host} refused: ${why}`), { code: 'EPROXY' });
}

function loginOf({ username, password }: URL): [string, string] {
  const { unescape: decode } = require('node:querystring') as typeof import('node:querystring');
  return [decode(username), decode(password)];
}

function proxyHeaders(proxy: URL): OutgoingHttpHeaders {
  if (!proxy.username) return {};
  return { 'proxy-authorization': `Basic ${Buffer.from(loginOf(proxy).join(':')).toString('base64')}` };
}

/** HTTP/1.1 to one origin, over kept-alive connections. Idle ones do not keep the process running. */
export class HttpClient {
  readonly #origin: URL;
  readonly #agent: Agent;
  readonly #closed = new AbortController();
  /** Plain HTTP goes to an HTTP proxy as whole URLs, since many refuse to tunnel it. */
  readonly #forwarder: URL | undefined;

  /** `connected` is a socket to the origin that is used before any other is dialled. */
  constructor(origin: URL, route: Route, connected?: Socket) {
    const { Agent } = require('node:http') as typeof import('node:http');
    const { setMaxListeners } = require('node:events') as typeof import('node:events');
    const { signal } = this.#closed;
    const forwarder = origin.protocol === 'http:' && route.proxy?.protocol.startsWith('http') ? route.proxy : undefined;
    const spare = connected ? [connected.unref()] : [];
    const nextSocket = async (): Promise<Socket> => {
      const socket = spare.pop();
      if (socket?.writable) return socket.ref();
      return forwarder ? dial(forwarder, {}, signal) : dial(origin, route, signal);
    };
    setMaxListeners(0, signal);
    signal.addEventListener('abort', () => spare.pop()?.destroy());
    this.#origin = origin;
    this.#forwarder = forwarder;
    this.#agent = Object.assign(new Agent({ keepAlive: true }), {
      createConnection(_options: unknown, done: (error: unknown, socket?: Socket) => void): void {
        nextSocket().then((socket) => done(null, socket), done);
      },
    });
  }

  /** `path` includes the query. The caller writes the body and ends the request. */
  request(method: string, path: string, headers: OutgoingHttpHeaders, signal?: AbortSignal): ClientRequest {
    const { request } = require('node:http') as typeof import('node:http');
    return request({
      agent: this.#agent,
      method,
      path: this.#forwarder ? this.#origin.origin + path : path,
      headers: { host: this.#origin.host, ...headers, ...(this.#forwarder && proxyHeaders(this.#forwarder)) },
      signal,
    });
  }

  close(): void {
    this.#closed.abort();
    this.#agent.destroy();
  }
}
