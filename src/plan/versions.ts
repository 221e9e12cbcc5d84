import { uniqueBy } from '../base/collections.ts';
import { keyOf } from '../base/object.ts';
import { referencesOf } from '../resource/references.ts';
import { chartNameOf, type Resource } from '../resource/resource.ts';
import type { Intent, Operation, PlanSettings } from './intent.ts';
import { stagesOf } from './stages.ts';

/** The keys of all that those objects refer to. */
export function referencedKeys(resources: readonly Resource[]): Set<string> {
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

/** Tells the versions that pods may need after the run, because it does not see their rollout to its end. */
export function neededByOldPods(
  { operation, wanted, held }: Intent,
  { wait }: PlanSettings,
): (resource: Resource) => boolean {
  if (operation === 'uninstall') return () => false;
  const unawaited = new Set(
    wanted.filter(({ policy: { tracking } }) => tracking.nonBlocking || tracking.ignoreFailure).map(({ key }) => key),
  );
  const used = referencedKeys(held.filter(({ key }) => unawaited.has(key)));
  return ({ key, policy }) => policy.versioned && (!wait || used.has(key));
}
