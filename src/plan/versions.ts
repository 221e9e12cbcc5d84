import { uniqueBy } from '../base/collections.ts';
import { keyOf, refOf } from '../base/object.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { statusOf } from '../readiness/status.ts';
import { podSpecPaths } from '../resource/pod-spec.ts';
import { referencesOf } from '../resource/references.ts';
import { chartNameOf, type Resource } from '../resource/resource.ts';
import type { Intent, Operation, PlanSettings } from './intent.ts';
import { readLive } from './read-live.ts';
import { stagesOf } from './stages.ts';
import { isWaitedFor } from './task.ts';

/** The keys of all that those objects refer to. */
export function referencedKeys(resources: readonly Pick<Resource, 'object' | 'ref'>[]): Set<string> {
  return new Set(resources.flatMap(({ object, ref }) => referencesOf(object, ref.namespace).map(({ key }) => key)));
}

/** A hook that runs first needs the new version of what it uses, as the old one has another name. */
export function withVersionsBeforeHooks(resources: readonly Resource[], operation: Operation): Resource[] {
  const needed = referencedKeys(resources.filter((resource) => stagesOf(resource, operation).includes('pre')));
  return resources.map((resource) => {
    if (!resource.policy.versioned || !needed.has(resource.key)) return resource;
    return {
      ...resource,
      policy: { ...resource.policy, deployOn: [`pre-${operation}`], weight: Number.MIN_SAFE_INTEGER },
    };
  });
}

/**
 * A record names the current version of an object first, and then those that were yet to be deleted. Restoring
 * those would run old Jobs again.
 */
export function withoutOutdatedVersions(resources: readonly Resource[]): Resource[] {
  const current = uniqueBy(resources, (resource) =>
    resource.policy.versioned ? keyOf({ ...resource.ref, name: chartNameOf(resource) }) : resource,
  );
  const [isCurrent, used] = [new Set(current), referencedKeys(current)];
  return resources.filter((resource) => isCurrent.has(resource) || used.has(resource.key));
}

/** The keys of the versions that only rollouts before the last one used, if the last one is over. */
async function retiredVersions(
  cluster: Cluster,
  discovery: Discovery,
  held: readonly Resource[],
  signal: AbortSignal,
): Promise<Set<string>> {
  const current = new Set(withoutOutdatedVersions(held).map(({ key }) => key));
  const outdated = held.filter(({ key }) => !current.has(key));
  if (outdated.length === 0) return new Set();
  const users = held.filter(
    ({ key, role, object }) => role !== 'hook' && current.has(key) && podSpecPaths(object).length > 0,
  );
  const queries = users.map(({ ref }) => ({ ref, whole: true }));
  const live = [...(await readLive(cluster, discovery, queries, signal)).values()];
  if (live.some((object) => statusOf(object).state !== 'ready')) return new Set();
  const used = referencedKeys(live.map((object) => ({ object, ref: refOf(object) })));
  return new Set(outdated.map(({ key }) => key).filter((key) => !used.has(key)));
}

/** Tells the versions that pods may need after the run, because it does not see their rollout to its end. */
export async function neededByOldPods(
  cluster: Cluster,
  discovery: Discovery,
  { operation, wanted, held }: Intent,
  { wait }: PlanSettings,
  signal: AbortSignal,
): Promise<(resource: Resource) => boolean> {
  if (operation === 'uninstall' || !held.some(({ policy }) => policy.versioned)) return () => false;
  if (!wait) {
    const retired = await retiredVersions(cluster, discovery, held, signal);
    return ({ key, policy }) => policy.versioned && !retired.has(key);
  }
  const isSeenThrough = (resource: Resource): boolean =>
    isWaitedFor(resource, { wait }) && !resource.policy.tracking.nonBlocking && !resource.policy.tracking.ignoreFailure;
  const unawaited = new Set(wanted.filter((resource) => !isSeenThrough(resource)).map(({ key }) => key));
  const used = referencedKeys(held.filter(({ key }) => unawaited.has(key)));
  return ({ key, policy }) => policy.versioned && used.has(key);
}
