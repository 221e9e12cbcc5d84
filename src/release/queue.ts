import { pause } from '../base/deadline.ts';
import { formatDuration } from '../base/duration.ts';
import { DavitError } from '../base/errors.ts';
import type { KubeObject } from '../base/object.ts';
import { isKubeError } from '../kube/types.ts';
import { type History, markedAsDeployed, type Revision } from './history.ts';
import { DEAD_AFTER_MS } from './limits.ts';
import { heartbeatOf, ReleaseLock, withoutHeartbeat } from './lock.ts';
import { isPending, type ReleaseStatus } from './record.ts';
import type { ReleaseStore } from './store.ts';

const POLL_MS = 400;

export interface QueueOptions {
  timeoutMs: number;
  /** Do not wait for an operation of Helm's. A live heartbeat is respected all the same. */
  forceUnlock?: boolean;
  signal: AbortSignal;
  onWaiting(message: string): void;
}

function isUnderWay(status: ReleaseStatus): boolean {
  return isPending(status) || status === 'uninstalling';
}

/** The newest revision, if an operation on it is under way or died. */
export function unfinishedRevision([latest]: History): Revision | undefined {
  return latest && (isUnderWay(latest.status) || heartbeatOf(latest.holder)) ? latest : undefined;
}

/** Ends a dead operation. False if its revision has moved since it was read. */
async function bury(store: ReleaseStore, dead: Revision, history: History, signal: AbortSignal): Promise<boolean> {
  let holder = await store.whole(dead.holder, signal);
  if (!holder || holder.metadata.resourceVersion !== dead.holder.metadata.resourceVersion) return false;
  const isHelmsUninstall = dead.status === 'uninstalling' && !heartbeatOf(holder);
  if (isHelmsUninstall && !history.some(({ status }) => status === 'deployed')) holder = markedAsDeployed(holder);
  const info = { status: 'failed', description: 'Interrupted: the process that ran it stopped' } as const;
  if (isUnderWay(dead.status)) holder = await store.holderWithInfo(holder, info);
  try {
    await store.save(withoutHeartbeat(holder), signal);
    return true;
  } catch (error) {
    if (isKubeError(error, 404, 409)) return false;
    throw error;
  }
}

/** How much longer an operation of Helm's may be alive. It has no heartbeat, so only its age tells. */
async function timeLeftForHelm(
  store: ReleaseStore,
  busy: Revision,
  previous: Revision | undefined,
  { timeoutMs, forceUnlock, signal }: QueueOptions,
): Promise<number> {
  if (forceUnlock) return 0;
  // Helm gives up on a split record before it changes any object, and leaves the status as it had set it.
  const involved = busy.status === 'pending-rollback' && previous ? [busy, previous] : [busy];
  if ((await Promise.all(involved.map((revision) => store.isSplit(revision, signal)))).includes(true)) return 0;

  const { creationTimestamp = '', labels } = busy.holder.metadata;
  const isUninstall = busy.status === 'uninstalling';
  const startedAt = isUninstall ? Number(labels?.modifiedAt) * 1000 : Date.parse(creationTimestamp);
  // Helm deletes a release's objects in moments, and leaves that status behind whenever it fails to.
  const patience = isUninstall ? Math.min(timeoutMs, DEAD_AFTER_MS) : timeoutMs;
  return patience - Math.max(0, Date.now() - startedAt || 0);
}

function describeWait({ number, status, holder }: Revision, leftMs: number): string {
  const limit = Number.isFinite(leftMs) ? `up to ${formatDuration(leftMs)} ` : '';
  const until = heartbeatOf(holder)
    ? `until its davit finishes or is silent for ${formatDuration(DEAD_AFTER_MS)}`
    : `${limit}for Helm; if no Helm is running, use --force-unlock`;
  return `revision ${number} is ${status}: waiting ${until}`;
}

/** Waits until no operation on the release is under way. */
export async function awaitTurn(
  store: ReleaseStore,
  name: string,
  known: History,
  options: QueueOptions,
): Promise<void> {
  const { timeoutMs, signal, onWaiting } = options;
  const startedAt = performance.now();
  let history = known;
  let sighting: { what: string; deadAt: number } | undefined;
  let announced = 0;

  for (let busy = unfinishedRevision(history); busy; busy = unfinishedRevision(history)) {
    const heartbeat = heartbeatOf(busy.holder);
    const what = `${busy.holder.metadata.uid}/${heartbeat}`;
    if (sighting?.what !== what) {
      if (sighting && performance.now() - startedAt > timeoutMs) {
        throw new DavitError('locked', `release ${name} is still ${busy.status} after ${formatDuration(timeoutMs)}`, {
          hint: 'another run is working on it; wait for that, or raise --timeout',
        });
      }
      const timeLeft = heartbeat ? DEAD_AFTER_MS : await timeLeftForHelm(store, busy, history[1], options);
      sighting = { what, deadAt: performance.now() + timeLeft };
    }

    const leftMs = sighting.deadAt - performance.now();
    if (leftMs > 0) {
      if (announced !== busy.number) onWaiting(describeWait(busy, leftMs));
      announced = busy.number;
      await pause(Math.min(leftMs, POLL_MS * (0.5 + Math.random())), signal);
    } else if (await bury(store, busy, history, signal)) {
      onWaiting(`the operation on revision ${busy.number} was interrupted; taking over`);
    }
    history = await store.revisions(`name=${name}`, signal);
  }
}

/**
 * Takes the lock with that record: a new revision, or the newest one changed. Undefined, with nothing left changed,
 * if the history is no longer the one that was planned on.
 */
export async function lockRelease(
  store: ReleaseStore,
  planned: History,
  holder: KubeObject,
  signal: AbortSignal,
): Promise<ReleaseLock | undefined> {
  const lock = await ReleaseLock.take(store, holder, signal);
  const isNew = holder.metadata.resourceVersion === undefined;
  if (!lock && isNew) await store.checkNameOf(holder, signal);
  if (!lock) return undefined;
  const { uid, labels } = lock.holder.metadata;
  try {
    // The write alone is not proof: the number may be free only because others have come, gone and tidied up.
    const [newest, second] = await store.revisions(`name=${labels?.name}`, signal);
    const baseIsUnchanged = second?.holder.metadata.resourceVersion === planned[0]?.holder.metadata.resourceVersion;
    if (newest?.holder.metadata.uid === uid && (!isNew || baseIsUnchanged)) return lock;
  } catch (error) {
    await lock.stop();
    throw error;
  }

  await lock.stop();
  const original = planned[0];
  if (isNew || !original) {
    await store.remove(lock.holder, signal);
  } else {
    const { status, description } = (await original.record()).info;
    await lock.release(await store.holderWithInfo(lock.holder, { status, description }), signal);
  }
  return undefined;
}
