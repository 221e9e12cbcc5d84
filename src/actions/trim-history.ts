import { tidyHistory } from '../execute/hold-lock.ts';
import { requestWithin } from '../execute/within-time.ts';
import { beyondLimit, type History, lastSuccess, type Revision, revisionsInEffect } from '../release/history.ts';
import { StoredReader } from './release-state.ts';
import type { Session } from './session.ts';

/** The failed revisions that alone name some object. Without them, no deploy would prune it. */
async function soleWitnesses({ release }: Session, failed: Revision, earlier: History): Promise<History> {
  const reader = new StoredReader({ namespace: release.namespace, isNamespaced: () => true });
  const keysOf = async (revision: Revision | undefined): Promise<string[]> =>
    (revision ? await reader.resourcesOf(revision) : []).filter(({ role }) => role !== 'hook').map(({ key }) => key);
  const named = new Set([...(await keysOf(failed)), ...(await keysOf(lastSuccess(earlier)))]);
  const witnesses: Revision[] = [];
  for (const revision of revisionsInEffect(earlier)) {
    const unnamed = (await keysOf(revision)).filter((key) => !named.has(key));
    if (unnamed.length > 0) witnesses.push(revision);
    for (const key of unnamed) named.add(key);
  }
  return witnesses;
}

/** Holds the history to its limit after revision `number` has failed, so that a run of failures does not pile up. */
export function trimAfterFailure(session: Session, number: number, historyMax: number): Promise<void> {
  const { store, release } = session;
  const trimming = requestWithin({ ...session, timeoutMs: 0 }, 'deleting old revisions', async (signal) => {
    const [failed, ...earlier] = await store.history(release.name, signal);
    if (failed?.number !== number || failed.status !== 'failed') return;
    const expired = beyondLimit(earlier, historyMax, await soleWitnesses(session, failed, earlier));
    await Promise.all(expired.map(({ holder }) => store.remove(holder, signal)));
  });
  return tidyHistory(session, [trimming]);
}
