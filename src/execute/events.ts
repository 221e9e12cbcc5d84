import type { ObjectRef } from '../base/object.ts';
import type { Plan } from '../plan/plan.ts';
import type { ReadinessEvent } from '../readiness/types.ts';

export type StepAction = 'create' | 'update' | 'recreate' | 'apply' | 'delete' | 'wait';

/** What happens during a run: JSON-safe facts, free of colour and of Secret values. */
export type RunEvent =
  | { type: 'planned'; plan: Plan }
  | { type: 'step-started'; action: StepAction; ref: ObjectRef; hook?: string }
  | {
      type: 'step-finished';
      action: StepAction;
      ref: ObjectRef;
      hook?: string;
      outcome: 'done' | 'failed' | 'cancelled';
      ms: number;
    }
  | ReadinessEvent
  /** The run is held up by something other than a step, such as another deploy. */
  | { type: 'waiting'; message: string }
  | { type: 'rolling-back'; message: string }
  | { type: 'warning'; message: string };

export type Emit = (event: RunEvent) => void;
