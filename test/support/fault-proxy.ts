import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { buffer, json } from 'node:stream/consumers';
import { certificateAuthority } from './certificates.ts';
import { kubeconfig as sandboxKubeconfig } from './cluster.ts';
import { deriveKubeconfig } from './users.ts';

const HOP_HEADERS = ['host', 'connection', 'keep-alive', 'transfer-encoding', 'content-length', 'accept-encoding'];

const withoutHopHeaders = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => name[0] !== ':' && !HOP_HEADERS.includes(name)));
const status = (code, reason, message) => ({
  kind: 'Status',
  apiVersion: 'v1',
  status: 'Failure',
  code,
  reason,
  message,
});

/** Node's HTTP/2 server uses freed memory if a stream is reset while its parser is still calling back. */
const later = (reset) => () => setImmediate(reset);

/** What can happen to a request. `forward` passes it on and gives the server's reply, which `relay` passes back. */
const FAULTS = {
  throttle: ({ answer }) => answer(429, status(429, 'TooManyRequests', 'too many requests'), { 'retry-after': '1' }),
  'server-error': ({ answer }) => answer(500, status(500, 'InternalError', 'etcdserver: leader changed')),
  'bad-gateway': ({ answer }) => answer(502, '<html><h1>Bad Gateway</h1></html>', { 'content-type': 'text/html' }),
  unavailable: ({ answer }) => answer(503, status(503, 'ServiceUnavailable', 'service unavailable')),
  'webhook-down': ({ answer }) =>
    answer(500, status(500, 'InternalError', 'Internal error occurred: failed calling webhook "check.example.com"')),
  'unknown-media': ({ answer }) => answer(415, status(415, 'UnsupportedMediaType', 'Unsupported Media Type')),
  unauthorized: ({ answer }) => answer(401, status(401, 'Unauthorized', 'Unauthorized')),
  /** For a watch, or a later page of a list. */
  gone: ({ answer, request }) => {
    const expired = status(410, 'Expired', 'too old resource version');
    return request.watch
      ? answer(200, `${JSON.stringify({ type: 'ERROR', object: expired })}\n`)
      : answer(410, expired);
  },
  reset: ({ reset }) => reset(),
  disconnect: ({ socket }) => socket.destroy(),
  goaway: async ({ session, relay, forward }) => {
    // Not `close`, after which Node resets each new stream from within the parser: see `later`.
    session?.goaway();
    relay(await forward());
  },
  stall: () => {},
  /** The connection stays open, and nothing crosses it any more. */
  blackhole: ({ freeze }) => freeze(),
  'lost-reply': async ({ forward, reset }) => reset(await buffer((await forward()).body)),
  'error-after-write': async ({ forward, answer }) => {
    await buffer((await forward()).body);
    answer(504, status(504, 'Timeout', 'request did not complete in time'));
  },
  /** The reply, or a stream's first chunk, breaks off before its end. */
  cut: async ({ forward, response, reset }) => {
    const { code, headers, body } = await forward();
    response.writeHead(code, headers);
    body.once('data', (chunk) => response.write(chunk.subarray(0, -5), reset));
    body.once('end', () => setTimeout(reset, 10));
  },
  /** For `/apis`: the last group is reported as not answering. */
  'partial-discovery': async ({ forward, answer }) => {
    const document = await json((await forward({ 'if-none-match': '' })).body);
    for (const version of document.items.at(-1).versions) Object.assign(version, { freshness: 'Stale', resources: [] });
    answer(200, document);
  },
  /** For `/apis`: the groups that tests make are not listed yet. */
  'late-discovery': async ({ forward, answer }) => {
    const document = await json((await forward({ 'if-none-match': '' })).body);
    answer(200, {
      ...document,
      items: document.items.filter(({ metadata }) => !metadata.name.endsWith('.example.com')),
    });
  },
};

/** The faults that a seed chooses from: those that cost no long wait. */
export const SEEDED_FAULTS =
  'server-error bad-gateway unavailable reset disconnect goaway lost-reply error-after-write cut gone'.split(' ');

/**
 * A TLS front end on loopback for the sandbox. Gives `kubeconfig`, `requests`, `inject` and `close`. Options:
 * - `kubeconfig`: whose credentials the new kubeconfig carries (default: the administrator's)
 * - `seed`, `rate`, `faults`: spoil that share of requests with those faults
 * - `onRequest(request)`: awaited before each request is passed on; it may return a fault's name
 * - `http1`, `path`, `maxStreams`, `pageSize`, `legacyDiscovery`, `clientCertificates`: what kind of front end to be
 *
 * A request is `{ method, path, query, headers, body, watch, write, fault, connection, client }`.
 */
