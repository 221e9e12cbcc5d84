import type { Decision } from './decide.ts';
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
