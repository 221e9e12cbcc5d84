import { pause } from '../base/deadline.ts';
import { formatDuration } from '../base/duration.ts';
import { DavitError } from '../base/errors.ts';
import type { KubeObject } from '../base/object.ts';
import { isKubeError } from '../kube/types.ts';
import type { History, Revision } from './history.ts';
import { DEAD_AFTER_MS } from './limits.ts';
import { heartbeatOf, ReleaseLock, withoutHeartbeat } from './lock.ts';
import { isPending } from './record.ts';
import type { ReleaseStore } from './store.ts';

const POLL_MS = 400;

export interface QueueOptions {
  timeoutMs: number;
  /** Do not wait for an operation of Helm's. A live heartbeat is respected all the same. */
  forceUnlock?: boolean;
  signal: AbortSignal;
  onWaiting(message: string): void;
}

/** The newest revision, if an operation on it is under way or died. */
export function unfinishedRevision([latest]: History): Revision | undefined {
  return latest && (isPending(latest.status) || heartbeatOf(latest.holder)) ? latest : undefined;
}

/** Marks a dead revision failed, unless it has moved since it was read. */
async function bury(store: ReleaseStore, { holder }: Revision, signal: AbortSignal): Promise<void> {
  const whole = await store.whole(holder, signal);
  if (!whole || whole.metadata.resourceVersion !== holder.metadata.resourceVersion) return;
  const info = { status: 'failed', description: 'Interrupted: the process that ran it stopped' } as const;
  try {
    await store.save(withoutHeartbeat(await store.holderWithInfo(whole, info)), signal);
  } catch (error) {
    if (!isKubeError(error, 404, 409)) throw error;
  }
}

/** Waits until no operation on the release is under way, and gives its history as it is then. */
export async function awaitTurn(
  store: ReleaseStore,
  name: string,
  known: History,
  options: QueueOptions,
): Promise<History> {
  const { timeoutMs, forceUnlock, signal, onWaiting } = options;
  const startedAt = performance.now();
  let history = known;
  let sighting = { what: '', at: startedAt };
  let announced = 0;

  for (let busy = unfinishedRevision(history); busy; busy = unfinishedRevision(history)) {
    const heartbeat = heartbeatOf(busy.holder);
    const what = `${busy.holder.metadata.uid}/${heartbeat}`;
    const hasMoved = sighting.what !== '' && sighting.what !== what;
    if (sighting.what !== what) sighting = { what, at: performance.now() };
    const stillFor = performance.now() - sighting.at;
    // Helm has no heartbeat, so only its age tells.
    const age = Math.max(stillFor, Date.now() - Date.parse(busy.holder.metadata.creationTimestamp ?? ''));
    const isDead = heartbeat ? stillFor > DEAD_AFTER_MS : forceUnlock || age > timeoutMs;

    if (isDead) {
      onWaiting(`revision ${busy.number} was interrupted, and is now marked failed`);
      await bury(store, busy, signal);
    } else if (hasMoved && performance.now() - startedAt > timeoutMs) {
      throw new DavitError('locked', `release ${name} is still ${busy.status} after ${formatDuration(timeoutMs)}`, {
        hint: 'another davit is working on it; wait for that, or raise --timeout',
      });
    } else {
      if (announced !== busy.number) onWaiting(describeWait(busy, heartbeat !== undefined, timeoutMs - age));
      announced = busy.number;
      await pause(POLL_MS * (0.5 + Math.random()), signal);
    }
    history = await store.revisions(`name=${name}`, signal);
  }
  return history;
}

function describeWait({ number, status }: Revision, hasHeartbeat: boolean, leftMs: number): string {
  const until = hasHeartbeat
    ? `until its davit finishes or is silent for ${formatDuration(DEAD_AFTER_MS)}`
    : `up to ${formatDuration(leftMs)} for Helm; if no Helm is running, use --force-unlock`;
  return `revision ${number} is ${status}: waiting ${until}`;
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
  if (!lock) return undefined;
  const isNew = holder.metadata.resourceVersion === undefined;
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
  if (isNew || !original) await store.remove(lock.holder, signal);
  else await lock.release(await store.holderWithInfo(lock.holder, (await original.record()).info), signal);
  return undefined;
}
