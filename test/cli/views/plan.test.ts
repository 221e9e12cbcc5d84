import { Chalk } from 'chalk';
import { expect, test } from 'vitest';
import { planGraph } from '../../../src/cli/views/plan-graph.ts';
import { planMarkdown } from '../../../src/cli/views/plan-markdown.ts';
import { planText } from '../../../src/cli/views/plan-text.ts';

const HOSTILE = '\u001b[2J</details>```\n# [x](http://example.com) @team "|';
const object = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data });
const update = (name, before, after) => ({
  action: 'update',
  kind: 'ConfigMap',
  name,
  reason: 'differs from the chart',
  drift: [],
  before: object(before),
  after: object(after),
});
const planWith = (changes, steps = []) => ({
  operation: 'upgrade',
  release: { name: 'web', namespace: 'shop', revision: 2 },
  hasChanges: true,
  changes,
  steps,
  unchanged: 0,
  ...Object.fromEntries(['reasons', 'hooks', 'kept', 'skipped', 'handEdits', 'warnings'].map((list) => [list, []])),
});

test('a diff shows the changed lines under the keys that enclose them', () => {
  const text = planText(
    planWith([update('a', { a: '1', b: '1', c: '1' }, { a: '1', b: '1', c: '2' })]),
    new Chalk({ level: 0 }),
  );
  expect(text).toContain(
    '~ update ConfigMap a\n    @ data\n      data:\n        a: "1"\n        b: "1"\n    -   c: "1"\n    +   c: "2"\n',
  );
});

test('a long text with many scattered changes shows only those', () => {
  const text = (mark) =>
    Array.from({ length: 40_000 }, (_, index) => `line ${index}${index % 30 ? '' : mark}\n`).join('');
  const lines = planText(planWith([update('a', { a: text('a') }, { a: text('b') })]), new Chalk({ level: 0 })).split(
    '\n',
  );
  expect(lines.filter((line) => /^ +[-+]/.test(line))).toHaveLength(2 * 1334);
});

test('foreign text stays text in the terminal, in Markdown and in Mermaid', () => {
  const plan = planWith([update(HOSTILE, {}, { a: 'x\n````\n</details>' })], [{ id: 1, label: HOSTILE, after: [] }]);
  expect(planText(plan, new Chalk({ level: 0 }))).not.toContain('\u001b');
  const [, summary, fence] = /<summary>(.*)<\/summary>\n\n(`+)diff/.exec(planMarkdown(plan));
  expect(summary.replace('<b>update</b>', '')).not.toMatch(/[<>`[\]|]|@team|:\/\//);
  expect(fence).toBe('`````');
  expect(planGraph(plan)).toMatch(/^flowchart TD\n {2}s1\["[^"\n<>[\]|`]*"\]$/);
});

test.each([30, 3000])('the Markdown for %d large changes fits a comment, and says what it leaves out', (count) => {
  const markdown = planMarkdown(
    planWith(Array.from({ length: count }, (_, index) => update(`c${index}`, {}, { a: 'line\n'.repeat(400) }))),
  );
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/(diffs of \d+ changes are|more lines) not shown/);
});
