import type { Resource } from '../resource/resource.ts';
import type { Operation } from './intent.ts';

export const STAGES = ['crds', 'pre', 'main', 'post'] as const;

export type Stage = (typeof STAGES)[number];

export function eventOf(stage: Stage, operation: Operation): string {
  return stage === 'pre' || stage === 'post' ? `${stage}-${operation}` : operation;
}

/** When in this operation the object is deployed: never, once, or both before and after the rest. */
export function stagesOf({ role, policy }: Resource, operation: Operation): Stage[] {
  const stages = (['pre', 'main', 'post'] as const).filter((stage) =>
    policy.deployOn.includes(eventOf(stage, operation)),
  );
  return role === 'crd' && stages.length > 0 ? ['crds'] : stages;
}
