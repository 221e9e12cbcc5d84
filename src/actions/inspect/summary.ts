import { isDavitError } from '../../base/errors.ts';
import type { Revision } from '../../release/history.ts';
import { RECORDS_AT_ONCE } from '../../release/limits.ts';
import type { ReleaseStatus } from '../../release/record.ts';
import { documentRedactor } from '../../resource/redactors.ts';
import { decryptedIn } from './masking.ts';

/** One line of a list or a history. */
export interface RevisionSummary {
  name: string;
  namespace: string;
  revision: number;
  status: ReleaseStatus;
  /** In RFC 3339. */
  updated?: string;
  /** Its name and version: `web-1.2.0`. */
  chart: string;
  appVersion: string;
  description: string;
  /** Why its record cannot be read. Only what its labels tell is then filled in. */
  damage?: string;
}

export function summaryFromLabels({ name, namespace, number, status }: Revision): RevisionSummary {
  return { name, namespace, revision: number, status, chart: '', appVersion: '', description: '' };
}

async function summaryOf(revision: Revision): Promise<RevisionSummary[]> {
  try {
    const record = await revision.record();
    const { info, chart } = record;
    const { name, version, appVersion = '' } = chart.metadata;
    return [
      {
        ...summaryFromLabels(revision),
        status: info.status,
        updated: info.last_deployed || undefined,
        chart: `${name}-${version}`,
        appVersion,
        description: documentRedactor(decryptedIn(record))(info.description ?? ''),
      },
    ];
  } catch (error) {
    if (isDavitError(error, 'release-record')) return [{ ...summaryFromLabels(revision), damage: error.message }];
    if (isDavitError(error, 'release-not-found')) return [];
    throw error;
  }
}

/**
 * A damaged record hides no other, and one that was deleted meanwhile is left out. This empties `queue`: a revision
 * holds on to its unpacked record, which can be megabytes.
 */
export async function takeSummaries(queue: Revision[]): Promise<RevisionSummary[]> {
  const summaries: RevisionSummary[][] = queue.map(() => []);
  const work = async (): Promise<void> => {
    for (let index = queue.length - 1; index >= 0; index = queue.length - 1)
      summaries[index] = await summaryOf(queue.pop() as Revision);
  };
  await Promise.all(Array.from({ length: RECORDS_AT_ONCE }, work));
  return summaries.flat();
}
