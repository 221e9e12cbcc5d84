import { setMaxListeners } from 'node:events';
import { groupBy } from '../base/collections.ts';
import { DavitError } from '../base/errors.ts';
import { describeRef, groupKindOf, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
import type { Cluster, Collection } from '../kube/types.ts';
import { describeDeletion } from './conditions.ts';
import type { Shared } from './context.ts';
import { isCustomResource } from './custom-status.ts';
import { Feed } from './feed.ts';
import { LAST_READS_MS, PATIENCE, type Patience, REPORT } from './limits.ts';
import { Peers } from './peers.ts';
import { indent } from './report.ts';
import { CRD, isWorkload, statusOf } from './status.ts';
import { Surroundings } from './surroundings.ts';
import type { ReadinessEvent, ReadyOptions, Tracker } from './types.ts';
import { Wait } from './wait.ts';

/** So many workloads of a kind are watched by name: one watch of the kind would mostly bring other people's. */
const MOST_OWN_WATCHES = 3;

/** Anything that is being awaited. */
interface Pending {
  ref: ObjectRef;
  message(): string | Promise<string>;
  report?(): Promise<string[]>;
  close(): void;
}

export function createTracker(
  cluster: Cluster,
  onEvent: (event: ReadinessEvent) => void,
  patience: Partial<Patience> = {},
): Tracker {
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  const shared: Shared = {
    cluster,
    emit: onEvent,
    patience: { ...PATIENCE, ...patience },
    peers: new Peers(),
    surroundings: new Surroundings(cluster, closed.signal),
    controllers: new Map(),
    signal: closed.signal,
  };
  const feeds = new Map<string, Feed>();
  const watchedByName = new Set<string>();
  // A wait that its signal ended stays here: it is what a timeout has to explain.
  const unfinished = new Set<Pending>();
  // One listener for each signal, as adding one takes time in proportion to those already there.
  const abortables = new Map<AbortSignal, Set<(reason: unknown) => void>>();

  function feedOf({ apiVersion, kind, namespace, fieldSelector }: Collection, sole?: KubeObject): Feed {
    const key = [apiVersion, kind, namespace, fieldSelector].join(' ');
    const feed =
      feeds.get(key) ?? new Feed(cluster, { apiVersion, kind, namespace, fieldSelector }, closed.signal, sole);
    feeds.set(key, feed);
    return feed;
  }

  function ownFeed(ref: ObjectRef, known?: KubeObject): Feed {
    return feedOf({ ...ref, fieldSelector: `metadata.name=${ref.name}` }, known);
  }

  /** One watch of all CRDs would download every schema in the cluster. */
  function feedFor(ref: ObjectRef, known?: KubeObject): Feed {
    return groupKindOf(ref) === CRD || watchedByName.has(keyOf(ref)) ? ownFeed(ref, known) : feedOf(ref);
  }

  function abortablesOf(signal: AbortSignal): Set<(reason: unknown) => void> {
    const known = abortables.get(signal);
    if (known) return known;
    const created = new Set<(reason: unknown) => void>();
    abortables.set(signal, created);
    const abortAll = (): void => {
      for (const abort of created) abort(signal.reason);
    };
    signal.addEventListener('abort', abortAll, { signal: closed.signal });
    return created;
  }

  async function track<T>(pending: Pending, signal: AbortSignal, run: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    closed.signal.throwIfAborted();
    const aborts = abortablesOf(signal);
    unfinished.add(pending);
    return new Promise<T>((resolve, reject) => {
      const abort = (reason: unknown): void => {
        aborts.delete(abort);
        pending.close();
        reject(reason);
      };
      const finish = (): void => {
        if (aborts.delete(abort)) unfinished.delete(pending);
        pending.close();
      };
      aborts.add(abort);
      run().finally(finish).then(resolve, reject);
    });
  }

  /** Follows a name until `describe` no longer gives a reason to wait. */
  function until(
    ref: ObjectRef,
    feed: () => Feed,
    signal: AbortSignal,
    describe: (object: KubeObject | undefined) => string | undefined,
  ): Promise<KubeObject | undefined> {
    let message: string | undefined;
    // A short timeout can end before the watch has begun.
    const readMessage = async (): Promise<string> => {
      const signal = AbortSignal.timeout(LAST_READS_MS);
      return (await cluster.get(ref, { signal }).then(describe, () => undefined)) ?? 'not yet read';
    };
    let unfollow: (() => void) | undefined;
    return track(
      { ref, message: () => message ?? readMessage(), close: () => unfollow?.() },
      signal,
      () =>
        new Promise((resolve, onError) => {
          const onState = (object: KubeObject | undefined): void => {
            const status = describe(object);
            if (status === undefined) resolve(object);
            else if (status !== message) onEvent({ type: 'status', ref, status });
            message = status ?? message;
          };
          unfollow = feed().follow(ref.name, { onState, onError });
        }),
    );
  }

  return {
    prepare(objects: readonly KubeObject[]): void {
      const groups = groupBy(objects.filter(isWorkload), (object) => keyOf({ ...refOf(object), name: '' }));
      for (const group of groups.values()) {
        const isByName = group.length <= MOST_OWN_WATCHES && group.every(({ metadata }) => metadata.name);
        for (const ref of group.map(refOf)) {
          if (isByName) watchedByName.add(keyOf(ref));
          feedFor(ref);
        }
      }
    },

    async ready(object: KubeObject, options: ReadyOptions): Promise<KubeObject> {
      // A controller may be about to answer, and a finished hook still has logs to show.
      const hasMore = isCustomResource(object) || (options.hook && options.logs && /^(Job|Pod)$/.test(object.kind));
      if (!hasMore && statusOf(object, options.policy, options).state === 'ready') return object;
      const ref = refOf(object);
      const wait = new Wait(object, options, shared);
      const pending = { ref, message: () => wait.message, report: () => wait.report(), close: () => wait.close() };
      return track(pending, options.signal, () => wait.run(() => feedFor(ref, object)));
    },

    async present(ref: ObjectRef, signal: AbortSignal): Promise<KubeObject> {
      // Its neighbours are not the release's, and may be many or secret.
      const feed = (): Feed => ownFeed(ref);
      const found =
        (await cluster.get(ref, { signal })) ??
        (await until(ref, feed, signal, (object) => (object ? undefined : 'does not exist yet')));
      return found as KubeObject;
    },

    async gone(ref: ObjectRef, uid: string | undefined, signal: AbortSignal): Promise<void> {
      const describe = (object: KubeObject | undefined): string | undefined =>
        object && (uid === undefined || object.metadata.uid === uid) ? describeDeletion(object) : undefined;
      await until(ref, () => feedFor(ref), signal, describe);
    },

    async explainWaiting(): Promise<string[]> {
      const reports = [...unfinished].slice(0, REPORT.objects).map(async ({ ref, message, report }, index) => {
        const details = index < REPORT.objectsInDepth ? await report?.() : undefined;
        return [`${describeRef(ref)}: ${await message()}`, ...indent(details ?? [])];
      });
      const more = unfinished.size > REPORT.objects ? [`and ${unfinished.size - REPORT.objects} more`] : [];
      return [...(await Promise.all(reports)).flat(), ...more];
    },

    close(): void {
      const reason = new DavitError('aborted', 'readiness is no longer tracked');
      for (const aborts of abortables.values()) for (const abort of aborts) abort(reason);
      closed.abort(reason);
    },
  };
}
