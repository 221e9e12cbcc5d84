import { DavitError } from '../base/errors.ts';
import type { Cluster } from '../kube/types.ts';
import type { Work } from '../plan/make-plan.ts';
import type { Step } from '../plan/step-graph.ts';
import type { History } from '../release/history.ts';
import type { ReleaseLock } from '../release/lock.ts';
import { lockRelease } from '../release/queue.ts';
import type { ReleaseInfo } from '../release/record.ts';
import { withInfo } from '../release/record.ts';
import type { ReleaseStore } from '../release/store.ts';
import { isKind } from '../resource/resource.ts';
import { Progress, type RunOptions } from './run.ts';
import { describeFailure, leaseOf, recordFailure } from './run-revision.ts';
import { runSteps } from './run-steps.ts';
import { requestWithin } from './within-time.ts';

export interface Uninstallation {
  work: Work;
  /** As it was planned on. */
  history: History;
  /** How the newest record ends. Without it, all records are deleted. */
  ending: Pick<ReleaseInfo, 'status' | 'description' | 'deleted'> | undefined;
}

async function conclude(
  store: ReleaseStore,
  lock: ReleaseLock,
  { history, ending }: Uninstallation,
  signal: AbortSignal,
): Promise<void> {
  const older = history.slice(1);
  await lock.guard(signal, async () => {});
  if (ending) {
    const outdated = ending.status === 'uninstalled' ? older.filter(({ status }) => status === 'deployed') : [];
    await Promise.all(
      outdated.map((revision) => store.amend(revision, (stored) => withInfo(stored, { status: 'superseded' }), signal)),
    );
    await lock.release(await store.holderWithInfo(lock.holder, ending), signal);
    return;
  }
  // The newest goes last, as it is the lock.
  await Promise.all(older.map(({ holder }) => store.remove(holder, signal)));
  await lock.stop();
  await store.remove(lock.holder, signal);
}

/** Uninstalls under the release's lock. False, with nothing done, if another run changed the release first. */
export async function runUninstall(
  cluster: Cluster,
  store: ReleaseStore,
  uninstallation: Uninstallation,
  options: RunOptions,
): Promise<boolean> {
  const { work, history } = uninstallation;
  const [latest] = history;
  if (!latest) throw new DavitError('release-not-found', 'there is no release to uninstall');
  const uninterrupted = { timeoutMs: options.timeoutMs, signal: undefined };
  options.signal?.throwIfAborted();
  const lock = await requestWithin(uninterrupted, 'locking the release', async (signal) => {
    const holder = await store.whole(latest.holder, signal);
    if (holder?.metadata.resourceVersion !== latest.holder.metadata.resourceVersion || !holder) return undefined;
    const info = { status: 'uninstalling', description: 'Deletion in progress' } as const;
    return lockRelease(store, history, await store.holderWithInfo(holder, info), signal);
  });
  if (!lock) return false;

  const takesRecords = (step: Step): boolean =>
    step.type === 'delete' &&
    isKind(step.removal.live, 'Namespace') &&
    step.removal.live.metadata.name === latest.namespace;
  const progress = new Progress();
  try {
    await runSteps(
      cluster,
      work,
      work.steps.filter((step) => !takesRecords(step)),
      progress,
      options,
      leaseOf(lock),
    );
  } catch (error) {
    const info = { status: 'failed', description: describeFailure('uninstall', error) } as const;
    await recordFailure(lock, options, async (signal) =>
      lock.release(await store.holderWithInfo(lock.holder, info), signal),
    );
    throw error;
  }
  try {
    await requestWithin(uninterrupted, 'removing the release records', (signal) =>
      conclude(store, lock, uninstallation, signal),
    );
  } finally {
    await lock.stop();
  }
  await runSteps(cluster, work, work.steps.filter(takesRecords), progress, options);
  return true;
}
