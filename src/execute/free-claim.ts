import { messageOf } from '../base/errors.ts';
import { dig, digObjects, digString, isJsonObject } from '../base/json.ts';
import { describeRef, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
import { controllerOf } from '../readiness/pods.ts';
import { hasLabels } from '../resource/label-selector.ts';
import { referencesOf } from '../resource/references.ts';
import { isKind, type Resource, runsOnce } from '../resource/resource.ts';
import type { Run } from './run.ts';
import { writeWithin } from './within-time.ts';

function mounts(object: KubeObject, claim: ObjectRef): boolean {
  return referencesOf(object, object.metadata.namespace).some(({ key }) => key === keyOf(claim));
}

function isRunOf(pod: KubeObject, { object }: Resource): boolean {
  const { name, generateName } = object.metadata;
  const owner = digObjects(pod.metadata, 'ownerReferences').find(({ controller }) => controller);
  if (object.kind !== (owner?.kind ?? 'Pod')) return false;
  const given = String(owner?.name ?? pod.metadata.name);
  return name ? given === name : generateName !== undefined && given.startsWith(generateName);
}

/** A pod that its controller will make again. */
function isReplicaOf(pod: KubeObject, { object }: Resource): boolean {
  const labels = dig(object, 'spec', 'selector', 'matchLabels');
  return isJsonObject(labels) && controllerOf(pod) !== undefined && hasLabels(pod.metadata.labels, labels);
}

function isFinished(pod: KubeObject): boolean {
  return ['Succeeded', 'Failed'].includes(digString(pod, 'status', 'phase') ?? '');
}

/**
 * A deleted claim stays while any scheduled pod names it. Nothing else deletes the pods of finished hooks; nor, if the
 * claim `isRecreated`, those of the workloads that are to mount the new one.
 */
export async function freeClaim(run: Run, claim: ObjectRef, isRecreated = false): Promise<void> {
  if (!isKind(claim, 'PersistentVolumeClaim')) return;
  const { wanted, held } = run.work.intent;
  const users = [...wanted, ...held].filter(({ object }) => mounts(object, claim));
  const hooks = users.filter(
    ({ role, ref, policy }) => role === 'hook' && runsOnce(ref) && !policy.forbids.includes('delete'),
  );
  const workloads = isRecreated ? users.filter(({ role }) => role === 'object') : [];
  if (hooks.length + workloads.length === 0) return;
  const isOwn = (pod: KubeObject): boolean =>
    (isFinished(pod) && hooks.some((hook) => isRunOf(pod, hook))) || workloads.some((one) => isReplicaOf(pod, one));
  const warn = (message: string): void => run.emit({ type: 'warning', message });
  try {
    await writeWithin(run, `freeing ${describeRef(claim)}`, async (permit) => {
      const pods = await run.cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace: claim.namespace }, permit);
      for (const pod of pods) {
        if (pod.metadata.deletionTimestamp || !mounts(pod, claim) || !isOwn(pod)) continue;
        await run.cluster.delete(refOf(pod), { uid: pod.metadata.uid, ...permit });
        warn(`${describeRef(refOf(pod))} held ${describeRef(claim)}, so it is deleted too`);
      }
    });
  } catch (error) {
    run.stopping.throwIfAborted();
    warn(`a pod of the release may hold ${describeRef(claim)}; if so, delete it (${messageOf(error)})`);
  }
}
