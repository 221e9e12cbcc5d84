import type { PreparedDraft } from '../actions/plan-draft.ts';
import type { KubeObject } from '../base/object.ts';
import type { LookupQuery } from '../chart/types.ts';
import type { Discovery } from '../kube/types.ts';
import type { Effect } from '../plan/explain.ts';
import { isWritten } from '../plan/task.ts';
import { definedKind } from '../resource/crd.ts';
import { isCrd } from '../resource/resource.ts';
import { ancestorsOf, type DeployJob, isDeploy } from './job.ts';

function effectsOf({ member, prepared }: DeployJob): Effect[] {
  if (!prepared?.plan.hasChanges) return [];
  const { tasks, removals, intent } = prepared.work;
  const written = tasks.filter((task) => isWritten(task) && task.resource.role !== 'injection');
  const lasting = written.filter(({ decision }) => !decision.deleteOnSuccess);
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: member.namespace } };
  const effects: Omit<Effect, 'stage'>[] = [
    ...lasting.map(({ planned, live }) => ({ object: planned, live, action: live ? 'change' : 'create' }) as const),
    ...(intent.createsNamespace ? [{ object: namespace, action: 'create' } as const] : []),
    ...removals.map(({ resource, live }) => ({ object: { ...resource.object, ...live }, action: 'delete' }) as const),
  ];
  return effects.map((effect) => ({ ...effect, stage: 'crds' }));
}

/** What the releases before this one do to its cluster. */
export function precedingOf(job: DeployJob): Effect[] {
  const earlier = ancestorsOf(job).filter(isDeploy);
  return earlier.filter(({ cluster }) => cluster.server === job.cluster.server).flatMap(effectsOf);
}

/** Whether the release may leave more of a quota, or a node port, to one that follows it. */
export function mayMakeRoom(job: DeployJob): boolean {
  return effectsOf(job).some(({ action }) => action !== 'create');
}

/** What they write to it. */
export function upcomingIn(preceding: readonly Effect[]): KubeObject[] {
  return preceding.flatMap(({ object, action }) => (action === 'delete' ? [] : [object]));
}

/**
 * Whether a plan that was made without `upcoming` could come out otherwise with it. Those objects define kinds and
 * answer lookups; beyond that, they only explain what the server could not check.
 */
export function bearsOn(
  upcoming: readonly KubeObject[],
  { work }: PreparedDraft,
  lookups: readonly LookupQuery[],
): boolean {
  const hasDoubt = work.tasks.some(
    ({ refusal, isUnserved, resource, live }) => refusal || isUnserved || (resource.role === 'injection' && !live),
  );
  const isLookedUp = (object: KubeObject): boolean =>
    lookups.some(({ kind, name }) => kind === object.kind && (!name || name === object.metadata.name));
  return upcoming.some((object) => hasDoubt || isCrd(object) || isLookedUp(object));
}

/** What is upcoming once those releases have run: nothing, unless discovery does not show their kinds yet. */
export function stillUpcomingFor(job: DeployJob, discovery: Discovery): KubeObject[] {
  const upcoming = upcomingIn(precedingOf(job));
  const defined = upcoming.filter(isCrd).map(definedKind);
  const kinds = [
    ...defined.flatMap(({ apiVersions, kind }) => apiVersions.map((apiVersion) => ({ apiVersion, kind }))),
    ...(job.prepared?.work.tasks ?? []).filter(({ isUnserved }) => isUnserved).map(({ resource }) => resource.ref),
  ];
  return kinds.every(({ apiVersion, kind }) => discovery.find(apiVersion, kind)) ? [] : upcoming;
}
