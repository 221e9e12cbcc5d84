import { withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { ReleaseRecord, ReleaseStatus } from './record.ts';

/** One stored revision. Its record is fetched and unpacked only if asked for. */
export interface Revision {
  name: string;
  namespace: string;
  number: number;
  status: ReleaseStatus;
  /** The user's labels. */
  labels: Record<string, string>;
  /** The Secret or ConfigMap, perhaps with its metadata alone. */
  holder: KubeObject;
  record(): Promise<ReleaseRecord>;
}

/** A release's revisions, newest first. */
export type History = readonly Revision[];

/** An uninstall takes the place of the status `deployed`. If it breaks off, this tells what the revision was. */
const WAS_DEPLOYED = 'davit.dev/was-deployed';

export function markedAsDeployed(holder: KubeObject): KubeObject {
  return withPath(holder, ['metadata', 'annotations', WAS_DEPLOYED], 'true');
}

/** The annotation of a revision whose uninstall has run its pre-delete hooks. */
export const PAST_PRE_DELETE = 'davit.dev/pre-delete-done';

export function isPastPreDelete({ holder }: Revision): boolean {
  return holder.metadata.annotations?.[PAST_PRE_DELETE] === 'true';
}

/** Whether the revision was the deployed one at some time, as far as its object's metadata tells. */
export function wasDeployed({ status, holder }: Revision): boolean {
  return status === 'deployed' || status === 'superseded' || holder.metadata.annotations?.[WAS_DEPLOYED] === 'true';
}

/** The revisions since the release was last uninstalled. */
function sinceUninstall(history: History): History {
  const end = history.findIndex(({ status }) => status === 'uninstalled');
  return end < 0 ? history : history.slice(0, end);
}

/** The revision that last succeeded. Until there is one, a deploy is an install. */
export function lastSuccess(history: History): Revision | undefined {
  const current = sinceUninstall(history);
  return current.find(({ status }) => status === 'deployed') ?? current.find(wasDeployed);
}

/** The revisions whose objects may be in the cluster: the last success, and every later attempt. */
export function revisionsInEffect(history: History): History {
  const base = lastSuccess(history);
  return base ? history.slice(0, history.indexOf(base) + 1) : sinceUninstall(history);
}

/**
 * The revisions that no longer fit once a new one is added, oldest first. As in Helm, the last success is never among
 * them, and 0 is no limit.
 */
export function beyondLimit(history: History, historyMax: number, needed: History = []): History {
  if (historyMax === 0) return [];
  const base = lastSuccess(history);
  const expendable = history.filter((revision) => revision !== base && !needed.includes(revision));
  return expendable.reverse().slice(0, Math.max(0, history.length + 1 - historyMax));
}
