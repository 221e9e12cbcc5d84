import type { Policy } from '../resource/policy.ts';
import type { Role } from '../resource/resource.ts';

export type Observation =
  | { state: 'absent'; because?: string }
  | { state: 'terminating' | 'same' | 'failed' | 'differs' }
  | { state: 'immutable'; fields: readonly string[] }
  | { state: 'unknown'; because: string };

/** What decides an object's fate, besides its state. */
export interface Subject {
  role: Role;
  policy: Pick<Policy, 'deleteOn' | 'forbids' | 'tracking'>;
  /** `run` is a Job or Pod. `definition` is a CRD, which no delete policy applies to. */
  nature: 'run' | 'definition' | 'other';
  /** The live copy has a resource policy that keeps it. */
  keptLive: boolean;
  /** It is a versioned Job whose content has run already. */
  hasRun: boolean;
}

export interface Circumstances {
  recreateImmutable: boolean;
  lastFailed: boolean;
}

export type Action = 'create' | 'update' | 'recreate' | 'apply';

export interface Decision {
  action: Action | 'skip' | 'refuse';
  reason: string;
  /** Whether the deploy waits until it is ready. */
  track: boolean;
  deleteOnSuccess: boolean;
  deleteOnFailure: boolean;
}

export type Recreation = 'always' | 'if-immutable' | 'never' | 'forbidden';

function isKept({ policy, keptLive }: Subject): boolean {
  return keptLive || policy.forbids.includes('delete');
}

export function recreationOf(subject: Subject, { recreateImmutable }: Circumstances): Recreation {
  const { role, policy, nature } = subject;
  if (policy.forbids.includes('recreate') || role === 'injection') return 'forbidden';
  // Recreating deletes. What is kept of a Job is its log, and its next run may replace that.
  if (isKept(subject) && nature !== 'run') {
    return role === 'hook' && policy.deleteOn.includes('before-creation') ? 'if-immutable' : 'never';
  }
  if (nature === 'definition') return recreateImmutable ? 'if-immutable' : 'never';
  // A hook that was left behind would not run again if it were only applied.
  if (policy.deleteOn.includes('before-creation') || (role === 'hook' && nature === 'run')) return 'always';
  // One that goes once it has succeeded is there only as a run broke off, and must not hold up the next.
  const isLeftOver = role === 'hook' && policy.deleteOn.includes('succeeded');
  const mayGo = recreateImmutable || isLeftOver || policy.deleteOn.includes('before-creation-if-immutable');
  return mayGo ? 'if-immutable' : 'never';
}

function chooseAction(seen: Observation, subject: Subject, circumstances: Circumstances): [Decision['action'], string] {
  const { forbids } = subject.policy;
  if (seen.state === 'absent' || seen.state === 'terminating') {
    if (forbids.includes('create')) return ['skip', 'its policy forbids creating it'];
    if (subject.hasRun) return ['skip', 'this version has run'];
    if (seen.state === 'absent') return ['create', seen.because ?? 'not in the cluster'];
    return ['recreate', 'it is being deleted, and is created again once it is gone'];
  }

  const recreation = recreationOf(subject, circumstances);
  if (recreation === 'always') return ['recreate', 'recreated on every deploy'];
  if (seen.state === 'failed' && recreation === 'if-immutable') return ['recreate', 'its last run failed'];
  if (seen.state === 'immutable') {
    const reason = `${seen.fields.join(', ')} cannot change in place`;
    if (recreation === 'if-immutable') return ['recreate', reason];
    return recreation === 'forbidden' && subject.role !== 'injection'
      ? ['skip', `${reason}, and its policy forbids recreating it`]
      : ['refuse', reason];
  }
  if (seen.state === 'same' || seen.state === 'failed') return ['skip', 'up to date'];
  if (forbids.includes('update')) return ['skip', 'its policy forbids updating it'];
  // Applying twice is harmless; skipping a change that could not be seen is not.
  return seen.state === 'unknown' ? ['apply', seen.because] : ['update', 'differs from the chart'];
}

/** What must happen to one object, and why. */
export function decide(seen: Observation, subject: Subject, circumstances: Circumstances): Decision {
  const [action, reason] = chooseAction(seen, subject, circumstances);
  const { role, policy, nature } = subject;
  const isWritten = action !== 'skip' && action !== 'refuse';
  const exists = isWritten || (seen.state !== 'absent' && seen.state !== 'terminating');
  const mayDelete = exists && !isKept(subject) && nature !== 'definition' && role !== 'injection';
  return {
    action,
    reason,
    track: exists && (isWritten || circumstances.lastFailed) && !policy.tracking.nonBlocking,
    deleteOnSuccess: mayDelete && policy.deleteOn.includes('succeeded'),
    deleteOnFailure: mayDelete && policy.deleteOn.includes('failed'),
  };
}
