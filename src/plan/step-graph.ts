import { DavitError } from '../base/errors.ts';
import { findCycle, sortGraph } from '../base/graph.ts';
import { describeRef } from '../base/object.ts';
import type { Removal } from './removals.ts';
import type { Task } from './task.ts';

export type StepBody =
  /** `ifTouched` writes an up-to-date object only if a hook has changed it. `adopt` only takes over its fields. */
  | { type: 'write'; task: Task; mode: 'planned' | 'ifTouched' | 'adopt' }
  | { type: 'wait'; task: Task }
  | { type: 'await-external'; dependency: { type: string; name: string; namespace: string } }
  | { type: 'clean-up'; task: Task }
  /** `patience` is how long it waits for the object to be gone: not at all, briefly, or until the timeout. */
  | { type: 'delete'; removal: Removal; patience: 'none' | 'brief' | 'full' }
  | { type: 'observe-again'; tasks: Task[] }
  | { type: 'gate'; label: string };

/** `after` holds the steps that must be done first, each with the reason. */
export type Step = StepBody & { after: Map<Step, string> };

export function describeStep(step: StepBody): string {
  switch (step.type) {
    case 'write':
      return `${step.mode === 'planned' ? step.task.decision.action : 'check'} ${describeRef(step.task.resource.ref)}`;
    case 'wait':
      return `wait for ${describeRef(step.task.resource.ref)}`;
    case 'await-external':
      return `wait for ${step.dependency.type} ${step.dependency.name}`;
    case 'clean-up':
      return `clean up ${describeRef(step.task.resource.ref)}`;
    case 'delete':
      return `delete ${describeRef(step.removal.resource.ref)}`;
    case 'observe-again':
      return 'look for changes made by hooks';
    case 'gate':
      return step.label;
  }
}

export function prerequisitesOf(step: Step): Iterable<Step> {
  return step.after.keys();
}

function reaches(from: Step, target: Step): boolean {
  const seen = new Set([from]);
  for (const step of seen) for (const earlier of step.after.keys()) seen.add(earlier);
  return seen.has(target);
}

/** Steps, with the edges that must hold and those that hold where they can. */
export class StepGraph {
  readonly #steps: Step[] = [];
  readonly #soft: [later: Step, earlier: Step, reason: string][] = [];

  add(body: StepBody, after: Iterable<Step | undefined> = [], reason = ''): Step {
    const step: Step = { ...body, after: new Map() };
    this.#steps.push(step);
    for (const earlier of after) this.require(step, earlier, reason);
    return step;
  }

  /** A step that is done when all of those are. One step is its own gate. */
  gate(label: string, after: readonly Step[]): Step | undefined {
    return after.length <= 1 ? after[0] : this.add({ type: 'gate', label }, after);
  }

  require(later: Step, earlier: Step | undefined, reason: string): void {
    if (earlier && earlier !== later) later.after.set(earlier, reason);
  }

  /** An edge that is dropped if it would close a cycle. Of two that exclude each other, the first stands. */
  prefer(later: Step, earlier: Step | undefined, reason: string): void {
    if (earlier && earlier !== later && !later.after.has(earlier)) this.#soft.push([later, earlier, reason]);
  }

  /** The steps in an order in which they can run. */
  finish(): Step[] {
    const cycle = findCycle(this.#steps, prerequisitesOf);
    if (cycle) {
      const lines = cycle.map((step, index) => {
        const next = cycle[(index + 1) % cycle.length] as Step;
        const reason = step.after.get(next);
        return `${describeStep(step)} comes after ${describeStep(next)}${reason ? ` (${reason})` : ''}`;
      });
      throw new DavitError('manifest', "the objects' dependencies form a cycle", {
        details: lines,
        hint: 'remove one of these dependencies',
      });
    }
    const soft = this.#soft.filter(([later, earlier]) => !later.after.has(earlier));
    for (const [later, earlier, reason] of soft) later.after.set(earlier, reason);
    const sorted = new Set(sortGraph(this.#steps, prerequisitesOf));
    // Cycles are rare, so only the edges among the steps that they hold up are tried one by one.
    const doubtful = soft.filter(([later, earlier]) => !sorted.has(later) && !sorted.has(earlier));
    for (const [later, earlier] of doubtful) later.after.delete(earlier);
    for (const [later, earlier, reason] of doubtful) if (!reaches(earlier, later)) later.after.set(earlier, reason);
    return doubtful.length === 0 ? [...sorted] : sortGraph(this.#steps, prerequisitesOf);
  }
}
