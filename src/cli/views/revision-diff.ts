import type { ChalkInstance } from 'chalk';
import { type DiffSide, describeRef, type KubeObject, type RevisionDiff } from '../../index.ts';
import { plain } from '../terminal.ts';
import { diffLines } from './object-diff.ts';
import { colorDiff } from './plan-text.ts';
import { plural } from './plan-words.ts';

const STYLES = { create: ['+', 'green'], update: ['~', 'yellow'], delete: ['-', 'red'] } as const;
const PAST_TENSE = { create: 'added', update: 'changed', delete: 'removed' } as const;

function describeChart({ chart: { name, version, appVersion } }: DiffSide): string {
  return `${name} ${version}${appVersion ? ` (app ${appVersion})` : ''}`;
}

function summary({ hasChanges, changes, unchanged }: RevisionDiff): string {
  if (!hasChanges) return `No differences in the chart's version, the values or ${plural(unchanged, 'object')}`;
  const counts = Object.entries(PAST_TENSE).flatMap(([action, word]) => {
    const count = changes.filter((change) => change.action === action).length;
    return count > 0 ? [`${count} ${word}`] : [];
  });
  return `Objects: ${[...counts, `${unchanged} unchanged`].join(', ')}`;
}

export function revisionDiffText(diff: RevisionDiff, colors: ChalkInstance): string {
  const { name, namespace, from, to, values, changes } = diff;
  const section = (action: keyof typeof STYLES, title: string, lines: readonly string[]): string[] => {
    const [sign, color] = STYLES[action];
    return [
      colors[color].bold(`${sign} ${plain(title)}`),
      ...colorDiff(lines, colors).map((line) => `    ${line}`),
      '',
    ];
  };
  const [oldChart, newChart] = [describeChart(from), describeChart(to)];
  return [
    colors.bold(plain(`Release ${name} in ${namespace}, from revision ${from.revision} to ${to.revision}`)),
    '',
    ...(oldChart === newChart ? [] : section('update', 'chart', [`- ${oldChart}`, `+ ${newChart}`])),
    ...(values ? section('update', 'values', diffLines(values.before as KubeObject, values.after as KubeObject)) : []),
    ...changes.flatMap((change) => {
      const title = `${change.action} ${describeRef(change)}${change.role === 'object' ? '' : ` (${change.role})`}`;
      return section(change.action, title, diffLines(change.before, change.after));
    }),
    colors.bold(summary(diff)),
  ].join('\n');
}
