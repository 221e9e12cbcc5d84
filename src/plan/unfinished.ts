import type { Unfinished } from '../release/record.ts';
import type { Resource } from '../resource/resource.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { eventOf, STAGES, stagesOf } from './stages.ts';

/** What the filters keep this run from doing, where comparing with the cluster might not show it to the next. */
export function unfinishedBy(
  { operation, wanted, deployed, lastFailed }: Intent,
  { selects, hooks }: PlanSettings,
): Unfinished | undefined {
  const passedOver = wanted.filter(
    (resource) => resource.role !== 'crd' && !selects(resource) && stagesOf(resource, operation).length > 0,
  );
  const isOwed = ({ role, key }: Resource): boolean => (role === 'hook' ? hooks : !deployed.has(key));
  const owed: Unfinished['owed'] = {};
  for (const resource of passedOver.filter(isOwed))
    owed[resource.key] = [...new Set([...(owed[resource.key] ?? []), ...stagesOf(resource, operation)])];
  const afterFailure = lastFailed && passedOver.length > 0;
  return afterFailure || Object.keys(owed).length > 0 ? { owed, afterFailure } : undefined;
}

/** The objects and hooks, with what the last run owes them due in this upgrade, even if it was for an install. */
export function withOwedStages(wanted: readonly Resource[], { owed }: Unfinished): Resource[] {
  return wanted.map((resource) => {
    const { key, policy } = resource;
    const due = STAGES.filter(
      (stage) => owed[key]?.includes(stage) && policy.deployOn.includes(eventOf(stage, 'install')),
    );
    if (due.length === 0) return resource;
    const deployOn = [...policy.deployOn, ...due.map((stage) => eventOf(stage, 'upgrade'))];
    return { ...resource, policy: { ...policy, deployOn } };
  });
}

/** The intent of an upgrade that takes up what a filtered run left. */
export function finishing(intent: Intent, { selects }: PlanSettings, { owed, afterFailure }: Unfinished): Intent {
  const { wanted, deployed, reasons } = intent;
  const isFull = wanted.every((resource) => resource.role === 'crd' || selects(resource));
  const isDue = isFull || wanted.some((resource) => owed[resource.key] && selects(resource));
  // A record names a version that may exist. Only one that a run has seen through counts as run.
  const neverRun = new Set(wanted.filter(({ key, policy }) => policy.versioned && owed[key]).map(({ key }) => key));
  return {
    ...intent,
    lastFailed: intent.lastFailed || afterFailure,
    deployed: new Set([...deployed].filter((key) => !neverRun.has(key))),
    reasons: isDue && reasons.length === 0 ? ['a filtered deploy left work undone'] : reasons,
  };
}
