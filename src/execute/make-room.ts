import { memoize } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { digString } from '../base/json.ts';
import { describeRef, type KubeObject } from '../base/object.ts';
import type { Removal } from '../plan/removals.ts';
import type { Task } from '../plan/task.ts';
import { isWorkload } from '../readiness/status.ts';
import { type Excess, excessesIn, podUsageOf } from '../resource/quota-usage.ts';
import { isCustom, runsOnce } from '../resource/resource.ts';
import { isFinished, isPodOf } from '../resource/workload-pods.ts';
import { removeObject } from './delete-object.ts';
import type { Run } from './run.ts';

interface Occupant {
  removal: Removal;
  pods: KubeObject[];
}

/** The dropped workloads that can go out of turn. A Job would lose its work, or do it again after a rollback. */
function dispensable({ work: { removals }, progress }: Run): Removal[] {
  // One of them may be the operator that has to finalize it.
  if (removals.some(({ live }) => isCustom(live) && live.metadata.finalizers?.length)) return [];
  return removals
    .filter((removal) => !progress.removing.has(removal) && removal.dataLoss === undefined)
    .filter(({ resource: { ref, policy } }) => isWorkload(ref) && !runsOnce(ref) && policy.deleteAfter.length === 0);
}

async function withPods({ cluster, stopping }: Run, removals: readonly Removal[]): Promise<Occupant[]> {
  const podsIn = memoize((namespace: string | undefined) =>
    cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace }, { signal: stopping }),
  );
  return Promise.all(
    removals.map(async (removal) => {
      const { ref, object } = removal.resource;
      return { removal, pods: (await podsIn(ref.namespace)).filter((pod) => isPodOf(pod, object) && !isFinished(pod)) };
    }),
  );
}

/** Those that take some of what the quota lacks, provided that together they take enough. */
function coveringShortfall(occupants: readonly Occupant[], excesses: readonly Excess[]): Occupant[] {
  const usage = ({ pods }: Occupant, name: string): number => pods.reduce((sum, pod) => sum + podUsageOf(pod, name), 0);
  const isCovered = ({ name, shortfall }: Excess): boolean =>
    occupants.reduce((sum, occupant) => sum + usage(occupant, name), 0) >= shortfall;
  if (!excesses.every(isCovered)) return [];
  return occupants.filter((occupant) => excesses.some(({ name }) => usage(occupant, name) > 0));
}

async function findObstacles(run: Run, namespace: string | undefined, cause: string): Promise<Occupant[]> {
  const excesses = excessesIn(cause);
  const candidates = dispensable(run);
  if (excesses.length === 0)
    return (await withPods(run, candidates)).filter(({ pods }) =>
      pods.some((pod) => digString(pod, 'spec', 'nodeName')),
    );
  const neighbours = candidates.filter(({ resource }) => resource.ref.namespace === namespace);
  return coveringShortfall(await withPods(run, neighbours), excesses);
}

/**
 * Dropped workloads wait for the rollout, so one that needs their room would wait for ever. They go now instead, if
 * that can help. `cause` is what the quota or the scheduler said.
 */
export async function makeRoom(run: Run, { resource: { ref }, stage }: Task, cause: string): Promise<void> {
  // Pre hooks count on the old release.
  if (stage === 'pre') return;
  const warn = (message: string): void => run.emit({ type: 'warning', message });
  const remove = async ({ removal }: Occupant): Promise<void> => {
    if (run.progress.removing.has(removal)) return;
    warn(`${describeRef(ref)} lacks room, so the dropped ${describeRef(removal.resource.ref)} is deleted now`);
    await removeObject(run, removal, 'none');
  };
  try {
    await Promise.all((await findObstacles(run, ref.namespace, cause)).map(remove));
  } catch (error) {
    if (!run.stopping.aborted) warn(`could not make room for ${describeRef(ref)}: ${messageOf(error)}`);
  }
}
