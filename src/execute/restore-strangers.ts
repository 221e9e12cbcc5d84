import { messageOf } from '../base/errors.ts';
import { withPath } from '../base/json.ts';
import { describeRef, type KubeObject, refOf } from '../base/object.ts';
import { type Cluster, isKubeError } from '../kube/types.ts';
import type { Work } from '../plan/make-plan.ts';
import { isWritten, type Task } from '../plan/task.ts';
import { patchTo } from '../plan/write-spec.ts';
import type { Permit } from '../release/lock.ts';
import { contentOf } from '../resource/field-diff.ts';
import { FIELD_MANAGER } from '../resource/ownership.ts';
import { runsOnce } from '../resource/resource.ts';
import { clearPlace } from './delete-object.ts';
import type { Run } from './run.ts';
import { writeWithin } from './within-time.ts';

/** The objects that were in the cluster before the run, though not from the last good revision, such as adopted ones. */
export function strangersOf({ tasks, intent }: Work): Task[] {
  const wasOwn = (key: string): boolean => intent.deployed.has(key) && !intent.injected.has(key);
  return tasks.filter(
    ({ live, resource, seen }) =>
      live && resource.role === 'object' && seen.state !== 'terminating' && !wasOwn(resource.key),
  );
}

async function patchBack(cluster: Cluster, before: KubeObject, permit: Permit): Promise<void> {
  const ref = refOf(before);
  const options = { fieldManager: FIELD_MANAGER, ...permit };
  const now = await cluster.get(ref, permit);
  if (!now || now.metadata.uid !== before.metadata.uid) return;
  const unmoved = { op: 'replace', path: '/metadata/resourceVersion', value: now.metadata.resourceVersion };
  const become = (wanted: KubeObject): Promise<KubeObject> =>
    cluster.patch(ref, 'json', [unmoved, ...patchTo(now, wanted)], options);
  try {
    // What cannot be undone, such as the growth of a claim, must not keep the object from its owner.
    await become(before).catch((error: unknown) => {
      if (!isKubeError(error, 403, 422)) throw error;
      return become({ ...now, metadata: before.metadata });
    });
  } catch (error) {
    if (!isKubeError(error, 409)) throw error;
    return patchBack(cluster, before, permit);
  }
  // Last, as each change of content is put down to us.
  await cluster.patch(ref, 'merge', { metadata: { managedFields: before.metadata.managedFields ?? [{}] } }, options);
}

async function restore(run: Run, task: Task, before: KubeObject): Promise<void> {
  const doing = `restoring ${describeRef(task.resource.ref)}`;
  const wasReplaced = task.decision.action === 'recreate' && run.progress.current.has(task.resource.key);
  if (!wasReplaced) return writeWithin(run, doing, (permit) => patchBack(run.cluster, before, permit));
  // A copy would not bring lost data back, and would run a Job once more.
  if (task.dataLoss || runsOnce(before)) return;
  await clearPlace(run, task);
  const copy = withPath(contentOf(before), ['metadata', 'managedFields'], before.metadata.managedFields);
  await writeWithin(run, doing, (permit) => run.cluster.create(copy, permit));
}

/** Puts the strangers back as the plan found them, since no rollback can: no good revision describes them. */
export async function restoreStrangers(run: Run): Promise<void> {
  await Promise.all(
    strangersOf(run.work)
      .filter(isWritten)
      .map(async (task) => {
        try {
          if (task.live) await restore(run, task, task.live);
        } catch (error) {
          const message = `${describeRef(task.resource.ref)} could not be restored: ${messageOf(error)}`;
          run.emit({ type: 'warning', message });
        }
      }),
  );
}
