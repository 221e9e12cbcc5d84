import { uniqueBy } from '../base/collections.ts';
import { groupKindOf, type KubeObject } from '../base/object.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { definedKind } from '../resource/crd.ts';
import { belongsToRelease, describeOwner, isOwnedBy } from '../resource/ownership.ts';
import { asksToBeKept } from '../resource/policy.ts';
import { isCrd, isKind, type Resource } from '../resource/resource.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { readLive } from './read-live.ts';
import { isUnavailable, servedVersion } from './scope.ts';
import { stagesOf } from './stages.ts';
import { neededByOldPods, referencedKeys } from './versions.ts';

/** An object that the release had, and that is to go. */
export interface Removal {
  resource: Resource;
  /** Its metadata, and for a StatefulSet all of it. */
  live: KubeObject;
  /** What would be lost with it. */
  dataLoss?: string;
}

/** An object that the release no longer has, and that stays in the cluster. */
export interface Leftover {
  resource: Resource;
  reason: string;
}

export interface Removals {
  removals: Removal[];
  leftovers: Leftover[];
  /** Not dealt with by this plan, so they stay in the record for the next one. */
  carried: Resource[];
}

/** The newest form of each object that the release had and that this operation does not deploy. */
export function droppedResources({ operation, wanted, held }: Intent): Resource[] {
  const isWanted = (resource: Resource): boolean =>
    stagesOf(resource, operation).length > 0 || (operation !== 'uninstall' && resource.role !== 'hook');
  const wantedKeys = new Set(wanted.filter(isWanted).map(({ key }) => key));
  const dropped = held.filter(({ key }) => !wantedKeys.has(key));
  // Where an object was a hook too, what counts is that it was the release's own.
  return uniqueBy([...dropped.filter(belongsToRelease), ...dropped], ({ key }) => key);
}

function holdsWanted({ ref, object }: Resource, { wanted }: Intent): boolean {
  if (isKind(ref, 'Namespace')) return wanted.some((other) => other.ref.namespace === ref.name);
  const defined = isCrd(ref) && definedKind(object).groupKind;
  return defined !== false && wanted.some((other) => groupKindOf(other.ref) === defined);
}

function reasonToStay(resource: Resource, live: KubeObject, intent: Intent): string | undefined {
  const { operation, release, spared } = intent;
  const { key, role, policy } = resource;
  if (!belongsToRelease(resource)) return role === 'hook' ? 'it is a hook' : 'its ownership is anyone';
  if (release && !isOwnedBy(live, release)) return `it now ${describeOwner(live)}`;
  if (policy.forbids.includes('delete')) return 'its resource policy keeps it';
  if (asksToBeKept(live)) return 'the resource policy on the live object keeps it';
  if (operation === 'uninstall' && policy.keptOnUninstall)
    return 'Helm keeps an object with any helm.sh/resource-policy';
  if (spared.has(key)) return 'it does not depend on this revision';
  if (operation !== 'uninstall' && holdsWanted(resource, intent))
    return 'the release still has objects that would go with it';
  const holdsRecords = isKind(live, 'Namespace') && live.metadata.name === release?.namespace;
  return holdsRecords && operation !== 'uninstall' ? "it holds the release's records" : undefined;
}

/** Finds what becomes of each object that the release drops. */
export async function observeRemovals(
  cluster: Cluster,
  discovery: Discovery,
  intent: Intent,
  settings: PlanSettings,
  signal: AbortSignal,
): Promise<Removals> {
  const isUninstall = intent.operation === 'uninstall';
  const dropped = droppedResources(intent).filter(
    (resource) =>
      resource.role !== 'injection' &&
      resource.object.metadata.name &&
      (isUninstall || resource.role !== 'hook' || belongsToRelease(resource)),
  );
  const stillUsed = referencedKeys(
    intent.held.filter((resource) => resource.role !== 'hook' && !settings.selects(resource)),
  );
  const isNeeded = await neededByOldPods(cluster, discovery, intent, settings, signal);
  const mustWait = (resource: Resource): boolean =>
    !settings.selects(resource) ||
    stillUsed.has(resource.key) ||
    isNeeded(resource) ||
    (!servedVersion(discovery, resource.ref) && isUnavailable(discovery, resource.ref));

  const due = dropped.filter((resource) => !mustWait(resource));
  const found = await readLive(
    cluster,
    discovery,
    due.map(({ ref }) => ({ ref, whole: isKind(ref, 'StatefulSet') })),
    signal,
    intent.ahead,
  );
  const result: Removals = { removals: [], leftovers: [], carried: dropped.filter(mustWait) };
  for (const resource of due) {
    const live = found.get(resource.key);
    if (!live) continue;
    const reason = reasonToStay(resource, live, intent);
    if (reason) result.leftovers.push({ resource, reason });
    else result.removals.push({ resource, live });
  }
  return result;
}
