import { abortable } from '../../base/abort.ts';
import type { Cluster } from '../../kube/types.ts';
import type { ReleaseOptions } from '../options.ts';
import { readHistory } from './revision.ts';
import { type RevisionSummary, takeSummaries } from './summary.ts';

export interface HistoryOptions extends ReleaseOptions {
  /** Only so many of the newest. Default: no limit, as is 0. */
  max?: number;
}

/** A release's revisions, oldest first. */
export function releaseHistory(cluster: Cluster, options: HistoryOptions): Promise<RevisionSummary[]> {
  return abortable(options.signal, async () => {
    const history = await readHistory(cluster, options);
    return takeSummaries(history.slice(0, options.max || undefined).reverse());
  });
}
