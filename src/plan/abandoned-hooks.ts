import { uniqueBy } from '../base/collections.ts';
import { type KubeObject, keyOf, refOf } from '../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import { statusOf } from '../readiness/status.ts';
import { HELM_HOOK, HELM_HOOK_DELETE_POLICY } from '../resource/annotations.ts';
import { isFleetingHook, isMadeBy, ownerOf } from '../resource/ownership.ts';
import type { Resource } from '../resource/resource.ts';
import type { Intent } from './intent.ts';
import type { Removal } from './removals.ts';
import { servedVersion } from './scope.ts';
import { stagesOf } from './stages.ts';

const REASON = 'a hook of a run that was stopped before it could apply the delete policy';

/**
 * From when on a stopped run may have made the hook. A test leaves no trace in the record and holds no lock, so it may
 * still be under way: only an uninstall clears up after it.
 */
function earliestCreation(hook: Resource, { unsettledHooks, operation }: Intent): number {
  if (stagesOf(hook, 'test').length > 0) return operation === 'uninstall' ? 0 : Infinity;
  return unsettledHooks.get(hook.key) ?? Infinity;
}

/** Whether such a run did make it, and its policy deletes it as it stands. One that still runs goes by either policy. */
function isAbandoned(hook: Resource, live: KubeObject, intent: Intent): boolean {
  const { annotations, creationTimestamp = '', deletionTimestamp } = live.metadata;
  if (!intent.release || !isMadeBy(live, intent.release) || ownerOf(live) || deletionTimestamp) return false;
  const isAlike = [HELM_HOOK, HELM_HOOK_DELETE_POLICY].every(
    (name) => (annotations?.[name] ?? '') === (hook.object.metadata.annotations?.[name] ?? ''),
  );
  if (!isAlike || Date.parse(creationTimestamp) < earliestCreation(hook, intent)) return false;
  const { tracking, deleteOn } = hook.policy;
  const { state } = statusOf(live, tracking, { hook: true });
  return state === 'waiting' || deleteOn.includes(state === 'failed' ? 'failed' : 'succeeded');
}

/** The objects with the hook's name, or with its `generateName`. */
async function instancesOf(
  cluster: Cluster,
  discovery: Discovery,
  { ref, object }: Resource,
  signal: AbortSignal,
): Promise<KubeObject[]> {
  const apiVersion = servedVersion(discovery, ref);
  if (!apiVersion) return [];
  try {
    if (object.metadata.name) {
      const live = await cluster.get({ ...ref, apiVersion }, { signal });
      return live ? [live] : [];
    }
    const listed = await cluster.list({ apiVersion, kind: ref.kind, namespace: ref.namespace }, { signal });
    return listed.filter(({ metadata }) => metadata.generateName === ref.name);
  } catch (error) {
    if (isKubeError(error, 403)) return [];
    throw error;
  }
}

/**
 * Finds those of the hooks that a stopped run has left against their delete policy. Tidying up is no reason for a new
 * revision and must hold up none, so it leaves out what the user may not read or delete.
 */
export async function findAbandoned(
  cluster: Cluster,
  discovery: Discovery,
  intent: Intent,
  hooks: readonly Resource[],
  signal: AbortSignal,
): Promise<Removal[]> {
  if (intent.reasons.length === 0) return [];
  const removalsOf = async (hook: Resource): Promise<Removal[]> =>
    (await instancesOf(cluster, discovery, hook, signal))
      .filter((live) => isAbandoned(hook, live, intent))
      .map((live) => ({ resource: { ...hook, ref: refOf(live), key: keyOf(refOf(live)) }, live, reason: REASON }));
  const suspects = hooks.filter((hook) => isFleetingHook(hook) && earliestCreation(hook, intent) < Infinity);
  const found = uniqueBy((await Promise.all(suspects.map(removalsOf))).flat(), ({ resource }) => resource.key);
  const accesses = found.map(({ resource }) => ({ verb: 'delete', ...resource.ref }));
  const denied = (await cluster.denied(accesses, { signal })).map(({ name = '', ...ref }) => keyOf({ ...ref, name }));
  return found.filter(({ resource }) => !denied.includes(resource.key));
}
