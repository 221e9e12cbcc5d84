import type { ChalkInstance } from 'chalk';
import type { Plan, PlannedRelease, StackMember, StackPlan } from '../../index.ts';
import { colorsFor, inform, plain, print, warn } from '../terminal.ts';
import { graphLines } from '../views/plan-graph.ts';
import { COMMENT_ROOM, escapeMarkdown, planMarkdown } from '../views/plan-markdown.ts';
import { planText } from '../views/plan-text.ts';
import { losses, plural, remarks, summary } from '../views/plan-words.ts';
import { type Format, printJson } from '../views/show-plan.ts';

/** With less, a release's section would be a heading alone. */
const LEAST_ROOM = 1000;

/** Rows with their cells lined up. */
export function aligned(
  rows: readonly (readonly [id: string, word: string, rest: string])[],
  paint: (word: string) => ChalkInstance,
): string[] {
  const [idWidth = 0, wordWidth = 0] = [0, 1].map((column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map(([id, word, rest]) =>
    `  ${plain(id.padEnd(idWidth))}  ${paint(word)(word.padEnd(wordWidth))}  ${plain(rest)}`.trimEnd(),
  );
}

export function droppedNotes(dropped: readonly StackMember[]): string[] {
  return dropped.map(({ id }) => `release ${id} is installed, but no longer in the file; --prune uninstalls it`);
}

function rowOf({ id, action, plan }: PlannedRelease): [string, string, string] {
  if (!plan) return [id, 'unchanged', 'not installed'];
  if (!plan.hasChanges) return [id, 'unchanged', `${plural(plan.unchanged, 'object')} up to date`];
  const loss = losses(plan).length > 0 ? '; loses data' : '';
  return [id, action === 'prune' ? action : plan.operation, `${summary(plan).replace('Plan: ', '')}${loss}`];
}

function totals({ releases, hasChanges }: StackPlan): string {
  const changing = releases.filter(({ plan }) => plan?.hasChanges).length;
  return hasChanges
    ? `Plan: ${plural(changing, 'release')} to change, ${releases.length - changing} unchanged`
    : `No changes: ${plural(releases.length, 'release')} up to date`;
}

/** The plans that have more to say than their row. */
function detailed({ releases }: StackPlan): Plan[] {
  return releases.flatMap(({ plan }) => (plan && (plan.hasChanges || remarks(plan).length > 0) ? [plan] : []));
}

function contextsOf({ releases }: StackPlan): string[] {
  return [...new Set(releases.flatMap(({ plan }) => plan?.cluster.context ?? []))];
}

export function announceContexts(stack: StackPlan): void {
  const environment = stack.environment ? `, environment ${stack.environment}` : '';
  for (const context of contextsOf(stack)) inform(`Context ${context}${environment}`);
}

export function warningOf(id: string, text: string): string {
  return `[${id}] ${text}`;
}

export function warningsOf({ releases, warnings }: StackPlan): string[] {
  return [
    ...warnings,
    ...releases.flatMap(({ id, plan }) => (plan?.warnings ?? []).map((text) => warningOf(id, text))),
  ];
}

export function stackText(stack: StackPlan, colors: ChalkInstance): string {
  const hasContexts = contextsOf(stack).length > 1;
  const sections = detailed(stack).map(
    (plan) => `${hasContexts ? colors.bold(plain(`[${plan.cluster.context}] `)) : ''}${planText(plan, colors)}\n`,
  );
  return [
    ...sections,
    ...aligned(stack.releases.map(rowOf), (word) => (word === 'unchanged' ? colors.dim : colors.yellow)),
    ...droppedNotes(stack.dropped).map((note) => `${colors.cyan('note:')} ${plain(note)}`),
    colors.bold(totals(stack)),
  ].join('\n');
}

/** A table, cut to half of a comment's room. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  let room = COMMENT_ROOM / 2;
  const lines = rows.map((cells) => `| ${cells.map(escapeMarkdown).join(' | ')} |`);
  const shown = lines.filter((line) => {
    room -= line.length + 1;
    return room > 0;
  });
  const more = shown.length < lines.length ? ['', `And ${lines.length - shown.length} more.`] : [];
  return [`| ${header.join(' | ')} |`, `|${header.map(() => '---').join('|')}|`, ...shown, ...more].join('\n');
}

/** All plans as one comment for a pull request. What a short one leaves of its room goes to the others. */
export function stackMarkdown(stack: StackPlan): string {
  const title = [stack.name ?? 'Releases', stack.environment && `(${stack.environment})`].filter(Boolean).join(' ');
  const opening = [
    `## ${escapeMarkdown(title)}`,
    `**${totals(stack)}**`,
    markdownTable(['Release', 'Action', 'Changes'], stack.releases.map(rowOf)),
    ...[...droppedNotes(stack.dropped), ...stack.warnings].map((note) => `- ${escapeMarkdown(note)}`),
  ];
  const plans = detailed(stack);
  const sections = new Map(plans.map((plan) => [plan, planMarkdown(plan)]));
  let room = COMMENT_ROOM - opening.join('\n\n').length;
  const shortestFirst = [...sections].sort(([, a], [, b]) => a.length - b.length);
  for (const [index, [plan, whole]] of shortestFirst.entries()) {
    const share = Math.max(room / (plans.length - index), LEAST_ROOM);
    const text = whole.length <= share ? whole : planMarkdown(plan, share);
    sections.set(plan, text);
    if (text.length < room) room -= text.length + 2;
    else sections.delete(plan);
  }
  const cut = plans.length - sections.size;
  const closing = cut > 0 ? [`For reasons of length, the details of ${plural(cut, 'release')} are not shown.`] : [];
  return [...opening, ...sections.values(), ...closing].join('\n\n');
}

/** The releases, each with its steps, as a Mermaid flowchart. */
export function stackGraph({ releases }: StackPlan): string {
  const nodes = new Map(releases.map(({ id }, index) => [id, `r${index}`]));
  const boxes = releases.flatMap(({ id, plan }) => [
    `  subgraph ${nodes.get(id)}["${id.replace(/[^\w./-]/g, '_')}"]`,
    ...(plan ? graphLines(plan, `${nodes.get(id)}s`) : []).map((line) => `  ${line}`),
    '  end',
  ]);
  const edges = releases.flatMap(({ id, after }) => after.map((other) => `  ${nodes.get(other)} --> ${nodes.get(id)}`));
  return ['flowchart TD', ...boxes, ...edges].join('\n');
}

export function showStackPlan(stack: StackPlan, format: Format): void {
  announceContexts(stack);
  for (const warning of warningsOf(stack)) warn(warning);
  if (format === 'json') printJson(stack);
  else print(format === 'markdown' ? stackMarkdown(stack) : stackText(stack, colorsFor(process.stdout)));
}
