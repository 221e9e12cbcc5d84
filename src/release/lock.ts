import { eitherSignal, pause, withDeadline } from '../base/deadline.ts';
import { DavitError } from '../base/errors.ts';
import { randomHex } from '../base/hash.ts';
import { sameJson, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { type CallOptions, isKubeError } from '../kube/types.ts';
import { HEARTBEAT_MS, LEASE_MS } from './limits.ts';
import type { ReleaseStore } from './store.ts';

/** `HOLDER/COUNT`. It is there only while the lock is held. */
const HEARTBEAT_PATH = ['metadata', 'annotations', 'davit.dev/heartbeat'] as const;

/** What a write must pass on to the cluster, so that it is not sent once the right to write is over. */
export type Permit = Pick<CallOptions, 'beforeSend'> & { signal: AbortSignal };

/** Gives the time since now, by either clock: the steady one stands still while the machine sleeps. */
function stopwatch(): () => number {
  const [steady, wall] = [performance.now(), Date.now()];
  return () => Math.max(performance.now() - steady, Date.now() - wall);
}

export function heartbeatOf(holder: KubeObject): string | undefined {
  return holder.metadata.annotations?.[HEARTBEAT_PATH[2]];
}

export function withoutHeartbeat(holder: KubeObject): KubeObject {
  return withPath(holder, HEARTBEAT_PATH, undefined);
}

/** The right to change a release: a record of an unfinished operation, with a heartbeat that this process renews. */
export class ReleaseLock {
  readonly #store: ReleaseStore;
  readonly #id = randomHex(8);
  readonly #loss = new AbortController();
  /** Ends the renewal that is under way. */
  readonly #stop = new AbortController();
  readonly #marks: string[] = [];
  #holder: KubeObject;
  #beats = 0;
  #sinceRenewal = stopwatch();
  #lease = new AbortController();
  #leaseSignal = eitherSignal(this.#lease.signal);
  #renewal: Promise<void> | undefined;
  #timers: NodeJS.Timeout[] = [];

  private constructor(store: ReleaseStore, holder: KubeObject) {
    this.#store = store;
    this.#holder = holder;
  }

  /** Creates the record, or replaces it if it has a resourceVersion. Undefined if someone else came first. */
  static async take(store: ReleaseStore, holder: KubeObject, signal: AbortSignal): Promise<ReleaseLock | undefined> {
    const lock = new ReleaseLock(store, holder);
    try {
      await lock.#beat((next) => store.save(next(holder), signal));
      return lock;
    } catch (error) {
      if (isKubeError(error, 409) || (holder.metadata.resourceVersion && isKubeError(error, 404))) return undefined;
      throw error;
    }
  }

  get holder(): KubeObject {
    return this.#holder;
  }

  /** Aborts when another process has taken the release over. */
  get lost(): AbortSignal {
    return this.#loss.signal;
  }

  /**
   * Runs a write only while the lease lasts. If it lapses, as during an outage, the write is broken off, and is
   * run again once a renewal shows that nobody took over.
   */
  async guard<T>(signal: AbortSignal, write: (permit: Permit) => Promise<T>): Promise<T> {
    // A process that wakes from a freeze may come to a queued write before it comes to the lease's timer.
    const beforeSend = (): void => {
      if (this.#sinceRenewal() > LEASE_MS) this.#lease.abort();
    };
    for (;;) {
      beforeSend();
      while (this.#leaseSignal.aborted) await this.#renewed(signal);
      const lease = this.#leaseSignal;
      try {
        return await write({ signal: AbortSignal.any([signal, lease]), beforeSend });
      } catch (error) {
        if (!lease.aborted || signal.aborted) throw error;
      }
    }
  }

  /** Sets an annotation of the record to `true`. It goes with a renewal: this one, or if that fails, the next. */
  async mark(annotation: string): Promise<void> {
    this.#marks.push(annotation);
    await this.#renewal;
    await this.#renew();
  }

  /** Writes the record's last state, which frees the release. */
  async release(finished: KubeObject, signal: AbortSignal): Promise<void> {
    await this.stop();
    const { labels } = finished.metadata;
    await this.#replace(
      (current) => withoutHeartbeat({ ...finished, metadata: { ...current.metadata, labels } }),
      signal,
    );
  }

  /** Stops renewing. Unless the record is then released or removed, others take it for dead. */
  async stop(): Promise<void> {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#stop.abort();
    await this.#renewal;
  }

  async #beat(write: (next: (holder: KubeObject) => KubeObject) => Promise<KubeObject>): Promise<void> {
    const sinceStart = stopwatch();
    const marked = (holder: KubeObject): KubeObject =>
      this.#marks.reduce((result, mark) => withPath(result, ['metadata', 'annotations', mark], 'true'), holder);
    this.#holder = await write((holder) => withPath(marked(holder), HEARTBEAT_PATH, `${this.#id}/${++this.#beats}`));
    if (this.#stop.signal.aborted) return;
    this.#sinceRenewal = sinceStart;
    if (this.#lease.signal.aborted) {
      this.#lease = new AbortController();
      this.#leaseSignal = eitherSignal(this.#lease.signal);
    }
    for (const timer of this.#timers) clearTimeout(timer);
    this.#timers = [
      setTimeout(() => this.#renew(), HEARTBEAT_MS),
      setTimeout(() => this.#lease.abort(), LEASE_MS - sinceStart()),
    ];
  }

  #renew(): Promise<void> {
    this.#renewal ??= this.#renewOnce().finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  async #renewOnce(): Promise<void> {
    // A renewal that lands late proves nothing, so each attempt is short.
    const limit = { ms: LEASE_MS / 2, signal: this.#stop.signal, expired: () => new Error('the renewal is late') };
    try {
      await withDeadline(limit, (signal) => this.#beat((next) => this.#replace(next, signal)));
    } catch {
      if (!this.#stop.signal.aborted && !this.lost.aborted) this.#timers.push(setTimeout(() => this.#renew(), 1000));
    }
  }

  async #renewed(signal: AbortSignal): Promise<void> {
    this.lost.throwIfAborted();
    await this.#renew();
    this.lost.throwIfAborted();
    if (this.#leaseSignal.aborted) await pause(1000, signal);
  }

  async #replace(change: (current: KubeObject) => KubeObject, signal: AbortSignal): Promise<KubeObject> {
    for (let current = this.#holder; ; ) {
      const next = change(current);
      try {
        return await this.#store[heartbeatOf(next) ? 'saveAnnotations' : 'save'](next, signal);
      } catch (error) {
        if (!isKubeError(error, 404, 409)) throw error;
      }
      // The cause may be harmless: a renewal whose reply was lost, or a label that someone added.
      const found = await this.#store.fetch(current, signal);
      if (found && !heartbeatOf(next) && sameJson(found.data, next.data)) return found;
      if (!found || !heartbeatOf(found)?.startsWith(this.#id)) throw this.#lose();
      current = found;
    }
  }

  #lose(): DavitError {
    const error = new DavitError('locked', 'another process has taken over the release, so this one has stopped', {
      hint: 'run the command again once the other has finished',
    });
    this.#loss.abort(error);
    this.#lease.abort();
    return error;
  }
}
