import type { PreparedDraft } from '../actions/plan-draft.ts';
import type { KubeObject } from '../base/object.ts';
import type { LookupQuery } from '../chart/types.ts';
import type { Discovery } from '../kube/types.ts';
import { isWritten } from '../plan/task.ts';
import { definedKind } from '../resource/crd.ts';
import { isCrd } from '../resource/resource.ts';
import { ancestorsOf, type DeployJob, isDeploy } from './job.ts';

function writtenBy({ member, prepared }: DeployJob): KubeObject[] {
  if (!prepared?.plan.hasChanges) return [];
  const { tasks, intent } = prepared.work;
  const lasting = tasks.filter(
    (task) => isWritten(task) && task.resource.role !== 'injection' && !task.decision.deleteOnSuccess,
  );
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: member.namespace } };
  return [...lasting.map(({ planned }) => planned), ...(intent.createsNamespace ? [namespace] : [])];
}

/** What the releases before this one write to its cluster. */
export function upcomingFor(job: DeployJob): KubeObject[] {
  const earlier = ancestorsOf(job).filter(isDeploy);
  return earlier.filter(({ cluster }) => cluster.server === job.cluster.server).flatMap(writtenBy);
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

/** As `upcomingFor`, once those releases have run: nothing, unless discovery does not show their kinds yet. */
export function stillUpcomingFor(job: DeployJob, discovery: Discovery): KubeObject[] {
  const upcoming = upcomingFor(job);
  const defined = upcoming.filter(isCrd).map(definedKind);
  const kinds = [
    ...defined.flatMap(({ apiVersions, kind }) => apiVersions.map((apiVersion) => ({ apiVersion, kind }))),
    ...(job.prepared?.work.tasks ?? []).filter(({ isUnserved }) => isUnserved).map(({ resource }) => resource.ref),
  ];
  return kinds.every(({ apiVersion, kind }) => discovery.find(apiVersion, kind)) ? [] : upcoming;
}
