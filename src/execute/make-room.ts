import { messageOf } from '../base/errors.ts';
import { describeRef } from '../base/object.ts';
import type { Removal } from '../plan/removals.ts';
import type { Task } from '../plan/task.ts';
import { isWorkload } from '../readiness/status.ts';
import type { Crowd } from '../readiness/types.ts';
import { isCustom } from '../resource/resource.ts';
import { removeObject } from './delete-object.ts';
import type { Run } from './run.ts';

/** The dropped workloads that can go out of turn. */
function dispensable(removals: readonly Removal[]): Removal[] {
  // One of them may be the operator that has to finalize it.
  if (removals.some(({ live }) => isCustom(live) && live.metadata.finalizers?.length)) return [];
  return removals.filter(
    ({ resource, dataLoss }) =>
      isWorkload(resource.ref) && dataLoss === undefined && resource.policy.deleteAfter.length === 0,
  );
}

/** Dropped workloads wait for the rollout, so one that needs their room would wait for ever. They go now instead. */
export function makeRoom(run: Run, { resource: { ref }, stage }: Task, crowd: Crowd): void {
  // Pre hooks count on the old release.
  if (stage === 'pre') return;
  const warn = (message: string): void => run.emit({ type: 'warning', message });
  for (const removal of dispensable(run.work.removals)) {
    const dropped = removal.resource.ref;
    if (run.progress.removing.has(removal) || (crowd === 'namespace' && dropped.namespace !== ref.namespace)) continue;
    warn(`${describeRef(ref)} lacks room, so the dropped ${describeRef(dropped)} is deleted before it is ready`);
    removeObject(run, removal, 'none').catch((error) => {
      if (!run.stopping.aborted) warn(`could not delete ${describeRef(dropped)}: ${messageOf(error)}`);
    });
  }
}
