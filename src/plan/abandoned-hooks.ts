import { type KubeObject, keyOf } from '../base/object.ts';
import type { Cluster } from '../kube/types.ts';
import { statusOf } from '../readiness/status.ts';
import { HELM_HOOK, HELM_HOOK_DELETE_POLICY } from '../resource/annotations.ts';
import { belongsToRelease, ownerOf } from '../resource/ownership.ts';
import { isCrd, type Resource } from '../resource/resource.ts';
import type { Intent } from './intent.ts';

/** Whether a run that did not succeed may have made the hook, and stopped before it applied the delete policy. */
export function mayBeAbandoned(resource: Resource, { unsettledHooks }: Intent): boolean {
  const { role, key, ref, policy } = resource;
  const isFleeting = policy.deleteOn.includes('succeeded') || policy.deleteOn.includes('failed');
  return role === 'hook' && isFleeting && unsettledHooks.has(key) && !belongsToRelease(resource) && !isCrd(ref);
}

/** Tidying up must hold up no deploy, so it leaves out the hooks that the user may not read or delete. */
export async function withinRights(
  cluster: Cluster,
  intent: Intent,
  dropped: readonly Resource[],
  signal: AbortSignal,
): Promise<Intent> {
  const accesses = dropped
    .filter((resource) => mayBeAbandoned(resource, intent) && resource.object.metadata.name)
    .flatMap(({ ref }) => ['get', 'delete'].map((verb) => ({ verb, ...ref })));
  const unsettledHooks = new Map(intent.unsettledHooks);
  for (const { name = '', ...ref } of await cluster.denied(accesses, { signal }))
    unsettledHooks.delete(keyOf({ ...ref, name }));
  return { ...intent, unsettledHooks };
}

/** Whether that run did make it, and its policy deletes it as it stands. One that still runs goes by either policy. */
export function isAbandoned(resource: Resource, live: KubeObject, intent: Intent): boolean {
  if (!mayBeAbandoned(resource, intent) || live.metadata.deletionTimestamp) return false;
  const { annotations, creationTimestamp = '' } = live.metadata;
  // Hooks carry no marks, and the run may never have reached this one.
  const isOfThatRun = Date.parse(creationTimestamp) >= (intent.unsettledHooks.get(resource.key) ?? Infinity);
  const isAlike = [HELM_HOOK, HELM_HOOK_DELETE_POLICY].every(
    (name) => (annotations?.[name] ?? '') === (resource.object.metadata.annotations?.[name] ?? ''),
  );
  if (!isOfThatRun || !isAlike || ownerOf(live)) return false;
  const { tracking, deleteOn } = resource.policy;
  const { state } = statusOf(live, tracking, { hook: true });
  return state === 'waiting' || deleteOn.includes(state === 'failed' ? 'failed' : 'succeeded');
}
