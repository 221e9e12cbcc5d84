import { DavitError } from '../base/errors.ts';
import { beyondLimit, type History, lastSuccess, type Revision, revisionsInEffect } from '../release/history.ts';
import type { ReleaseRecord } from '../release/record.ts';
import type { RevisionOptions } from './options.ts';
import { StoredReader } from './release-state.ts';

const DEFAULT_HISTORY_MAX = 10;

export function historyMaxOf({ historyMax }: Pick<RevisionOptions, 'historyMax'>): number {
  const limit = historyMax ?? Number(process.env.HELM_MAX_HISTORY || DEFAULT_HISTORY_MAX);
  if (Number.isInteger(limit) && limit >= 0) return limit;
  throw new DavitError('usage', '--history-max (or HELM_MAX_HISTORY) must be a whole number', {
    hint: 'use 0 for no limit',
  });
}

/** The failed revisions that alone name some object. Without them, no deploy would prune it. */
async function soleWitnesses(record: ReleaseRecord, earlier: History): Promise<History> {
  const reader = new StoredReader({ namespace: record.namespace, isNamespaced: () => true });
  const keysOf = async (revision: Pick<Revision, 'record'> | undefined): Promise<string[]> =>
    (revision ? await reader.resourcesOf(revision) : []).filter(({ role }) => role !== 'hook').map(({ key }) => key);
  const named = new Set([...(await keysOf({ record: async () => record })), ...(await keysOf(lastSuccess(earlier)))]);
  const witnesses: Revision[] = [];
  for (const revision of revisionsInEffect(earlier)) {
    const unnamed = (await keysOf(revision)).filter((key) => !named.has(key));
    if (unnamed.length > 0) witnesses.push(revision);
    for (const key of unnamed) named.add(key);
  }
  return witnesses;
}

/** The revisions beyond the limit that can go as soon as the new record is written, however its run ends. */
export async function expendableFor(record: ReleaseRecord, history: History, historyMax: number): Promise<History> {
  const expired = beyondLimit(history, historyMax);
  if (!revisionsInEffect(history).some((revision) => expired.includes(revision))) return expired;
  return beyondLimit(history, historyMax, await soleWitnesses(record, history));
}
