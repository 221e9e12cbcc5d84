import { memoize } from '../base/collections.ts';
import { isDavitError } from '../base/errors.ts';
import type { Intent } from '../plan/intent.ts';
import { contentsOf } from '../release/contents.ts';
import { type History, lastSuccess, type Revision, revisionsInEffect } from '../release/history.ts';
import { type ReadOptions, resourcesFrom } from '../resource/from-documents.ts';
import type { Resource, Role, SourceDocument } from '../resource/resource.ts';

export type Placement = Pick<ReadOptions, 'namespace' | 'isNamespaced'>;

/** Reads stored documents, leniently. One with the text of a document that was read before is not parsed again. */
export class StoredReader {
  readonly #placement: Placement;
  readonly #known = new Map<string, Resource[]>();

  constructor(placement: Placement, known: readonly Resource[] = []) {
    this.#placement = placement;
    for (const resource of known) {
      const { document, written, role } = resource;
      if (role !== 'crd' && document.object === written) this.#known.set(document.text, [resource]);
    }
  }

  readonly resourcesOf: (revision: Pick<Revision, 'record'>) => Promise<Resource[]> = memoize(async (revision) => {
    const { manifests, hooks } = contentsOf(await revision.record());
    return [...this.#read(manifests, 'object'), ...this.#read(hooks, 'hook')];
  });

  #read(documents: readonly SourceDocument[], role: Role): Resource[] {
    return documents.flatMap((document) => {
      const resources =
        this.#known.get(document.text) ?? resourcesFrom([document], { ...this.#placement, role, onFault: () => {} });
      this.#known.set(document.text, resources);
      return resources;
    });
  }
}

type HistoricalIntent = Pick<
  Intent,
  'held' | 'deployed' | 'injected' | 'unsettledHooks' | 'lastFailed' | 'receipts' | 'secrets' | 'wasHook'
>;

/** Helm's rollback takes no injection back, so those of the revisions that it undid are still in the cluster. */
async function strandedInjections(history: History, reader: StoredReader): Promise<Resource[]> {
  const stranded: Resource[] = [];
  for (const [index, revision] of history.entries()) {
    const { davit, info } = await revision.record();
    const undone = history[index + 1];
    if (davit || !undone || !info.description?.startsWith('Rollback to')) break;
    stranded.push(...(await reader.resourcesOf(undone)).filter(({ role }) => role === 'injection'));
  }
  return stranded;
}

async function unsettledHooksOf(inEffect: History, reader: StoredReader): Promise<Map<string, number>> {
  const unsettled = new Map<string, number>();
  for (const revision of inEffect.filter(({ status }) => status !== 'deployed' && status !== 'superseded')) {
    const stored = (await revision.record()).hooks ?? [];
    const failed = new Set(
      stored.filter(({ last_run }) => last_run?.phase === 'Failed').map(({ manifest }) => manifest),
    );
    const madeAt = Date.parse(revision.holder.metadata.creationTimestamp ?? '');
    for (const { role, key, document } of await reader.resourcesOf(revision))
      if (role === 'hook' && !failed.has(document.text)) unsettled.set(key, madeAt);
  }
  return unsettled;
}

/** The part of an intent that the release's history gives. */
export async function readReleaseState(history: History, reader: StoredReader): Promise<HistoricalIntent> {
  const inEffect = revisionsInEffect(history);
  const base = lastSuccess(history);
  const records = await Promise.all(inEffect.map((revision) => revision.record()));
  const held = await Promise.all(inEffect.map(reader.resourcesOf));
  const deployed = base ? await reader.resourcesOf(base) : [];
  const stranded = base ? await strandedInjections(history.slice(history.indexOf(base)), reader) : [];
  const lastFailed = inEffect.length > 0 && history[0]?.status !== 'deployed';
  const hadHook = async (revision: Revision, key: string): Promise<boolean> => {
    try {
      return (await reader.resourcesOf(revision)).some((resource) => resource.role === 'hook' && resource.key === key);
    } catch (error) {
      if (isDavitError(error, 'release-record') || isDavitError(error, 'release-not-found')) return false;
      throw error;
    }
  };
  return {
    held: [...new Set([...held.flat(), ...stranded])],
    deployed: new Set(deployed.filter(({ role }) => role !== 'hook').map(({ key }) => key)),
    injected: new Set(deployed.filter(({ role }) => role === 'injection').map(({ key }) => key)),
    unsettledHooks: await unsettledHooksOf(inEffect, reader),
    lastFailed,
    receipts: (lastFailed ? undefined : records[0]?.davit?.receipts) ?? {},
    secrets: records.flatMap((record) => record.davit?.secrets ?? []),
    wasHook: async (key) => (await Promise.all(history.map((revision) => hadHook(revision, key)))).includes(true),
  };
}
