import { isWorkload } from '../readiness/status.ts';
import { withoutDuplicateKeys } from '../resource/duplicate-keys.ts';
import { isClientSideEntry } from '../resource/managed-fields.ts';
import { isCrd, runsOnce } from '../resource/resource.ts';
import type { PlanSettings } from './intent.ts';
import type { Step } from './step-graph.ts';
import { isWaitedFor, isWritten, type Task } from './task.ts';
import type { TaskSteps } from './task-steps.ts';

export interface StageRules {
  label: string;
  /** Where an external dependency is, unless it says. Default: with the object that has it. */
  namespace: string | undefined;
  /** Which of the waits that nothing depends on are made. */
  wait: PlanSettings['wait'];
  /** Whether to wait for a workload although it does not change. */
  awaitsUnchanged?: (task: Task) => boolean;
  /** Hooks have run that could have changed any object. */
  mayBeTouched?: boolean;
}

export interface OrderedStage {
  /** The step after which the stage is over. */
  end: Step | undefined;
  /** The groups of tasks that nothing in this stage has put in order. */
  batches: Task[][];
}

/** Helm 4 would conflict with the fields that Helm 3 holds, once the record says that the release is applied. */
function needsAdoption({ live, resource, seen, spec }: Task): boolean {
  if (seen.state !== 'same' || resource.role === 'injection' || spec.method === 'direct') return false;
  return live?.metadata.managedFields?.some(isClientSideEntry) === true && withoutDuplicateKeys(live).object === live;
}

function runsAlone({ resource }: Task): boolean {
  return resource.role === 'hook' && runsOnce(resource.ref);
}

/** The tasks that may run together. Helm runs hooks one by one, by name, but only a Job or Pod can tell. */
function batchesOf(tasks: readonly Task[]): Task[][] {
  const hookName = ({ resource }: Task): string => (resource.role === 'hook' ? resource.ref.name : '');
  const weight = ({ resource }: Task): number => resource.policy.weight;
  const sorted = tasks.toSorted(
    (a, b) => weight(a) - weight(b) || Number(hookName(a) > hookName(b)) - Number(hookName(a) < hookName(b)),
  );
  const batches: Task[][] = [];
  sorted.forEach((task, index) => {
    const previous = sorted[index - 1];
    if (!previous || weight(previous) !== weight(task) || runsAlone(previous) || runsAlone(task)) batches.push([]);
    batches.at(-1)?.push(task);
  });
  return batches;
}

function isAwaited(task: Task, rules: StageRules): boolean {
  const { decision, seen } = task;
  const { ref, role } = task.resource;
  const isTracked =
    decision.track ||
    (seen.state === 'same' && isWorkload(ref) && !runsOnce(ref) && rules.awaitsUnchanged?.(task) === true);
  return (
    isTracked &&
    (isWaitedFor(task.resource, rules) ||
      isCrd(ref) ||
      role === 'hook' ||
      decision.deleteOnSuccess ||
      decision.deleteOnFailure)
  );
}

/** Adds a task's steps, and gives the last of them. */
function place(graph: TaskSteps, task: Task, start: Step | undefined, reason: string, rules: StageRules): Step[] {
  const { ref, policy } = task.resource;
  if (isWritten(task)) {
    const write = graph.addWrite(task, 'planned', start, reason);
    for (const { type, name, namespace = rules.namespace ?? ref.namespace ?? '' } of policy.externalDependencies) {
      const external = graph.add({ type: 'await-external', dependency: { type, name, namespace } }, [start]);
      graph.require(write, external, 'external-dependency');
    }
  } else if (needsAdoption(task)) {
    graph.addWrite(task, 'adopt', start, reason);
  } else if (rules.mayBeTouched && task.seen.state === 'same') {
    graph.addWrite(task, 'ifTouched', start, reason);
  }
  const last = isAwaited(task, rules) ? graph.readyOf(task, start) : graph.writeOf(task);
  return last ? [last] : [];
}

/** Adds a stage's steps after `start`: weight by weight, but for the tasks that name what they depend on. */
export function orderStage(
  graph: TaskSteps,
  tasks: readonly Task[],
  start: Step | undefined,
  rules: StageRules,
): OrderedStage {
  const dependents = tasks.filter(({ resource }) => resource.policy.deployAfter.length > 0);
  const batches = batchesOf(tasks.filter(({ resource }) => resource.policy.deployAfter.length === 0));
  let end = start;
  for (const batch of batches) {
    const batchRules = batch === batches.at(-1) ? rules : { ...rules, wait: true };
    const ends = batch.flatMap((task) => place(graph, task, end, end === start ? '' : 'weight', batchRules));
    end = graph.gate(`${rules.label}: weight ${batch[0]?.resource.policy.weight} is done`, ends) ?? end;
  }
  const others = dependents.flatMap((task) => place(graph, task, start, '', rules));
  const done = graph.gate(`${rules.label} is done`, end ? [end, ...others] : others);

  const cleanUps = tasks
    .filter(({ decision }) => decision.deleteOnSuccess)
    .map((task) => graph.add({ type: 'clean-up', task }, [done]));
  return {
    end: graph.gate(`${rules.label} is cleaned up`, cleanUps) ?? done,
    batches: [...batches.slice(0, -1), [...(batches.at(-1) ?? []), ...dependents]],
  };
}
