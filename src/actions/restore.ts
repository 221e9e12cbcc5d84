import { DavitError } from '../base/errors.ts';
import { digString } from '../base/json.ts';
import { groupKindOf, type KubeObject } from '../base/object.ts';
import { isUnavailable, servedVersion } from '../plan/scope.ts';
import { contentsOf } from '../release/contents.ts';
import { type History, type Revision, wasDeployed } from '../release/history.ts';
import { definedKind } from '../resource/crd.ts';
import { mapObjects, objectsIn } from '../resource/documents.ts';
import type { Resource, SourceDocument } from '../resource/resource.ts';
import type { Draft } from './draft.ts';
import type { Ground } from './session.ts';

/** Helm's failed rollback relabels the revision before it as superseded whatever it was, but leaves its description. */
const NEVER_FINISHED =
  /^((Upgrade|Rollback|Release) ".*" failed|(Install|Upgrade|Rollback) failed: |Interrupted: |Preparing upgrade$|Initial install underway$)/;

async function isGood(revision: Revision): Promise<boolean> {
  if (revision.status !== 'superseded') return wasDeployed(revision) || revision.status === 'uninstalled';
  return !NEVER_FINISHED.test((await revision.record()).info.description ?? '');
}

/** The revision asked for, or else the last good one before the current one. */
export async function chooseRevision(history: History, number: number | undefined): Promise<Revision> {
  const available = `the history has ${history
    .map((revision) => revision.number)
    .reverse()
    .join(', ')}`;
  if (number) {
    const revision = history.find((candidate) => candidate.number === number);
    if (revision) return revision;
    throw new DavitError('release-not-found', `release ${history[0]?.name} has no revision ${number}`, {
      hint: available,
    });
  }
  for (const revision of history.slice(1)) {
    if (await isGood(revision)) return revision;
  }
  throw new DavitError('release-not-found', `release ${history[0]?.name} has no good revision before the current one`, {
    hint: `name a revision to restore it all the same; ${available}`,
  });
}

/** The documents as the cluster can take them today: at a version that it serves, and without kinds that are gone. */
function restorable<T extends SourceDocument>(
  { discovery, warnings }: Ground,
  documents: readonly T[],
  definedKinds: ReadonlySet<string>,
): T[] {
  return mapObjects(documents, (object) => {
    const { apiVersion, kind } = object;
    if (typeof apiVersion !== 'string' || typeof kind !== 'string') return object;
    const type = { apiVersion, kind };
    const served = servedVersion(discovery, type);
    if (served === apiVersion || definedKinds.has(groupKindOf(type)) || isUnavailable(discovery, type)) return object;
    const outcome = served ? `it is restored as ${served}` : `${digString(object, 'metadata', 'name')} is left out`;
    warnings.push(`the cluster no longer serves ${kind} as ${apiVersion}, so ${outcome}`);
    return served ? { ...object, apiVersion: served } : undefined;
  });
}

/** The draft that brings a stored revision back. Nothing is rendered. */
export async function draftFrom(ground: Ground, target: Revision, description: string | undefined): Promise<Draft> {
  const record = await target.record();
  if (record.lacksParts) {
    throw new DavitError('release-record', `revision ${target.number} cannot be restored: its record is incomplete`, {
      hint: 'choose another revision; davit history lists them',
    });
  }
  const { manifests, hooks } = contentsOf(record);
  const definedKinds = new Set(
    [...manifests, ...hooks]
      .flatMap(({ object }) => objectsIn(object))
      .filter(({ kind }) => kind === 'CustomResourceDefinition')
      .map((crd) => definedKind(crd as KubeObject).groupKind),
  );
  const { receipts: _, ...extras } = record.davit ?? {};
  return {
    operation: 'rollback',
    manifests: restorable(ground, manifests, definedKinds),
    hooks: restorable(ground, hooks, definedKinds),
    crds: [],
    chart: () => record.chart,
    metadata: record.chart.metadata,
    config: record.config,
    notes: record.info.notes ?? '',
    extras,
    labels: target.labels,
    description: description || `Rollback to ${target.number}`,
    reasons: [`revision ${target.number} is restored`],
  };
}

/** Makes an immutable difference something to leave and report, and never a cause to delete the object. */
export function neverRecreated(resource: Resource): Resource {
  return { ...resource, policy: { ...resource.policy, forbids: [...resource.policy.forbids, 'recreate'] } };
}
