import { DavitError } from '../base/errors.ts';
import type { Cluster } from '../kube/types.ts';
import type { Work } from '../plan/make-plan.ts';
import type { Step } from '../plan/step-graph.ts';
import { type History, markedAsDeployed, PAST_PRE_DELETE, type Revision } from '../release/history.ts';
import type { ReleaseLock } from '../release/lock.ts';
import { lockRelease } from '../release/queue.ts';
import type { ReleaseInfo } from '../release/record.ts';
import type { ReleaseStore } from '../release/store.ts';
import { isKind } from '../resource/resource.ts';
import { describeFailure, leaseOf, recordFailure, recordSuccess, tidyHistory } from './hold-lock.ts';
import { Progress, type RunOptions } from './run.ts';
import { runSteps } from './run-steps.ts';
import { requestWithGrace } from './within-time.ts';

export interface Uninstallation {
  work: Work;
  /** As it was planned on. */
  history: History;
  /** How the newest record ends. Without it, all records are deleted. */
  ending: Pick<ReleaseInfo, 'status' | 'description' | 'deleted'> | undefined;
}

async function lockLatest(
  store: ReleaseStore,
  latest: Revision,
  history: History,
  signal: AbortSignal,
): Promise<ReleaseLock | undefined> {
  const holder = await store.whole(latest.holder, signal);
  if (!holder || holder.metadata.resourceVersion !== latest.holder.metadata.resourceVersion) return undefined;
  // Only its history is left to delete, and it must stay uninstalled if that breaks off.
  if (latest.status === 'uninstalled') return lockRelease(store, history, holder, signal);
  const info = { status: 'uninstalling', description: 'Deletion in progress' } as const;
  const marked = latest.status === 'deployed' ? markedAsDeployed(holder) : holder;
  return lockRelease(store, history, await store.holderWithInfo(marked, info), signal);
}

async function conclude(
  store: ReleaseStore,
  lock: ReleaseLock,
  { history, ending }: Uninstallation,
  options: RunOptions & { signal: AbortSignal },
): Promise<void> {
  const { signal } = options;
  const older = history.slice(1);
  if (ending) {
    const outdated = ending.status === 'uninstalled' ? older.filter(({ status }) => status === 'deployed') : [];
    await lock.release(await store.holderWithInfo(lock.holder, ending), signal);
    await tidyHistory(
      options,
      outdated.map((revision) => store.supersede(revision, signal)),
    );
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
  options.signal?.throwIfAborted();
  const lock = await requestWithGrace(options, 'locking the release', (signal) =>
    lockLatest(store, latest, history, signal),
  );
  if (!lock) return false;

  const home = work.steps.find(
    (step): step is Extract<Step, { type: 'delete' }> =>
      step.type === 'delete' &&
      isKind(step.removal.live, 'Namespace') &&
      step.removal.live.metadata.name === latest.namespace,
  );
  const progress = new Progress();
  try {
    const steps = work.steps.filter((step) => step !== home);
    if (work.tasks.some(({ stage }) => stage === 'pre')) {
      const firstDeletion = steps.findIndex(({ type }) => type === 'delete');
      const before = steps.splice(0, firstDeletion < 0 ? steps.length : firstDeletion);
      await runSteps(cluster, work, before, progress, options, leaseOf(lock));
      await lock.mark(PAST_PRE_DELETE);
    }
    await runSteps(cluster, work, steps, progress, options, leaseOf(lock));
    // The records must outlast this delete, or a crash would leave the namespace with nothing that names it.
    const quietly = { ...options, emit: (): void => {} };
    if (home) await runSteps(cluster, work, [{ ...home, patience: 'none' }], progress, quietly, leaseOf(lock));
  } catch (error) {
    const info = { status: 'failed', description: describeFailure('uninstall', error) } as const;
    await recordFailure(lock, options, async (signal) =>
      lock.release(await store.holderWithInfo(lock.holder, info), signal),
    );
    throw error;
  }
  await recordSuccess(lock, options, (signal) => conclude(store, lock, uninstallation, { ...options, signal }));
  // This time it is awaited and reported.
  if (home) await runSteps(cluster, work, [home], progress, options);
  return true;
}
