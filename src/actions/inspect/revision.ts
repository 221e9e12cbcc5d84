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

/** As in Helm, 0 is the newest. */
export async function revisionIn(history: History, number: number | undefined): Promise<Revision> {
  return number ? chooseRevision(history, number) : (history[0] as Revision);
}

/** Only the newest revision, or the error for one that is missing, takes a look at the history. */
export async function readRevision(
  cluster: Cluster,
  options: ReleaseOptions,
  number: number | undefined,
): Promise<Revision> {
  const { store, release, signal } = openSession(cluster, options);
  const numbered = number && (await store.revision(release.name, number, signal));
  if (numbered) return numbered;
  const history = await store.history(release.name, signal);
  if (history.length === 0) throw releaseNotFound(release);
  return revisionIn(history, number);
}
