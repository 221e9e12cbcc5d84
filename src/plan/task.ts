import { digString } from '../base/json.ts';
import { isWorkload } from '../readiness/status.ts';
import { isCrd, isCustom, isKind, type Resource, runsOnce } from '../resource/resource.ts';
import type { Decision } from './decide.ts';
import type { PlanSettings } from './intent.ts';
import type { Observed } from './observe.ts';
import type { Stage } from './stages.ts';

/** One object at one stage of a plan: what was seen, and what was decided. */
export interface Task extends Observed {
  stage: Stage;
  decision: Decision;
  /** The keys of the objects that must be written or deleted first, as its dry run showed. */
  needs: readonly string[];
  /** What writing it would destroy. */
  dataLoss?: string;
}

export function isWritten({ decision }: Task): boolean {
  return decision.action !== 'skip' && decision.action !== 'refuse';
}

/** Whether the run waits for it to be ready even if no other step needs that. */
export function isWaitedFor({ ref, policy }: Resource, { wait }: Pick<PlanSettings, 'wait'>): boolean {
  if (wait !== 'legacy') return wait;
  return !isCustom(ref) || Boolean(policy.tracking.readyWhen || policy.tracking.failedWhen);
}

/** Whether there is more to its readiness than existing. */
export function hasReadiness({ resource: { object, policy, role } }: Task): boolean {
  if (policy.tracking.readyWhen || policy.tracking.failedWhen || isCrd(object) || runsOnce(object)) return true;
  const isLoadBalancer = isKind(object, 'Service') && digString(object, 'spec', 'type') === 'LoadBalancer';
  return (
    role !== 'hook' &&
    (isWorkload(object) || isCustom(object) || isLoadBalancer || isKind(object, 'PersistentVolumeClaim'))
  );
}
