import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http2';
import type { Readable } from 'node:stream';
import { version } from '../../package.json';
import { DavitError } from '../base/errors.ts';
import { isLoopback } from '../base/proxy.ts';
import { Connection, type Exchange, type Incoming } from './connection.ts';
import type { Credential } from './credential.ts';
import { MAX_REPLY_BYTES } from './limits.ts';
import { impersonationHeaders } from './login.ts';
import type { Target } from './target.ts';
import type { TlsSettings } from './tls-settings.ts';
import { onAbort, unlessAborted } from './waiting.ts';

export interface WireRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With the query, and without the server's own path. */
  path: string;
  headers?: OutgoingHttpHeaders;
  body?: string;
  signal?: AbortSignal;
  /** A successful reply is handed over as soon as it begins, in `Reply.stream`. */
  streamed?: boolean;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  /** The body, parsed if it is JSON. */
  body: unknown;
  stream?: { body: Readable } & Pick<Exchange, 'complete' | 'cancel'>;
}

/** A try that got no whole reply. */
export interface Fault {
  error: unknown;
  /** Whether the server may have received the request. */
  sent: boolean;
}

/** Makes single tries: the headers that every request has, a watch on stalls, and the reading of the reply. */
export class Wire {
  requestCount = 0;
  readonly #target: Target;
  readonly #tls: TlsSettings;
  readonly #silenceMs: number;
  readonly #headers: OutgoingHttpHeaders;
  readonly #prefix: string;
  readonly #gzip: boolean;
  /** By the client certificate that a plugin gave, as one is shown only in the handshake. */
  readonly #connections = new Map<string | undefined, Connection>();

  constructor(target: Target, tls: TlsSettings, silenceMs: number) {
    this.#target = target;
    this.#tls = tls;
    this.#silenceMs = silenceMs;
    this.#prefix = target.server.pathname.replace(/\/+$/, '');
    this.#headers = {
      accept: 'application/json',
      'user-agent': `davit/${version}`,
      ...impersonationHeaders(target.user),
    };
    // The server compresses only replies over 128 KB, which pays on any link but the machine's own.
    this.#gzip = !isLoopback(target.server) && target.cluster.fields['disable-compression'] !== true;
  }

  /** Begins the handshake. If it fails, the first request finds that out for itself. */
  warmUp(): void {
    this.#connectionFor({})
      .grow()
      .catch(() => {});
  }

  async try(request: WireRequest, credential: Credential, stallMs: number): Promise<Reply | Fault> {
    const { method = 'GET', body, signal, streamed } = request;
    const headers = { ...this.#headers, ...request.headers };
    if (credential.authorization) headers.authorization = credential.authorization;
    if (this.#gzip && !streamed) headers['accept-encoding'] = 'gzip';
    const outgoing = { method, path: this.#prefix + request.path, headers, body };
    const connection = this.#connectionFor(credential);
    let exchange: Exchange | undefined;
    try {
      for (exchange = connection.start(outgoing); !exchange; exchange = connection.start(outgoing)) {
        await unlessAborted(connection.grow(), signal);
      }
      this.requestCount++;
      return await receive(exchange, request, stallMs);
    } catch (error) {
      exchange?.cancel();
      return { error, sent: exchange !== undefined };
    }
  }

  close(): void {
    for (const connection of this.#connections.values()) connection.close();
  }

  #connectionFor({ certificate }: Credential): Connection {
    const { server, proxy } = this.#target;
    const connection =
      this.#connections.get(certificate?.cert) ??
      new Connection(server, { proxy, tls: { ...this.#tls, ...certificate } }, this.#silenceMs);
    this.#connections.set(certificate?.cert, connection);
    return connection;
  }
}

async function receive(exchange: Exchange, { signal, streamed }: WireRequest, stallMs: number): Promise<Reply> {
  let forget = (): void => {};
  let stall: NodeJS.Timeout | undefined;
  const interrupted = new Promise<never>((_, reject) => {
    forget = onAbort(signal, () => reject(signal?.reason));
    stall = setTimeout(() => reject(new Error('the server stopped answering')), stallMs);
  });
  const read = async (incoming: Incoming): Promise<Reply> => {
    const { status, headers, body } = incoming;
    if (streamed && status === 200) return { status, headers, body: undefined, stream: { ...exchange, body } };
    const bytes = await readBytes(body, () => stall?.refresh());
    if (!exchange.complete()) throw new Error('the reply was cut short');
    return { status, headers, body: await decode(bytes, incoming) };
  };
  try {
    return await Promise.race([exchange.reply.then(read), interrupted]);
  } finally {
    clearTimeout(stall);
    forget();
  }
}

function tooLarge(): DavitError {
  return new DavitError('limit', `a reply of the API server is over ${MAX_REPLY_BYTES / 2 ** 20} MiB`);
}

function readBytes(body: Readable, onProgress: () => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    if (body.destroyed) reject(new Error('the reply was cut short'));
    body
      .on('data', (chunk: Buffer) => {
        onProgress();
        size += chunk.length;
        if (size > MAX_REPLY_BYTES) reject(tooLarge());
        else chunks.push(chunk);
      })
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', reject)
      .on('close', () => body.readableEnded || reject(new Error('the reply was cut short')));
  });
}

async function decode(bytes: Buffer, { status, headers }: Incoming): Promise<unknown> {
  const text = (headers['content-encoding'] === 'gzip' ? await gunzip(bytes) : bytes).toString();
  if (!headers['content-type']?.includes('json') || status === 304) return text;
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message would quote the reply, which may be a Secret.
    if (status < 300) throw new Error('the reply was not whole JSON');
    return text;
  }
}

function gunzip(bytes: Buffer): Promise<Buffer> {
  const zlib = require('node:zlib') as typeof import('node:zlib');
  return new Promise((resolve, reject) => {
    zlib.gunzip(bytes, { maxOutputLength: MAX_REPLY_BYTES, chunkSize: 256 * 1024 }, (error, plain) =>
      error ? reject(error instanceof RangeError ? tooLarge() : error) : resolve(plain),
    );
  });
}
