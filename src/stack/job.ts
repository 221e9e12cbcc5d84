import type { DraftOptions, PreparedDraft } from '../actions/plan-draft.ts';
import type { Ground, Session } from '../actions/session.ts';
import { DavitError, isDavitError, messageOf, type Position } from '../base/errors.ts';
import type { Cluster } from '../kube/types.ts';
import type { Plan } from '../plan/plan.ts';
import type { Revision } from '../release/history.ts';
import { reachable } from './file/select.ts';
import type { SavedRemoval, StackMember, StackOverrides } from './types.ts';

interface Common {
  member: StackMember;
  cluster: Cluster;
  options: StackOverrides;
  /** It runs only once these have succeeded. */
  needs: Job[];
  /** It runs after these, however they end. */
  follows: Job[];
  /** The objects that it drops and does not delete: by key, why each stays. */
  spared?: Map<string, string>;
  /** Where the file lists it. */
  at?(): Position;
}

export interface DeployJob extends Common {
  action: 'deploy';
  /** Settles when its chart and values have been read. */
  inputs?: Promise<unknown>;
  prepare(session: Session, ground: Ground, upcoming: DraftOptions['upcoming']): Promise<PreparedDraft>;
  prepared?: PreparedDraft;
}

export interface RemovalJob extends Common {
  action: 'uninstall' | 'prune';
  /** Refuses a release that is not this file's to remove. */
  checkOwner?(latest: Revision | undefined): void;
  /** What a saved plan said of it. */
  saved?: SavedRemoval;
  /** Absent if it is not installed. */
  plan?: Plan;
}

/** What a run does about one release. */
export type Job = DeployJob | RemovalJob;

/** All that a run does. */
export interface Agenda {
  name: string | undefined;
  environment: string | undefined;
  jobs: Job[];
  dropped: StackMember[];
  warnings: string[];
}

export function isDeploy(job: Job): job is DeployJob {
  return job.action === 'deploy';
}

export function planOf(job: Job): Plan | undefined {
  return isDeploy(job) ? job.prepared?.plan : job.plan;
}

export function predecessorsOf({ needs, follows }: Job): Set<Job> {
  return new Set([...needs, ...follows]);
}

export function ancestorsOf(job: Job): Job[] {
  return [...reachable(predecessorsOf(job), predecessorsOf)];
}

export function optionsOf(
  { member, options }: Job,
  signal: AbortSignal | undefined,
): StackOverrides & { release: string; namespace: string; signal: AbortSignal | undefined } {
  return { ...options, release: member.name, namespace: member.namespace, signal };
}

/** The error, saying which release it is about. */
export function blame(error: unknown, { member, at }: Pick<Job, 'member' | 'at'>): unknown {
  if (!isDavitError(error) || error.code === 'aborted') return error;
  const { code, hint, details } = error;
  return new DavitError(code, `release ${member.id}: ${messageOf(error)}`, { at: error.at ?? at?.(), hint, details });
}