export async function faultProxy(options = {}) {
  const { kubeconfig = sandboxKubeconfig, path: prefix = '', seed, rate = 0.1, faults = SEEDED_FAULTS } = options;
  const { server: origin, 'certificate-authority-data': ca } = JSON.parse(readFileSync(kubeconfig, 'utf8')).clusters[0]
    .cluster;
  const agent = new https.Agent({ keepAlive: true, ca: atob(ca) });
  const authority = certificateAuthority();
  const tls = {
    ...authority.issue('cluster.test'),
    ca: authority.ca,
    requestCert: Boolean(options.clientCertificates),
  };
  const front = options.http1
    ? https.createServer(tls)
    : http2.createSecureServer({
        ...tls,
        maxSessionMemory: 1024,
        settings: { maxConcurrentStreams: options.maxStreams ?? 100 },
      });
  const { port, links, closeRelay } = await relayTo(front);
  const [requests, rules] = [[], []];
  const random = seededRandom(seed ?? 0);

  function chooseFault(request) {
    const rule = rules.find(({ when, left }) => left > 0 && when(request));
    if (rule) rule.left--;
    if (rule || seed === undefined || random() >= rate) return rule?.fault;
    const possible = faults.filter((name) => name !== 'gone' || request.watch || request.query.has('continue'));
    return possible[Math.floor(random() * possible.length)];
  }

  async function handle(incoming, response) {
    const { method, headers, socket, stream } = incoming;
    const link = links.get(socket.remotePort);
    const client = socket.getPeerCertificate()?.subject?.CN;
    const { pathname, searchParams: query } = new URL(incoming.url, origin);
    const path = pathname.slice(prefix.length);
    const write = method !== 'GET' && !query.has('dryRun');
    const body = await buffer(incoming);
    const request = {
      method,
      path,
      query,
      headers,
      body,
      write,
      watch: query.has('watch'),
      connection: link.id,
      client,
    };
    const reset = later(() => (stream ? stream.destroy(new Error('reset')) : link.socket.destroy()));
    const answer = (code, content, extra = {}) =>
      response
        .writeHead(code, { 'content-type': 'application/json', ...extra })
        .end(typeof content === 'string' ? content : JSON.stringify(content));
    const forward = async (extra = {}) => {
      if (options.pageSize && query.has('limit')) query.set('limit', Math.min(options.pageSize, query.get('limit')));
      const legacy = options.legacyDiscovery && /^\/apis?$/.test(path) && { accept: 'application/json' };
      const sent = { ...withoutHopHeaders(headers), 'content-length': body.length, ...legacy, ...extra };
      const upstream = https.request(`${origin}${path}?${query}`, { method, agent, headers: sent });
      const [reply] = await once(upstream.on('error', reset).end(body), 'response');
      response.on('close', () => reply.complete || reply.destroy());
      return { code: reply.statusCode, headers: withoutHopHeaders(reply.headers), body: reply.on('error', reset) };
    };
    const relay = (reply) => {
      request.status = reply.code;
      response.writeHead(reply.code, reply.headers).flushHeaders?.();
      reply.body.pipe(response);
    };

    if (!pathname.startsWith(`${prefix}/`)) return answer(404, 'not under the path');
    requests.push(request);
    request.fault = (await options.onRequest?.(request)) ?? chooseFault(request);
    const act = FAULTS[request.fault];
    if (act) return act({ request, response, session: stream?.session, ...link, reset, answer, forward, relay });
    relay(await forward());
  }

  front.on('request', (incoming, response) => {
    response.on('error', () => {});
    // A client may vanish at any point.
    handle(incoming, response).catch(later(() => response.destroy()));
  });
  const cluster = { server: `https://127.0.0.1:${port}${prefix}`, 'certificate-authority-data': btoa(authority.ca) };
  return {
    kubeconfig: deriveKubeconfig({ cluster }, kubeconfig),
    port,
    authority,
    requests,
    /** Spoils the next `times` requests for which `when` holds. */
    inject(fault, when = () => true, times = 1) {
      if (!FAULTS[fault]) throw new Error(`there is no fault named ${fault}`);
      rules.push({ fault, when, left: times });
    },
    close() {
      closeRelay();
      front.close();
      agent.destroy();
    },
  };
}

/** Listens behind a plain TCP relay, whose links can be cut or frozen underneath TLS. */
async function relayTo(front) {
  const links = new Map();
  const sockets = new Set();
  await once(front.listen(0, '127.0.0.1'), 'listening');
  const relay = net.createServer({ noDelay: true }, (socket) => {
    const inner = net.connect({ port: front.address().port, host: '127.0.0.1', noDelay: true }, () => {
      links.set(inner.localPort, { id: links.size, socket, freeze: () => [socket.unpipe(), inner.unpipe()] });
      socket.pipe(inner).pipe(socket);
    });
    for (const each of [socket, inner]) sockets.add(each.on('error', () => {}));
    socket.on('close', () => inner.destroy());
    inner.on('close', () => socket.end());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const closeRelay = () => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: relay.address().port, links, closeRelay };
}

function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
