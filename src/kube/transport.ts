import { formatDuration } from '../base/duration.ts';
import { DavitError, isDavitError } from '../base/errors.ts';
import { isJsonObject, type JsonObject } from '../base/json.ts';
import {
  describeFault,
  isMisconfiguration,
  isPassing,
  loginRefused,
  refusalOf,
  retryAfterMs,
  unreachable,
  warningsOf,
} from './faults.ts';
import { Gate } from './gate.ts';
import { DEFAULT_BURST, DEFAULT_CONCURRENCY, DEFAULT_STALL_MS, PATIENCE_MS } from './limits.ts';
import { credentialSource, Login } from './login.ts';
import { addressOf, type Target } from './target.ts';
import type { TlsSettings } from './tls-settings.ts';
import type { ConnectOptions } from './types.ts';
import { backoff, sleep, unlessAborted } from './waiting.ts';
import { type Fault, type Reply, Wire, type WireRequest } from './wire.ts';

const FIRST_CONTACT = { tries: 6, ms: 20_000 };
/** A server that has accepted the login may still answer 401 while its authenticator is down. */
const LOGIN_TRIES = { first: 2, later: 8 };
/** The server itself gives up on a request after a minute. */
const LONGEST_STALL_MS = 65_000;
const WARN_AFTER_MS = 5000;

export interface Request extends WireRequest {
  urgent?: boolean;
  beforeSend?: () => void;
  /** After this many 5xx replies, the last is the answer. For what may stay broken, such as an aggregated API. */
  serverErrors?: number;
}

export interface Answer extends Reply {
  /** An earlier try may have taken effect. */
  uncertain: boolean;
}

/** The body of a successful reply; throws the refusal of any other. */
export function objectOf(reply: Reply): JsonObject {
  if (reply.status >= 300) throw refusalOf(reply);
  if (isJsonObject(reply.body)) return reply.body;
  throw new DavitError('connection', 'the server did not answer with JSON', {
    hint: 'check that the address is that of a Kubernetes API server, and that no login page stands before it',
  });
}

/** Sends each request until the server has given its answer. */
export class Transport {
  readonly #target: Target;
  readonly #wire: Wire;
  readonly #login: Login;
  readonly #gate: Gate;
  readonly #stallMs: number;
  readonly #onWarning: ConnectOptions['onWarning'];
  readonly #warned = new Set<string>();
  readonly #closing = new AbortController();
  /** Aborts on `close`. */
  readonly closed: AbortSignal = this.#closing.signal;
  #answered = false;
  #loggedIn = false;

  constructor(target: Target, tls: TlsSettings, options: ConnectOptions) {
    this.#target = target;
    this.#stallMs = options.stallTimeoutMs ?? DEFAULT_STALL_MS;
    this.#onWarning = options.onWarning;
    this.#gate = new Gate(options.concurrency ?? DEFAULT_CONCURRENCY, options.qps ?? 0, options.burst ?? DEFAULT_BURST);
    this.#login = new Login(credentialSource(target, tls, this.closed, (message) => this.#warn(message)));
    this.#wire = new Wire(target, tls, this.#stallMs);
    this.#wire.warmUp();
  }

  get requestCount(): number {
    return this.#wire.requestCount;
  }

  /** Resolves with a success or a refusal. A stream gives up its place in the queue once it has begun. */
  async send(request: Request): Promise<Answer> {
    let began: number | undefined;
    let uncertain = false;
    let logins = 0;
    let serverErrors = 0;
    for (let tries = 1; ; tries++) {
      const result = await this.#tryInTurn(request, tries, () => {
        began ??= performance.now();
      });
      const elapsed = performance.now() - (began ?? 0);
      let problem: string;
      if ('error' in result) {
        this.#checkFault(result, tries, elapsed);
        uncertain ||= result.sent;
        problem = describeFault(result.error);
      } else if (result.status === 401) {
        if (++logins >= (this.#loggedIn ? LOGIN_TRIES.later : LOGIN_TRIES.first)) throw loginRefused(this.#target);
        problem = 'the credentials were refused';
      } else {
        if (result.status >= 500) serverErrors++;
        if (!isPassing(result) || serverErrors === request.serverErrors) return { ...result, uncertain };
        uncertain ||= result.status !== 429;
        problem = refusalOf(result).message;
      }
      const server = addressOf(this.#target.server);
      if (!request.signal && elapsed > PATIENCE_MS) {
        throw new DavitError('timeout', `${server} did not recover in ${formatDuration(PATIENCE_MS)}: ${problem}`);
      }
      if (elapsed > WARN_AFTER_MS) this.#warn(`still trying ${server}: ${problem}`);
      await this.pause(backoff(tries), request.signal);
    }
  }

  pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
    return sleep(ms, signal, this.closed);
  }

  close(): void {
    this.#closing.abort(new DavitError('aborted', 'the connection to the cluster was closed'));
    this.#gate.open();
    this.#wire.close();
  }

  async #tryInTurn(request: Request, tries: number, onTurn: () => void): Promise<Reply | Fault> {
    const { signal, urgent } = request;
    this.#throwIfEnded(signal);
    if (!urgent) await this.#gate.enter(signal);
    try {
      this.#throwIfEnded(signal);
      const credential = await unlessAborted(this.#login.credential(), signal);
      request.beforeSend?.();
      this.#throwIfEnded(signal);
      onTurn();
      const stallMs = Math.min(LONGEST_STALL_MS, (this.#stallMs / (urgent ? 3 : 1)) * 2 ** (tries - 1));
      const result = await this.#wire.try(request, credential, stallMs);
      if ('error' in result) {
        this.#throwIfEnded(signal);
        return result;
      }
      if (result.status === 401) this.#login.refuse(credential);
      this.#learnFrom(result);
      // Waiting inside the gate keeps the queue from rushing at a server that asked for a pause.
      const pause = isPassing(result) ? retryAfterMs(result) : 0;
      if (pause > 0) await this.pause(pause, signal);
      return result;
    } finally {
      if (!urgent) this.#gate.leave();
    }
  }

  #learnFrom(reply: Reply): void {
    this.#answered = true;
    this.#loggedIn ||= reply.status < 400 || reply.status === 404;
    if (reply.status === 429) this.#gate.narrow();
    else this.#gate.widen();
    for (const warning of warningsOf(reply)) this.#warn(warning);
  }

  /** Throws unless the fault is worth riding out. */
  #checkFault({ error }: Fault, tries: number, elapsed: number): void {
    if (isDavitError(error)) throw error;
    if (this.#answered) return;
    if (isMisconfiguration(error) || tries >= FIRST_CONTACT.tries || elapsed > FIRST_CONTACT.ms) {
      throw unreachable(this.#target, error);
    }
  }

  #throwIfEnded(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    this.closed.throwIfAborted();
  }

  #warn(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.#onWarning?.(message);
  }
}
