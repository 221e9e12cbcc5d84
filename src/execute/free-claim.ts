import { groupBy } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { describeRef, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
import type { Intent } from '../plan/intent.ts';
import { referencesOf } from '../resource/references.ts';
import { isKind, type Resource, runsOnce } from '../resource/resource.ts';
import { isFinished, isPodOf } from '../resource/workload-pods.ts';
import type { Run } from './run.ts';
import { writeWithin } from './within-time.ts';

const usersByIntent = new WeakMap<Intent, Map<string, { user: Resource }[]>>();

function keysNamedBy(object: KubeObject): string[] {
  return referencesOf(object, object.metadata.namespace).map(({ key }) => key);
}

/** The release's objects and hooks, old and new, that mount the claim. */
function usersOf(intent: Intent, claim: ObjectRef): Resource[] {
  const index =
    usersByIntent.get(intent) ??
    groupBy(
      [...intent.wanted, ...intent.held].flatMap((user) => keysNamedBy(user.object).map((key) => ({ key, user }))),
      ({ key }) => key,
    );
  usersByIntent.set(intent, index);
  return (index.get(keyOf(claim)) ?? []).map(({ user }) => user);
}

/**
 * A deleted claim stays while any scheduled pod names it. Nothing else deletes the pods of finished hooks; nor, if the
 * claim `isRecreated`, those of the workloads that are to mount the new one.
 */
export async function freeClaim(run: Run, claim: ObjectRef, isRecreated = false): Promise<void> {
  if (!isKind(claim, 'PersistentVolumeClaim')) return;
  const users = usersOf(run.work.intent, claim);
  const hooks = users.filter(
    ({ role, ref, policy }) => role === 'hook' && runsOnce(ref) && !policy.forbids.includes('delete'),
  );
  const workloads = isRecreated ? users.filter(({ role, ref }) => role === 'object' && !runsOnce(ref)) : [];
  if (hooks.length + workloads.length === 0) return;
  const isOwn = (pod: KubeObject): boolean =>
    [...(isFinished(pod) ? hooks : []), ...workloads].some(({ object }) => isPodOf(pod, object));
  const warn = (message: string): void => run.emit({ type: 'warning', message });
  try {
    await writeWithin(run, `freeing ${describeRef(claim)}`, async (permit) => {
      const pods = await run.cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace: claim.namespace }, permit);
      for (const pod of pods) {
        if (pod.metadata.deletionTimestamp || !isOwn(pod) || !keysNamedBy(pod).includes(keyOf(claim))) continue;
        await run.cluster.delete(refOf(pod), { uid: pod.metadata.uid, ...permit });
        for (const { key, object } of workloads) if (isPodOf(pod, object)) run.progress.evicted.add(key);
        warn(`${describeRef(refOf(pod))} held ${describeRef(claim)}, so it is deleted too`);
      }
    });
  } catch (error) {
    run.stopping.throwIfAborted();
    warn(`a pod of the release may hold ${describeRef(claim)}; if so, delete it (${messageOf(error)})`);
  }
}
