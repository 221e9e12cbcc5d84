import { DavitError } from '../base/errors.ts';
import { servedVersion } from '../plan/scope.ts';
import { contentsOf } from '../release/contents.ts';
import type { History, Revision } from '../release/history.ts';
import { mapObjects } from '../resource/documents.ts';
import type { Resource, SourceDocument } from '../resource/resource.ts';
import type { Draft } from './draft.ts';
import type { Ground } from './session.ts';

function succeeded({ status }: Revision): boolean {
  return status === 'deployed' || status === 'superseded' || status === 'uninstalled';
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
  for (const revision of history.slice(1).filter(succeeded)) {
    // Helm's failed rollback relabels the failed revision before it, but leaves its description.
    if (!/^(Upgrade|Rollback|Release) ".*" failed/.test((await revision.record()).info.description ?? ''))
      return revision;
  }
  throw new DavitError('release-not-found', `release ${history[0]?.name} has no good revision before the current one`, {
    hint: `name a revision to restore it all the same; ${available}`,
  });
}

/** The draft that brings a stored revision back. Nothing is rendered. */
export async function draftFrom(
  { discovery, warnings }: Ground,
  target: Revision,
  description: string | undefined,
): Promise<Draft> {
  const record = await target.record();
  const { manifests, hooks } = contentsOf(record);
  const atServedVersion = <T extends SourceDocument>(documents: readonly T[]): T[] =>
    mapObjects(documents, (object) => {
      const { apiVersion, kind } = object;
      const served =
        typeof apiVersion === 'string' && typeof kind === 'string' && servedVersion(discovery, { apiVersion, kind });
      if (!served || served === apiVersion) return object;
      warnings.push(`the cluster no longer serves ${kind} as ${apiVersion}, so it is restored as ${served}`);
      return { ...object, apiVersion: served };
    });
  const { receipts: _, ...extras } = record.davit ?? {};
  return {
    operation: 'rollback',
    manifests: atServedVersion(manifests),
    hooks: atServedVersion(hooks),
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
