import { messageOf } from '../base/errors.ts';
import { digObjects, digString } from '../base/json.ts';
import { describeRef, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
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

/** A deleted claim stays while any pod names it, even a finished one, and nothing else deletes the pods of hooks. */
export async function freeClaim(run: Run, claim: ObjectRef): Promise<void> {
  if (!isKind(claim, 'PersistentVolumeClaim')) return;
  const { wanted, held } = run.work.intent;
  const hooks = [...wanted, ...held].filter(
    ({ role, ref, object, policy }) =>
      role === 'hook' && runsOnce(ref) && !policy.forbids.includes('delete') && mounts(object, claim),
  );
  if (hooks.length === 0) return;
  const warn = (message: string): void => run.emit({ type: 'warning', message });
  const isSpent = (pod: KubeObject): boolean =>
    ['Succeeded', 'Failed'].includes(digString(pod, 'status', 'phase') ?? '') && !pod.metadata.deletionTimestamp;
  try {
    await writeWithin(run, `freeing ${describeRef(claim)}`, async (permit) => {
      const pods = await run.cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace: claim.namespace }, permit);
      for (const pod of pods) {
        if (!isSpent(pod) || !mounts(pod, claim) || !hooks.some((hook) => isRunOf(pod, hook))) continue;
        await run.cluster.delete(refOf(pod), { uid: pod.metadata.uid, ...permit });
        warn(`${describeRef(refOf(pod))} of a finished hook held ${describeRef(claim)}, so it is deleted too`);
      }
    });
  } catch (error) {
    run.stopping.throwIfAborted();
    warn(`the pod of a finished hook may hold ${describeRef(claim)}; if so, delete it (${messageOf(error)})`);
  }
}
