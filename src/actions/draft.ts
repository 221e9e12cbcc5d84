import { groupBy, uniqueBy } from '../base/collections.ts';
import { digString } from '../base/json.ts';
import { joinManifests } from '../chart/manifest.ts';
import type { RenderedHook } from '../chart/types.ts';
import type { Work } from '../plan/make-plan.ts';
import { unfinishedBy } from '../plan/unfinished.ts';
import { storedHook, storedInjection } from '../release/contents.ts';
import type { RecordExtras, ReleaseRecord, StoredChart } from '../release/record.ts';
import { VERSION_OF } from '../resource/annotations.ts';
import { documentOf } from '../resource/documents.ts';
import type { Resource, SourceDocument } from '../resource/resource.ts';

/** What a new revision is to hold, before it is compared with the cluster. */
export interface Draft {
  operation: 'install' | 'upgrade' | 'rollback';
  manifests: SourceDocument[];
  hooks: RenderedHook[];
  crds: SourceDocument[];
  /** Worked out only if a revision is made. */
  chart: () => StoredChart;
  metadata: StoredChart['metadata'];
  config: ReleaseRecord['config'];
  notes: string;
  extras: Omit<RecordExtras, 'receipts'>;
  labels: Record<string, string>;
  /** For the history, once it has succeeded. */
  description: string;
  /** Why it is a new revision even if no object changes. */
  reasons: string[];
}

function ownDocument({ document, written }: Resource): SourceDocument {
  return document.object === written ? document : documentOf(document.source, written);
}

/** What will be true of the cluster after the plan: what it leaves out stays as the earlier revisions had it. */
function recordedContents(
  draft: Draft,
  { intent, settings, carried }: Work,
): Pick<ReleaseRecord, 'manifest' | 'hooks'> {
  const byDocument = groupBy(intent.wanted, ({ document }) => document);
  const isListed = (resource: Resource): boolean => resource.role === 'object' && settings.selects(resource);
  const listed = draft.manifests.flatMap((document) => {
    const resources = byDocument.get(document) ?? [];
    // A rollback leaves out the versions that its revision had yet to delete.
    if (resources.length === 0 && digString(document.object, 'metadata', 'annotations', VERSION_OF)) return [];
    return resources.every(isListed) ? [document] : resources.filter(isListed).map(ownDocument);
  });

  const inManifests = new Set(draft.manifests.flatMap((document) => byDocument.get(document) ?? []));
  const filteredOut = new Set([...inManifests].filter((resource) => !settings.selects(resource)).map(({ key }) => key));
  const former = intent.held.filter(({ key, role }) => filteredOut.has(key) && role !== 'hook');
  const kept = uniqueBy([...former, ...carried], ({ key }) => key);
  const injections = [...[...inManifests].filter(settings.selects), ...kept].filter(({ role }) => role === 'injection');

  return {
    manifest: joinManifests([...listed, ...kept.filter(({ role }) => role === 'object').map(ownDocument)]),
    hooks: [...draft.hooks.map(storedHook), ...injections.map(ownDocument).map(storedInjection)],
  };
}

/** The record of the revision that the plan makes, in its pending state. */
export function pendingRecord(
  draft: Draft,
  work: Work,
  identity: Pick<ReleaseRecord, 'name' | 'namespace' | 'version'>,
  firstDeployed: string | undefined,
): ReleaseRecord {
  const now = new Date().toISOString();
  const description = {
    install: 'Initial install underway',
    upgrade: 'Preparing upgrade',
    rollback: draft.description,
  }[draft.operation];
  const crds = work.intent.wanted.filter(({ role }) => role === 'crd').map(({ ref }) => ref.name);
  return {
    ...identity,
    info: {
      first_deployed: firstDeployed || now,
      last_deployed: now,
      description,
      status: `pending-${draft.operation}`,
      notes: draft.notes || undefined,
    },
    chart: draft.chart(),
    config: draft.config && Object.keys(draft.config).length > 0 ? draft.config : undefined,
    ...recordedContents(draft, work),
    apply_method: 'ssa',
    davit: { ...draft.extras, crds: draft.extras.crds ?? crds, unfinished: unfinishedBy(work.intent, work.settings) },
  };
}
