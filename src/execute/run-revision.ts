import { pause } from '../base/deadline.ts';
import type { KubeObject } from '../base/object.ts';
import { type Cluster, isKubeError } from '../kube/types.ts';
import type { Work } from '../plan/make-plan.ts';
import { receiptFor } from '../plan/receipts.ts';
import { isQuotaRefusal } from '../plan/refusals.ts';
import { objectToSend } from '../plan/write-spec.ts';
import { beyondLimit, type History } from '../release/history.ts';
import type { ReleaseLock } from '../release/lock.ts';
import { fitRecord } from '../release/oversize.ts';
import { lockRelease } from '../release/queue.ts';
import { type Receipt, type ReleaseRecord, withInfo } from '../release/record.ts';
import type { ReleaseStore } from '../release/store.ts';
import { FIELD_MANAGER } from '../resource/ownership.ts';
import { excessesIn, ONE } from '../resource/quota-usage.ts';
import { isKind } from '../resource/resource.ts';
import { describeFailure, leaseOf, recordFailure, recordSuccess, tidyHistory } from './hold-lock.ts';
import { restoreStrangers } from './restore-strangers.ts';
import type { Progress, RunOptions } from './run.ts';
import { runSteps } from './run-steps.ts';
import { QUOTA_SETTLING_MS, requestWithGrace, requestWithin } from './within-time.ts';

/** A new revision, ready to be made. */
export interface NewRevision {
  work: Work;
  /** As it was planned on. */
  history: History;
  /** In its pending state. */
  record: ReleaseRecord;
  labels: Record<string, string>;
  /** For the history, once it has succeeded. */
  description: string;
  historyMax: number;
  /** Those beyond the limit that need not wait for its success. */
  expendable: History;
  /** A rollback is to follow a failure. */
  isAtomic: boolean;
}

export function withHookRuns(record: ReleaseRecord, { hookRuns }: Progress): ReleaseRecord {
  const runs = new Map([...hookRuns].map(([{ resource }, run]) => [resource.document.text, run]));
  return {
    ...record,
    hooks: record.hooks?.map((hook) => ({ ...hook, last_run: runs.get(hook.manifest) ?? hook.last_run })),
  };
}

function receiptsOf({ tasks }: Work, progress: Progress): Record<string, Receipt> {
  const entries = tasks.flatMap((task): [string, Receipt][] => {
    const { resource, seen, spec, sent } = task;
    const live = progress.written.get(task) ?? (seen.state === 'same' ? task.live : undefined);
    // Whether replicas stay depends on an autoscaler, which can go without the object changing.
    const isProof = (resource.role === 'object' || resource.role === 'crd') && live !== undefined;
    return isProof ? [[resource.key, receiptFor(resource, spec.keepsReplicas ? '' : sent, live)]] : [];
  });
  return Object.fromEntries(entries);
}

/** The record lives in the namespace, so that comes before the lock. If the chart has it, it is made as the chart says. */
async function createNamespace(cluster: Cluster, { tasks }: Work, name: string, signal: AbortSignal): Promise<void> {
  const own = tasks.find(({ resource }) => isKind(resource.ref, 'Namespace') && resource.ref.name === name);
  const options = { fieldManager: FIELD_MANAGER, signal };
  try {
    if (own) await cluster.apply(objectToSend(own.spec, undefined), options);
    else await cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { name } } }, options);
  } catch (error) {
    if (!isKubeError(error, 409)) throw error;
  }
}

function removeAll(store: ReleaseStore, revisions: History, options: RunOptions): Promise<void> {
  const removals = revisions.map(({ holder }) =>
    requestWithGrace(options, 'deleting old revisions', (signal) => store.remove(holder, signal)),
  );
  return tidyHistory(options, removals);
}

