import {
  type Change,
  type ChangeAction,
  type Drift,
  describeRef,
  type Json,
  type Plan,
  type PlannedHook,
  stringifyJson,
} from '../../index.ts';

const ACTIONS: readonly ChangeAction[] = ['create', 'update', 'recreate', 'apply', 'delete'];
const LONGEST_VALUE = 200;

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `Upgrade web in shop to revision 3 (chart web 1.2.0)`. */
export function headline({ operation, release, chart, hasChanges }: Plan): string {
  if (!release) return 'Apply objects';
  const name = `${release.name} in ${release.namespace}`;
  const source = chart ? ` (chart ${chart.name} ${chart.version})` : '';
  if (!hasChanges) return `Release ${name} at revision ${release.revision}${source}`;
  if (operation === 'uninstall' || operation === 'test')
    return `${operation === 'test' ? 'Test' : 'Uninstall'} ${name}${source}`;
  const verb = { install: 'Install', upgrade: 'Upgrade', rollback: 'Roll back' }[operation];
  return `${verb} ${name} as revision ${release.revision}${source}`;
}

export function countsOf({ changes }: Plan): [ChangeAction, number][] {
  const counts = ACTIONS.map((action): [ChangeAction, number] => [
    action,
    changes.filter((change) => change.action === action).length,
  ]);
  return counts.filter(([, count]) => count > 0);
}

/** `2 to create, 1 to update, 5 unchanged; 1 hook to run`. */
export function summary(plan: Plan): string {
  if (!plan.hasChanges) return `No changes: ${plural(plan.unchanged + plan.skipped.length, 'object')} up to date`;
  const counts = countsOf(plan).map(([action, count]) => `${count} to ${action}`);
  const objects = counts.length > 0 ? counts.join(', ') : `no object changes (${plan.reasons.join('; ')})`;
  const hooks = plan.hooks.length > 0 ? `; ${plural(plan.hooks.length, 'hook')} to run` : '';
  return `Plan: ${objects}${plan.unchanged > 0 ? `; ${plan.unchanged} unchanged` : ''}${hooks}`;
}

function shown(value: Json | undefined): string {
  const text = stringifyJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}...` : text;
}

export function describeDrift({ field, managers, live, planned }: Drift): string {
  const history = live === undefined ? 'was removed' : `was set to ${shown(live)} by ${managers.join(', ')}`;
  return `${field.replaceAll('\n', '\\n')} ${history}; the chart ${planned === undefined ? 'removes it' : `sets it to ${shown(planned)}`}`;
}

/** The reason, where it says more than the action does. */
export function notableReason({ reason }: Change): string | undefined {
  const obvious = ['not in the cluster', 'differs from the chart', 'the release is uninstalled'];
  return obvious.includes(reason) ? undefined : reason.replace('not in the cluster; ', '').replace(/\s+/g, ' ');
}

/** The hooks that are new or differ from their last run. One that runs twice is given once. */
export function changedHooks({ hooks }: Plan): PlannedHook[] {
  const identity = (hook: PlannedHook): string => `${describeRef(hook)} ${hook.source}`;
  const firsts = new Map(hooks.toReversed().map((hook) => [identity(hook), hook]));
  return hooks.filter((hook) => firsts.get(identity(hook)) === hook && hook.patch?.length !== 0);
}

/** What the plan leaves as it is, though one might not expect so. */
export function remarks({ kept, skipped, handEdits }: Plan): string[] {
  return [
    ...kept.map((object) => `${describeRef(object)} is kept: ${object.reason}`),
    ...skipped.map((object) => `${describeRef(object)} is left as it is: ${object.reason}`),
    ...handEdits.map(
      (edit) =>
        `${describeRef(edit)} was edited by ${edit.manager}; these fields are not the chart's, and stay: ${edit.fields.join(', ')}`,
    ),
  ];
}

export function losses(plan: Plan): string[] {
  return [...plan.changes, ...plan.hooks].flatMap((change) =>
    change.dataLoss ? [`${change.action} ${describeRef(change)}: ${change.dataLoss}`] : [],
  );
}
