import { once } from '../base/collections.ts';
import { describeRef, type KubeObject } from '../base/object.ts';
import { contentOf, describePath, diffFields, type FieldChange, toPatch } from '../resource/field-diff.ts';
import { maskSides, type Sides } from '../resource/mask.ts';
import type { Resource } from '../resource/resource.ts';
import type { Action } from './decide.ts';
import { driftOf, handEditsOf } from './drift.ts';
import type { Work } from './make-plan.ts';
import type { Change, Plan, PlannedHook, PlannedStep } from './plan.ts';
import { eventOf } from './stages.ts';
import { describeStep, type Step } from './step-graph.ts';
import { isWritten, type Task } from './task.ts';

export interface Presentation extends Pick<Plan, 'release' | 'chart' | 'cluster'> {
  warnings: readonly string[];
  showSecrets?: boolean;
}

type Mask = (sides: Sides) => Sides;

/** The diffs are worked out when they are read: a deploy that shows none should not pay for them. */
function changeOf(
  { ref, document }: Resource,
  summary: Pick<Change, 'action' | 'reason' | 'dataLoss'>,
  states: Sides,
  mask: Mask,
  task?: Task,
): Change {
  const content = (object: KubeObject | undefined): KubeObject | undefined => object && contentOf(object);
  const sides = once(() => mask({ before: content(states.before), after: content(states.after) }));
  const fields = once((): FieldChange[] | undefined => {
    const { before, after } = sides();
    return before && after && diffFields(before, after);
  });
  return {
    action: summary.action,
    ...ref,
    reason: summary.reason,
    source: document.source,
    dataLoss: summary.dataLoss,
    get before(): Change['before'] {
      return sides().before;
    },
    get after(): Change['after'] {
      return sides().after;
    },
    get patch(): Change['patch'] {
      const changes = states.before && states.after && fields();
      return changes && toPatch(changes);
    },
    get drift(): Change['drift'] {
      if (!task || !states.before) return [];
      return driftOf(task, fields() ?? [], sides().before as KubeObject);
    },
  };
}

function taskChange(task: Task, mask: Mask, redact: Work['redact']): Change {
  const { resource, decision, live, planned, dataLoss, spec } = task;
  const summary = { action: decision.action as Action, reason: redact(decision.reason), dataLoss };
  const [earlier] = spec.earlier;
  // Where no dry run has given the object its defaults, beside the live one it would seem to drop them all.
  const comparesManifests = resource.role === 'hook' || (live && !planned.metadata.uid);
  if (earlier && comparesManifests)
    return changeOf(resource, summary, { before: earlier, after: resource.object }, mask);
  return changeOf(resource, summary, { before: live, after: planned }, mask, task);
}

function stepsOf(steps: readonly Step[]): PlannedStep[] {
  const ids = new Map(steps.map((step, index) => [step, index + 1]));
  return steps.map((step) => ({
    id: ids.get(step) ?? 0,
    label: describeStep(step),
    gate: step.type === 'gate',
    after: [...step.after].map(([earlier, reason]) => ({ id: ids.get(earlier) ?? 0, reason })),
  }));
}

export function describePlan(work: Work, { warnings, showSecrets, ...heading }: Presentation): Plan {
  const { intent, tasks, removals, redact } = work;
  const mask: Mask = showSecrets ? (sides) => sides : (sides) => maskSides(sides, redact);
  const isHook = ({ resource }: Task): boolean => resource.role === 'hook';
  const [written, idle] = [tasks.filter(isWritten), tasks.filter((task) => !isWritten(task) && !isHook(task))];
  const isUpToDate = ({ seen, subject }: Task): boolean =>
    seen.state === 'same' || seen.state === 'failed' || subject.hasRun;
  const usualReason = intent.operation === 'uninstall' ? 'the release is uninstalled' : 'no longer in the release';
  const unreachable = work.carried.filter((resource) => work.settings.selects(resource));

  return {
    formatVersion: 1,
    operation: intent.operation,
    ...heading,
    hasChanges: work.hasChanges,
    reasons: [...intent.reasons],
    changes: [
      ...written.filter((task) => !isHook(task)).map((task) => taskChange(task, mask, redact)),
      ...removals.map(({ resource, reason = usualReason, dataLoss }) =>
        changeOf(resource, { action: 'delete', reason, dataLoss }, { before: resource.object, after: undefined }, mask),
      ),
    ],
    hooks: written
      .filter(isHook)
      .map(
        (task): PlannedHook =>
          Object.assign(taskChange(task, mask, redact), { event: eventOf(task.stage, intent.operation) }),
      ),
    unchanged: idle.filter(isUpToDate).length,
    kept: work.leftovers.map(({ resource, reason }) => ({ ...resource.ref, reason })),
    skipped: idle
      .filter((task) => !isUpToDate(task))
      .map(({ resource, decision }) => ({ ...resource.ref, reason: decision.reason })),
    handEdits: tasks.flatMap(handEditsOf),
    warnings: [
      ...warnings.map(redact),
      ...tasks.flatMap(({ resource, spec }) =>
        spec.omits.map(
          (path) =>
            `${describeRef(resource.ref)}: the cluster does not know ${describePath(path, resource.object)}, so it is left out`,
        ),
      ),
      ...unreachable.map(({ ref }) => `${describeRef(ref)} is not deleted yet; a later deploy will delete it`),
    ],
    get steps(): PlannedStep[] {
      return stepsOf(work.steps);
    },
  };
}