/** Where a quota has no room for the record, old revisions go first, as they do in Helm. Gives those that are left. */
async function takeLock(
  store: ReleaseStore,
  { history, historyMax, expendable }: NewRevision,
  holder: KubeObject,
  options: RunOptions,
): Promise<{ lock: ReleaseLock | undefined; left: History }> {
  const deadline = performance.now() + Math.min(options.timeoutMs, QUOTA_SETTLING_MS);
  const request = <T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    requestWithGrace(options, 'locking the release', work);
  let left = history;
  for (let delay = 25; ; delay = Math.min(delay * 2, 1000)) {
    let lacksOnlyOne: boolean;
    try {
      return { lock: await request((signal) => lockRelease(store, left, holder, signal)), left };
    } catch (error) {
      if (!isKubeError(error) || !isQuotaRefusal(error)) throw error;
      // Old revisions go once, however short the timeout.
      if (left !== history && performance.now() > deadline) throw error;
      lacksOnlyOne = Math.max(...excessesIn(error.message).map(({ shortfall }) => shortfall)) === ONE;
    }
    // The room may have gone to another run's record.
    const [newest] = await request((signal) => store.revisions(`name=${holder.metadata.labels?.name}`, signal));
    if (newest?.holder.metadata.resourceVersion !== left[0]?.holder.metadata.resourceVersion)
      return { lock: undefined, left };
    if (left === history) {
      options.emit({ type: 'waiting', message: 'waiting for room in a quota for the release record' });
      // If that is enough, a failed revision goes although it alone names some object: this run knows to prune that.
      const doomed = expendable.length > 0 || !lacksOnlyOne ? expendable : beyondLimit(history, historyMax).slice(0, 1);
      await request((signal) => Promise.all(doomed.map((old) => store.remove(old.holder, signal))));
      left = history.filter((old) => !doomed.includes(old));
    }
    await pause(delay, options.signal);
  }
}

async function conclude(
  store: ReleaseStore,
  lock: ReleaseLock,
  { history, historyMax }: Pick<NewRevision, 'history' | 'historyMax'>,
  finished: Promise<Buffer>,
  options: RunOptions & { signal: AbortSignal },
): Promise<void> {
  const { signal } = options;
  const expired = beyondLimit(history, historyMax);
  const outdated = history.filter((earlier) => earlier.status === 'deployed' && !expired.includes(earlier));
  await Promise.all([
    finished.then((bytes) => lock.release(store.updatedHolder(lock.holder, 'deployed', bytes), signal)),
    tidyHistory(
      options,
      outdated.map((earlier) => store.supersede(earlier, signal)),
    ),
  ]);
  // Until the new revision stands, these tell what is in the cluster.
  await removeAll(store, expired, options);
}

/** Makes the revision under the release's lock. False, with nothing done, if another run changed the release first. */
export async function runRevision(
  cluster: Cluster,
  store: ReleaseStore,
  revision: NewRevision,
  progress: Progress,
  options: RunOptions,
): Promise<boolean> {
  const { work, record, labels, historyMax, expendable } = revision;
  options.signal?.throwIfAborted();
  const fitted = await fitRecord(record);
  if (work.intent.createsNamespace)
    await requestWithGrace(options, 'creating the namespace', (signal) =>
      createNamespace(cluster, work, record.namespace, signal),
    );
  const { lock, left } = await takeLock(store, revision, store.newHolder(record, fitted.bytes, labels), options);
  if (!lock) return false;

  // Beside the steps, this takes no time, and leaves them the room in a quota.
  const trimming = removeAll(
    store,
    left.filter((old) => expendable.includes(old)),
    options,
  );
  const history = left.filter((old) => !expendable.includes(old));
  try {
    await requestWithin(options, 'writing the release record', (signal) =>
      store.saveParts(fitted.parts, lock.holder, signal),
    );
    await runSteps(cluster, work, work.steps, progress, options, {
      ...leaseOf(lock),
      undo: revision.isAtomic ? restoreStrangers : undefined,
    });
  } catch (error) {
    progress.hasFailed = true;
    const failed = withInfo(withHookRuns(record, progress), {
      status: 'failed',
      description: describeFailure(work.intent.operation, error),
    });
    await recordFailure(lock, options, async (signal) =>
      lock.release(store.updatedHolder(lock.holder, 'failed', await fitted.refit(failed)), signal),
    );
    await trimming;
    throw error;
  }

  const deployed = withInfo(withHookRuns(record, progress), { status: 'deployed', description: revision.description });
  const finished = { ...deployed, davit: { ...record.davit, receipts: receiptsOf(work, progress) } };
  await recordSuccess(lock, options, (signal) =>
    conclude(store, lock, { history, historyMax }, fitted.refit(finished), { ...options, signal }),
  );
  await trimming;
  return true;
}
