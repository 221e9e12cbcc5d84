import { groupBy } from '../base/collections.ts';
import type { KubeObject } from '../base/object.ts';
import { selects } from '../resource/dependencies.ts';
import { exclusiveHoldings } from '../resource/holdings.ts';
import { podSpecOf } from '../resource/pod-spec.ts';
import { isCrd, isCustom, isKind, isWebhookConfiguration, type Resource } from '../resource/resource.ts';
import { restrictsAny } from '../resource/restrictions.ts';
import type { Removal } from './removals.ts';
import type { Step, StepGraph } from './step-graph.ts';
import { isWritten, type Task } from './task.ts';
import type { TaskSteps } from './task-steps.ts';

/** Custom resources go while their controller lives, and webhooks before their backend does. */
const TIERS: readonly [label: string, holds: (object: KubeObject) => boolean][] = [
  ['custom resources are gone', isCustom],
  ['webhooks are gone', (object) => isWebhookConfiguration(object) || isKind(object, 'APIService')],
  ['workloads are gone', (object) => podSpecOf(object) !== undefined],
  ['the other objects are gone', () => true],
];

/** Adds the deletions that cannot wait for the rollout, as they stand in its way. Gives the others. */
export function orderEarlyRemovals(
  graph: TaskSteps,
  removals: readonly Removal[],
  tasks: readonly Task[],
  start: Step | undefined,
): Removal[] {
  const indexBy = (keysOf: (task: Task) => readonly string[]): Map<string, { step: Step | undefined }[]> =>
    groupBy(
      tasks.flatMap((task) => keysOf(task).map((key) => ({ key, step: graph.writeOf(task) }))),
      ({ key }) => key,
    );
  const blocked = indexBy((task) => (isWritten(task) ? task.needs : []));
  // A run that broke off may have written the successor, which is then only awaited.
  const holders = indexBy((task) =>
    isWritten(task) || task.decision.track ? exclusiveHoldings(task.resource.object) : [],
  );
  return removals.filter((removal) => {
    const waiting = blocked.get(removal.resource.key) ?? [];
    const successors = exclusiveHoldings(removal.resource.object).flatMap((holding) => holders.get(holding) ?? []);
    if (waiting.length + successors.length === 0) return true;
    const deletion = graph.add({ type: 'delete', removal, patience: waiting.length > 0 ? 'full' : 'none' }, [start]);
    for (const { step } of waiting) if (step) graph.require(step, deletion, 'it takes its place');
    for (const { step } of successors) graph.prefer(deletion, step, 'it hands over what both ask for');
    return false;
  });
}

/**
 * Adds the deletions of the quotas, policies and autoscalers that could hold up the rollout, and gives the others.
 * They follow the first workloads, and whatever may be their successor.
 */
export function orderLiftedRestrictions(
  graph: TaskSteps,
  removals: readonly Removal[],
  tasks: readonly Task[],
  start: Step | undefined,
): Removal[] {
  const workloadsIn = (all: readonly { resource: Resource }[]): Resource[] =>
    all.map(({ resource }) => resource).filter(({ object }) => podSpecOf(object));
  const [workloads, dropped] = [workloadsIn(tasks), workloadsIn(removals)];
  const isLifted = ({ resource }: Removal): boolean =>
    resource.policy.deleteAfter.length === 0 &&
    restrictsAny(resource, workloads) &&
    // It protects those for as long as they run.
    !(isKind(resource.ref, 'NetworkPolicy') && restrictsAny(resource, dropped));
  const lifted = new Set(removals.filter(isLifted));
  const weight = workloads.reduce((least, { policy }) => Math.min(least, policy.weight), Number.POSITIVE_INFINITY);
  const isFirst = ({ ref, policy }: Resource): boolean =>
    policy.weight <= weight && policy.deployAfter.length === 0 && !isCustom(ref);
  for (const [kind, ofKind] of groupBy(lifted, ({ resource }) => resource.ref.kind)) {
    const written = graph.add({ type: 'gate', label: `what may replace a ${kind} is written` }, [start]);
    for (const { task, step } of graph.plannedWrites(tasks)) {
      // Such as a CiliumNetworkPolicy for a NetworkPolicy.
      if (isFirst(task.resource) || task.resource.ref.kind.endsWith(kind)) graph.require(written, step, '');
    }
    for (const removal of ofKind) graph.add({ type: 'delete', removal, patience: 'none' }, [written]);
  }
  return removals.filter((removal) => !lifted.has(removal));
}

/**
 * Adds the deletions, tier by tier, and gives the step after which all are done. With `patience` short of `full`, an
 * object is still awaited where something that it needs is deleted after it.
 */
export function orderRemovals(
  graph: StepGraph,
  removals: readonly Removal[],
  start: Step | undefined,
  patience: 'none' | 'brief' | 'full',
): Step | undefined {
  const losesController = removals.some(({ resource }) => podSpecOf(resource.object) || isCrd(resource.ref));
  const dependencies = removals.flatMap(({ resource }) => resource.policy.deleteAfter);
  const steps = new Map<Removal, Step>();
  for (const removal of removals) {
    const { ref } = removal.resource;
    const isAwaited =
      (isCustom(ref) && losesController) || dependencies.some((dependency) => selects(dependency, removal.resource));
    steps.set(removal, graph.add({ type: 'delete', removal, patience: isAwaited ? 'full' : patience }, [start]));
  }

  for (const [{ resource }, step] of steps) {
    for (const dependency of resource.policy.deleteAfter) {
      for (const [other, otherStep] of steps) {
        if (selects(dependency, other.resource)) graph.require(step, otherStep, `delete-dependency-${dependency.id}`);
      }
    }
  }

  const tiers = groupBy(steps, ([{ resource }]) => TIERS.findIndex(([, holds]) => holds(resource.object)));
  let previous: Step | undefined;
  const filled = [...tiers].sort(([a], [b]) => a - b);
  for (const [tier, members] of filled) {
    for (const [, step] of members) graph.prefer(step, previous, TIERS[tier - 1]?.[0] ?? '');
    if (tier === filled.at(-1)?.[0]) break;
    const gate = graph.add({ type: 'gate', label: TIERS[tier]?.[0] ?? '' }, [previous]);
    for (const [, step] of members) graph.prefer(gate, step, '');
    previous = gate;
  }
  return graph.gate('deletions are done', [...steps.values()]) ?? start;
}
