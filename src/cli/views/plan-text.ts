import type { ChalkInstance } from 'chalk';
import { type Change, type ChangeAction, describeRef, type Plan } from '../../index.ts';
import { plain } from '../terminal.ts';
import { diffLines } from './object-diff.ts';
import { changedHooks, describeDrift, headline, losses, notableReason, remarks, summary } from './plan-words.ts';

const STYLES: Readonly<Record<ChangeAction, [sign: string, color: 'green' | 'yellow' | 'magenta' | 'red']>> = {
  create: ['+', 'green'],
  update: ['~', 'yellow'],
  recreate: ['!', 'magenta'],
  apply: ['?', 'yellow'],
  delete: ['-', 'red'],
};

export function colorDiff(lines: readonly string[], colors: ChalkInstance): string[] {
  const paint: Readonly<Record<string, ChalkInstance>> = { '+': colors.green, '-': colors.red, '@': colors.cyan };
  return lines.map((line) => (paint[line.charAt(0)] ?? colors.dim)(plain(line)));
}

function indentedDiff({ before, after }: Change, colors: ChalkInstance): string[] {
  return colorDiff(diffLines(before, after), colors).map((line) => `    ${line}`);
}

function changeLines(change: Change, colors: ChalkInstance): string[] {
  const [sign, color] = STYLES[change.action];
  const reason = notableReason(change);
  return [
    `${colors[color].bold(`${sign} ${change.action} ${plain(describeRef(change))}`)}${reason ? `: ${plain(reason)}` : ''}`,
    ...change.drift.map((drift) => colors.yellow(`  drift: ${plain(describeDrift(drift))}`)),
    ...indentedDiff(change, colors),
    '',
  ];
}

function closingLines(plan: Plan, colors: ChalkInstance): string[] {
  const consent = plan.operation === 'uninstall' ? '' : ' (needs --allow-data-loss)';
  return [
    ...remarks(plan).map((remark) => `${colors.cyan('note:')} ${plain(remark)}`),
    ...losses(plan).map((loss) => `${colors.red.bold(`data loss${consent}:`)} ${plain(loss)}`),
    colors.bold(plain(summary(plan))),
  ];
}

/** The whole plan, with its diffs. */
export function planText(plan: Plan, colors: ChalkInstance): string {
  const changed = new Set<Change>(changedHooks(plan));
  const hooks = plan.hooks.flatMap((hook) => [
    `${colors.blue(`> ${hook.event} hook`)} ${plain(describeRef(hook))}`,
    ...(changed.has(hook) ? indentedDiff(hook, colors) : []),
  ]);
  return [
    colors.bold(plain(headline(plan))),
    '',
    ...plan.changes.flatMap((change) => changeLines(change, colors)),
    ...(hooks.length > 0 ? [...hooks, ''] : []),
    ...closingLines(plan, colors),
  ].join('\n');
}

/** What someone who runs the plan at once should still be told. */
export function planBrief(plan: Plan, colors: ChalkInstance): string {
  const notices = plan.changes.flatMap((change) => {
    const name = describeRef(change);
    const reason =
      change.action === 'recreate' || change.action === 'apply'
        ? [`${colors.yellow(`${change.action}:`)} ${plain(`${name}: ${change.reason}`)}`]
        : [];
    return [
      ...reason,
      ...change.drift.map((drift) => `${colors.yellow('drift:')} ${plain(`${name}: ${describeDrift(drift)}`)}`),
    ];
  });
  // The result of an uninstall lists what is kept, and a refusal lists the data at stake.
  const notes =
    plan.operation === 'uninstall' ? [] : remarks(plan).map((remark) => `${colors.cyan('note:')} ${plain(remark)}`);
  return [colors.bold(plain(headline(plan))), ...notices, ...notes, plain(summary(plan))].join('\n');
}
