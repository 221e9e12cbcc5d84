import { type Cluster, isKubeError } from '../kube/types.ts';
import type { Work } from '../plan/make-plan.ts';
import { receiptFor } from '../plan/receipts.ts';
import { objectToSend } from '../plan/write-spec.ts';
import { beyondLimit, type History, revisionsInEffect } from '../release/history.ts';
import type { ReleaseLock } from '../release/lock.ts';
import { type FittedRecord, fitRecord } from '../release/oversize.ts';
import { lockRelease } from '../release/queue.ts';
import { type Receipt, type ReleaseRecord, withInfo } from '../release/record.ts';
import type { ReleaseStore } from '../release/store.ts';
import { FIELD_MANAGER } from '../resource/ownership.ts';
import { isKind } from '../resource/resource.ts';
import { describeFailure, leaseOf, recordFailure, recordSuccess, tidyHistory } from './hold-lock.ts';
import { restoreStrangers } from './restore-strangers.ts';
import type { Progress, RunOptions } from './run.ts';
import { runSteps } from './run-steps.ts';
import { requestWithGrace, requestWithin } from './within-time.ts';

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

async function conclude(
  store: ReleaseStore,
  lock: ReleaseLock,
  { history, historyMax }: NewRevision,
  finished: Promise<Buffer>,
  options: RunOptions & { signal: AbortSignal },
): Promise<void> {
  const { signal } = options;
  const inEffect = revisionsInEffect(history);
  const expired = beyondLimit(history, historyMax);
  const outdated = history.filter((earlier) => earlier.status === 'deployed' && !expired.includes(earlier));
  const removal = (ofInEffect: boolean): Promise<void>[] =>
    expired
      .filter((earlier) => inEffect.includes(earlier) === ofInEffect)
      .map(({ holder }) => store.remove(holder, signal));
  await Promise.all([
    finished.then((bytes) => lock.release(store.updatedHolder(lock.holder, 'deployed', bytes), signal)),
    tidyHistory(options, [...outdated.map((earlier) => store.supersede(earlier, signal)), ...removal(false)]),
  ]);
  // Until the new revision stands, these tell what is in the cluster.
  await tidyHistory(options, removal(true));
}

/** Makes the revision under the release's lock. False, with nothing done, if another run changed the release first. */
export async function runRevision(
  cluster: Cluster,
  store: ReleaseStore,
  revision: NewRevision,
  progress: Progress,
  options: RunOptions,
): Promise<boolean> {
  const { work, history, record, labels } = revision;
  options.signal?.throwIfAborted();
  const [fitted, lock] = await requestWithGrace(
    options,
    'locking the release',
    async (signal): Promise<[FittedRecord, ReleaseLock | undefined]> => {
      const packed = await fitRecord(record);
      if (work.intent.createsNamespace) await createNamespace(cluster, work, record.namespace, signal);
      return [packed, await lockRelease(store, history, store.newHolder(record, packed.bytes, labels), signal)];
    },
  );
  if (!lock) return false;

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
    throw error;
  }

  const deployed = withInfo(withHookRuns(record, progress), { status: 'deployed', description: revision.description });
  const finished = { ...deployed, davit: { ...record.davit, receipts: receiptsOf(work, progress) } };
  await recordSuccess(lock, options, (signal) =>
    conclude(store, lock, revision, fitted.refit(finished), { ...options, signal }),
  );
  return true;
}
