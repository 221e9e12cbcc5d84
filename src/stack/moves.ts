import type { Prepared } from '../actions/session.ts';
import { describeRef, keyOf } from '../base/object.ts';
import { orderSteps } from '../plan/order.ts';
import type { Plan } from '../plan/plan.ts';
import { type Job, planOf } from './job.ts';

function withMovesKept(plan: Plan, spared: NonNullable<Job['spared']>): Plan {
  const moved = plan.changes
    .filter((change) => spared.has(keyOf(change)))
    .map(({ apiVersion, kind, namespace, name }) => ({ apiVersion, kind, namespace, name }))
    .map((ref) => ({ ...ref, reason: spared.get(keyOf(ref)) as string }));
  const labels = new Map(moved.map((ref) => [`delete ${describeRef(ref)}`, `keep ${describeRef(ref)}`]));
  return {
    ...plan,
    changes: plan.changes.filter((change) => !spared.has(keyOf(change))),
    kept: [...plan.kept, ...moved],
    steps: plan.steps.map((step) => {
      const label = labels.get(step.label);
      return label ? { ...step, label, gate: true } : step;
    }),
  };
}

/** The plan as it will be at the job's turn: what another release adopts is not deleted. */
export function expectedPlanOf(job: Job): Plan | undefined {
  const plan = planOf(job);
  return plan && job.spared ? withMovesKept(plan, job.spared) : plan;
}

/** Leaves in place what a release after this one is to adopt. */
export function sparingMoves<T extends Prepared>({ spared }: Job, prepared: T): T {
  if (!spared) return prepared;
  const { work, plan } = prepared;
  const removals = work.removals.filter(({ resource }) => !spared.has(resource.key));
  if (removals.length === work.removals.length) return prepared;
  const steps = orderSteps(work.intent, work.settings, work.tasks, removals);
  return { ...prepared, work: { ...work, removals, steps }, plan: withMovesKept(plan, spared) };
}
