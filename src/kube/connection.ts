import type { ClientHttp2Session, IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { dial, HttpClient, type Route } from '../base/dial.ts';

const STREAM_WINDOW = 16 * 1024 * 1024;
const SESSION_WINDOW = 64 * 1024 * 1024;
/** Until the server names its own; the least that HTTP/2 recommends. */
const ASSUMED_STREAM_LIMIT = 100;

export interface Outgoing {
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  body: string | undefined;
}

export interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

/** One request on the wire. */
export interface Exchange {
  reply: Promise<Incoming>;
  /** Whether the body that has ended was all of it. */
  complete(): boolean;
  cancel(): void;
}

interface Session {
  http2: ClientHttp2Session;
  streams: number;
  limit: number;
}

/** The wire to one server: one HTTP/2 connection, more only when its streams run out, or HTTP/1.1 if it must be. */
export class Connection {
  readonly #server: URL;
  readonly #route: Route;
  readonly #silenceMs: number;
  readonly #closed = new AbortController();
  readonly #sessions = new Map<Session, Socket>();
  #http1: HttpClient | undefined;
  #dialling: Promise<void> | undefined;

  constructor(server: URL, route: Route, silenceMs: number) {
    this.#server = server;
    this.#route = route;
    this.#silenceMs = silenceMs;
    if (server.protocol === 'http:') this.#http1 = new HttpClient(server, route);
  }

  /** Resolves when a connection with room has been made. */
  grow(): Promise<void> {
    if (this.#http1) return Promise.resolve();
    this.#dialling ??= this.#dial().finally(() => {
      this.#dialling = undefined;
    });
    return this.#dialling;
  }

  /** Undefined if there is no room: `grow`, and try again. */
  start(request: Outgoing): Exchange | undefined {
    if (this.#http1) return startHttp1(this.#http1, request);
    for (const session of this.#sessions.keys()) {
      const { http2, streams, limit } = session;
      if (!http2.closed && !http2.destroyed && streams < limit) return startHttp2(session, request);
    }
    return undefined;
  }

  close(): void {
    this.#closed.abort();
    this.#http1?.close();
    for (const [{ http2 }, socket] of this.#sessions) {
      http2.destroy();
      socket.destroy();
    }
  }

  async #dial(): Promise<void> {
    const route = { ...this.#route, tls: { ...this.#route.tls, ALPNProtocols: ['h2', 'http/1.1'] } };
    // The module is loaded while the handshake is under way.
    const [dialled] = await Promise.all([dial(this.#server, route, this.#closed.signal), import('node:http2')]);
    const socket = dialled as TLSSocket;
    if (socket.alpnProtocol === 'h2') this.#addSession(socket);
    else this.#http1 = new HttpClient(this.#server, this.#route, socket);
    if (this.#closed.signal.aborted) this.close();
  }

  #addSession(socket: TLSSocket): void {
    const { connect } = require('node:http2') as typeof import('node:http2');
    const http2 = connect(this.#server.origin, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW },
      // In megabytes. Past Node's default of 10, which a few large bodies reach, it refuses streams.
      maxSessionMemory: 1024,
    });
    const session = { http2, streams: 0, limit: ASSUMED_STREAM_LIMIT };
    const monitor = monitorSilence(http2, socket, this.#silenceMs);
    this.#sessions.set(session, socket);
    http2
      .on('connect', () => http2.destroyed || http2.setLocalWindowSize(SESSION_WINDOW))
      .on('remoteSettings', ({ maxConcurrentStreams = ASSUMED_STREAM_LIMIT }) => {
        session.limit = Math.max(1, maxConcurrentStreams);
      })
      // Each stream reports the error too.
      .on('error', () => {})
      .on('close', () => {
        clearInterval(monitor);
        this.#sessions.delete(session);
      })
      .unref();
  }
}

/** Pings a quiet connection and ends a dead one. It counts ticks, not time, since a busy process reads nothing. */
function monitorSilence(http2: ClientHttp2Session, socket: Socket, silenceMs: number): NodeJS.Timeout {
  let bytesRead = 0;
  let quietTicks = 0;
  return setInterval(() => {
    quietTicks = socket.bytesRead === bytesRead ? quietTicks + 1 : 0;
    bytesRead = socket.bytesRead;
    if (quietTicks === 1 && !http2.closed && !http2.destroyed) http2.ping(() => {});
    if (quietTicks < 4) return;
    http2.destroy(new Error('the connection went silent'));
    socket.destroy();
  }, silenceMs / 6).unref();
}

function startHttp2(session: Session, { method, path, headers, body }: Outgoing): Exchange {
  const { http2 } = session;
  const { NGHTTP2_CANCEL, NGHTTP2_NO_ERROR } = (require('node:http2') as typeof import('node:http2')).constants;
  const stream = http2.request({ ':method': method, ':path': path, ...headers }, { endStream: body === undefined });
  let responded = false;
  if (session.streams++ === 0) http2.ref();
  const reply = new Promise<Incoming>((resolve, reject) => {
    stream
      .on('response', (received) => {
        responded = true;
        resolve({ status: received[':status'] ?? 0, headers: received, body: stream });
      })
      .on('error', reject)
      .on('close', () => {
        if (--session.streams === 0) http2.unref();
        if (!responded) reject(new Error('the connection was closed'));
      });
  });
  if (body !== undefined) stream.end(body);
  return {
    reply,
    complete: () => (stream.rstCode ?? NGHTTP2_NO_ERROR) === NGHTTP2_NO_ERROR,
    cancel: () => stream.close(NGHTTP2_CANCEL),
  };
}

function startHttp1(client: HttpClient, { method, path, headers, body }: Outgoing): Exchange {
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  const request = client.request(method, path, { ...headers, ...length });
  const reply = new Promise<Incoming>((resolve, reject) => {
    request
      .on('response', (message) =>
        resolve({ status: message.statusCode ?? 0, headers: message.headers, body: message }),
      )
      .on('error', reject)
      .end(body);
  });
  // A body that is cut short raises an error of its own.
  return { reply, complete: () => true, cancel: () => void request.destroy() };
}
