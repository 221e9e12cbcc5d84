import { dig } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { Cluster } from '../kube/types.ts';
import { failed, ready, reasonOf } from './conditions.ts';
import { LastReads } from './report.ts';
import type { Status } from './types.ts';

export const DELETED: Status = { state: 'failed', message: 'it was deleted while awaited' };

const JOB_FAILURES = ['BackoffLimitExceeded', 'DeadlineExceeded', 'PodFailurePolicy', 'FailedIndexes'];

/** A Job with a time to live may finish and be cleaned up between two looks. Only its events still tell how it went. */
export async function statusOfVanished(object: KubeObject, cluster: Cluster): Promise<Status> {
  if (dig(object, 'spec', 'ttlSecondsAfterFinished') === undefined) return DELETED;
  const events = await new LastReads(cluster).events(object);
  const failure = events.find(({ reason }) => JOB_FAILURES.includes(`${reason}`));
  if (failure) return failed(reasonOf(failure));
  // With no event to read, nothing speaks against the ordinary course.
  const completed = events.length === 0 || events.some(({ reason }) => reason === 'Completed');
  return completed ? ready('finished and cleaned up') : DELETED;
}
