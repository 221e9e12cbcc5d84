import { abortable } from '../../base/abort.ts';
import type { Cluster } from '../../kube/types.ts';
import type { ReleaseOptions } from '../options.ts';
import { openSession, releaseNotFound } from '../session.ts';
import { type RevisionSummary, takeSummaries } from './summary.ts';

export interface HistoryOptions extends ReleaseOptions {
  /** Only so many of the newest. Default: no limit, as is 0. */
  max?: number;
}

/** A release's revisions, oldest first. */
export function releaseHistory(cluster: Cluster, options: HistoryOptions): Promise<RevisionSummary[]> {
  return abortable(options.signal, async () => {
    const { store, release, signal } = openSession(cluster, options);
    const history = await store.historyWithRecords(release.name, signal);
    if (history.length === 0) throw releaseNotFound(release);
    return takeSummaries(history.slice(0, options.max || undefined).reverse());
  });
}
