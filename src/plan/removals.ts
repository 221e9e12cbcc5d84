import { uniqueBy } from '../base/collections.ts';
import { groupKindOf, type KubeObject } from '../base/object.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { definedKind } from '../resource/crd.ts';
import { belongsToRelease, describeOwner, isOwnedBy } from '../resource/ownership.ts';
import { asksToBeKept } from '../resource/policy.ts';
import { isCrd, isKind, type Resource } from '../resource/resource.ts';
import { findAbandoned } from './abandoned-hooks.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { readLive } from './read-live.ts';
import { isUnavailable, servedVersion } from './scope.ts';
import { stagesOf } from './stages.ts';
import { withoutStorageInUse } from './storage-in-use.ts';
import type { Task } from './task.ts';
import { neededByOldPods, referencedKeys } from './versions.ts';

/** An object that the release had, and that is to go. */
export interface Removal {
  resource: Resource;
  /** Its metadata, and for a StatefulSet, a volume or a hook all of it. */
  live: KubeObject;
  /** Why it goes, if not simply as the release no longer has it. */
  reason?: string;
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

function stillWanted({ operation, wanted }: Intent): Resource[] {
  return wanted.filter(
    (resource) => stagesOf(resource, operation).length > 0 || (operation !== 'uninstall' && resource.role !== 'hook'),
  );
}

/** The newest form of each injection that the release had and no longer wants, even if it now wants the target. */
export function endedInjections(intent: Intent): Resource[] {
  const isInjection = ({ role }: Resource): boolean => role === 'injection';
  const wantedKeys = new Set(
    stillWanted(intent)
      .filter(isInjection)
      .map(({ key }) => key),
  );
  const ended = intent.held.filter((resource) => isInjection(resource) && !wantedKeys.has(resource.key));
  return uniqueBy(ended, ({ key }) => key);
}

/** The objects of the release that it now only injects into. They stay, as an injection needs its target. */
export function givenUp({ held, release }: Intent, tasks: readonly Task[]): Leftover[] {
  const own = new Set(held.filter(belongsToRelease).map(({ key }) => key));
  return tasks
    .filter(({ resource }) => resource.role === 'injection' && own.has(resource.key))
    .filter(({ live }) => live && release && isOwnedBy(live, release))
    .map(({ resource }) => ({ resource, reason: 'the release now only injects into it, and will not delete it' }));
}

/** The newest form of each object that the release had and that this operation does not deploy. */
export function droppedResources(intent: Intent): Resource[] {
  const wantedKeys = new Set(stillWanted(intent).map(({ key }) => key));
  const dropped = intent.held.filter(({ key, role }) => role !== 'injection' && !wantedKeys.has(key));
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
  const { key, policy } = resource;
  if (release && belongsToRelease(resource) && !isOwnedBy(live, release)) return `it now ${describeOwner(live)}`;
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

/** Finds what becomes of each object that the release drops, and of the hooks that a stopped run has left. */
export async function observeRemovals(
  cluster: Cluster,
  discovery: Discovery,
  intent: Intent,
  unwanted: readonly Resource[],
  settings: PlanSettings,
  signal: AbortSignal,
): Promise<Removals> {
  const isUninstall = intent.operation === 'uninstall';
  const dropped = unwanted.filter(
    (resource) =>
      resource.object.metadata.name && (isUninstall || resource.role !== 'hook' || belongsToRelease(resource)),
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
  const queries = due.map(({ ref }) => ({ ref, whole: isKind(ref, 'StatefulSet', 'PersistentVolume') }));
  // Even a run that has such a hook does not replace the one before.
  const generated = intent.held.filter(({ object }) => !object.metadata.name);
  const unreplaced = [...new Set([...unwanted, ...generated])].filter((resource) => !mustWait(resource));
  const found = await readLive(cluster, discovery, queries, signal, intent.ahead);
  const absent = new Set(due.filter(({ key }) => !found.has(key)));
  const suspects = unreplaced.filter((resource) => !absent.has(resource));
  const abandoned = await findAbandoned(cluster, discovery, intent, suspects, signal);
  const removals = abandoned.filter(({ resource, live }) => !reasonToStay(resource, live, intent));
  const result: Removals = { removals, leftovers: [], carried: dropped.filter(mustWait) };
  const tidied = new Set(removals.map(({ resource }) => resource.key));
  for (const resource of due) {
    const live = found.get(resource.key);
    if (!live || tidied.has(resource.key)) continue;
    const notOwn = resource.role === 'hook' ? 'it is a hook' : 'its ownership is anyone';
    const reason = belongsToRelease(resource) ? reasonToStay(resource, live, intent) : notOwn;
    if (reason) result.leftovers.push({ resource, reason });
    else removals.push({ resource, live });
  }
  // Any other operation needs consent to delete storage.
  return isUninstall ? withoutStorageInUse(cluster, result, signal) : result;
}
