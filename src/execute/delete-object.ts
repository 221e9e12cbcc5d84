import { pause } from '../base/deadline.ts';
import { DavitError, isDavitError } from '../base/errors.ts';
import { describeRef, type KubeObject, refOf } from '../base/object.ts';
import { isKubeError } from '../kube/types.ts';
import { isAdmissionDenial, isUnreachableWebhook } from '../plan/refusals.ts';
import type { Removal } from '../plan/removals.ts';
import type { Task } from '../plan/task.ts';
import { isMadeBy, isOwnedBy, ownerOf } from '../resource/ownership.ts';
import { asksToBeKept } from '../resource/policy.ts';
import { isAdmissionRule, type Resource, runsOnce } from '../resource/resource.ts';
import { freeClaim } from './free-claim.ts';
import type { Run } from './run.ts';
import { SETTLING_MS, waitWithin, writeWithin } from './within-time.ts';

/** How long a deploy waits for a dropped object: a finalizer that is stuck must not fail every later deploy. */
const BRIEF_WAIT_MS = 30_000;
const RETRY_MS = 200;

type Outcome = 'gone' | 'terminating' | 'spared';

/**
 * Deletes the very object that was seen. If it has changed since, perhaps minutes ago, it is deleted only if it has
 * neither gone to another release nor asked to be kept. `latest` is a later state of it, if one is known.
 */
function deleteSeen(
  run: Run,
  { policy }: Resource,
  seen: KubeObject,
  mayBeKept: boolean,
  latest: KubeObject = seen,
): Promise<Outcome> {
  const { cluster, work } = run;
  const ref = refOf(seen);
  const changedHands = (live: KubeObject): boolean => {
    const owner = ownerOf(seen) ?? work.intent.release;
    if (owner && isMadeBy(seen, owner) && !isMadeBy(live, owner)) return true;
    return owner !== undefined && (ownerOf(seen) ?? ownerOf(live)) !== undefined && !isOwnedBy(live, owner);
  };
  const isSpared = (live: KubeObject): boolean => changedHands(live) || (mayBeKept && asksToBeKept(live));
  return writeWithin(run, `deleting ${describeRef(ref)}`, async (permit) => {
    for (let { resourceVersion } = (isSpared(latest) ? seen : latest).metadata; ; ) {
      try {
        return await cluster.delete(ref, {
          uid: seen.metadata.uid,
          resourceVersion,
          propagation: policy.propagation,
          ...permit,
        });
      } catch (error) {
        if (!isKubeError(error, 409)) throw error;
        const live = await cluster.get(ref, { metadataOnly: true, ...permit });
        if (!live || live.metadata.uid !== seen.metadata.uid) return 'gone';
        if (live.metadata.deletionTimestamp) return 'terminating';
        if (isSpared(live)) return 'spared';
        if (resourceVersion === undefined) throw error;
        // It has just been checked, and a busy controller could make a second precondition fail for ever.
        resourceVersion = undefined;
      }
    }
  });
}

/** The server goes on calling a webhook, or applying a policy, for a moment after this run has deleted that. */
async function deleteOnceAdmitted(run: Run, { resource, live }: Removal): Promise<Outcome> {
  for (let deadline: number | undefined; ; ) {
    try {
      return await deleteSeen(run, resource, live, true);
    } catch (error) {
      const mayPass =
        isKubeError(error) &&
        (isUnreachableWebhook(error) || isAdmissionDenial(error)) &&
        [...run.progress.removing].some((other) => isAdmissionRule(other.resource.ref));
      // From the first refusal, which takes seconds if the webhook hangs.
      deadline ??= performance.now() + Math.min(run.timeoutMs, SETTLING_MS);
      if (!mayPass || performance.now() > deadline) throw error;
      await pause(RETRY_MS, run.stopping);
    }
  }
}

function awaitGone(run: Run, object: KubeObject, ms?: number): Promise<void> {
  const ref = refOf(object);
  return waitWithin(
    run,
    `${describeRef(ref)} to be gone`,
    (signal) => run.tracker.gone(ref, object.metadata.uid, signal),
    ms,
  );
}

export async function removeObject(run: Run, removal: Removal, patience: 'none' | 'brief' | 'full'): Promise<void> {
  const { resource, live } = removal;
  run.progress.removing.add(removal);
  const outcome = await deleteOnceAdmitted(run, removal);
  const name = describeRef(resource.ref);
  if (outcome === 'spared')
    run.emit({ type: 'warning', message: `${name} was not deleted: it was taken over or marked to be kept meanwhile` });
  if (outcome !== 'terminating') return;
  await freeClaim(run, resource.ref);
  if (patience === 'none') return;
  try {
    await awaitGone(run, live, patience === 'brief' ? Math.min(run.timeoutMs, BRIEF_WAIT_MS) : undefined);
  } catch (error) {
    if (patience === 'full' || run.stopping.aborted || !isDavitError(error, 'timeout')) throw error;
    run.emit({ type: 'warning', message: `${name} is deleted, but a finalizer still holds it` });
  }
}

/** Makes room for the task's object to be created anew. */
export async function clearPlace(run: Run, task: Task): Promise<void> {
  const { resource } = task;
  const existing = run.progress.existing(task);
  if (!existing || !resource.object.metadata.name) return;
  const outcome = await deleteSeen(run, resource, existing, !runsOnce(existing));
  if (outcome === 'spared') {
    throw new DavitError(
      'conflict',
      `${describeRef(resource.ref)} was taken over or marked to be kept after the plan was made`,
      {
        hint: 'plan again',
      },
    );
  }
  run.progress.current.set(resource.key, undefined);
  if (outcome !== 'terminating') return;
  // If someone else deleted a claim, only pods still keep its data, and nobody has consented to the loss.
  const isConsented = task.dataLoss !== undefined;
  if (isConsented || task.decision.deleteOnSuccess || task.decision.deleteOnFailure)
    await freeClaim(run, resource.ref, isConsented);
  await awaitGone(run, existing);
}

/** Deletes by policy, and does not wait. */
export async function cleanUp(run: Run, task: Task): Promise<void> {
  const existing = run.progress.written.get(task) ?? run.progress.existing(task);
  if (existing && (await deleteSeen(run, task.resource, existing, true, run.progress.ready.get(task))) === 'gone')
    run.progress.current.set(task.resource.key, undefined);
}
