import type { Cluster } from '../../kube/types.ts';
import type { History, Revision } from '../../release/history.ts';
import type { ReleaseOptions } from '../options.ts';
import { chooseRevision } from '../restore.ts';
import { openSession, releaseNotFound } from '../session.ts';

/** Names one revision of a release. */
export interface InspectOptions extends ReleaseOptions {
  /** Default: the newest. */
  revision?: number;
  /** Mask nothing. */
  showSecrets?: boolean;
}

/** The revisions of a release that exists, newest first. */
export async function readHistory(cluster: Cluster, options: ReleaseOptions): Promise<History> {
  const { store, release } = openSession(cluster, options);
  const history = await store.history(release.name, options.signal);
  if (history.length === 0) throw releaseNotFound(release);
  return history;
}

/** As in Helm, 0 is the newest. */
export async function revisionIn(history: History, number: number | undefined): Promise<Revision> {
  return number ? chooseRevision(history, number) : (history[0] as Revision);
}
