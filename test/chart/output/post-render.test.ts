import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/files.ts';
import { failureOf, renderFiles } from '../support.ts';

const FILES = {
  'templates/a.yaml':
    'kind: Service\nmetadata:\n  name: old # note\n  labels:\n    a: b\nspec: {}\n---\n# only a comment',
  'templates/flow.yaml': '{kind: ConfigMap, metadata: {name: old}}',
  'templates/hook.yaml': 'kind: Job\nmetadata:\n    annotations:\n        helm.sh/hook: test\n    name: old',
  'templates/NOTES.txt': 'old',
};
const shell = (script, ...args) => ({ postRenderer: { command: 'sh', args: ['-c', script, 'sh', ...args] } });

test("the program gets every object, hooks too, marked with Helm's annotation", async () => {
  const seen = join(scratch(), 'seen');
  await renderFiles(FILES, shell('tee "$1"', seen));
  const marks = [...readFileSync(seen, 'utf8').matchAll(/postrenderer\.helm\.sh\/postrender-filename: '?([\w/.]+)/g)];
  expect(marks.map(([, source]) => source)).toEqual(['a', 'flow', 'hook'].map((name) => `app/templates/${name}.yaml`));
});

test('its output keeps its sources and layout, and loses the marks', async () => {
  const { manifests, hooks, notes } = await renderFiles(FILES, shell('sed s/old/new/; echo ---; echo "kind: Secret"'));
  expect(manifests.map(({ source, object }) => [source, object])).toEqual([
    ['generated-by-postrender-3.yaml', { kind: 'Secret' }],
    ['app/templates/flow.yaml', { kind: 'ConfigMap', metadata: { name: 'new' } }],
    ['app/templates/a.yaml', { kind: 'Service', metadata: { name: 'new', labels: { a: 'b' } }, spec: {} }],
  ]);
  expect(manifests[2].text).toBe('kind: Service\nmetadata:\n  name: new # note\n  labels:\n    a: b\nspec: {}');
  expect([hooks[0].text, notes]).toEqual([FILES['templates/hook.yaml'].replace('old', 'new'), 'old']);
});

test.for([
  [shell('echo broken >&2; exit 3'), { message: expect.stringContaining('exit code 3'), details: ['broken'] }],
  [shell('cat >/dev/null'), { message: expect.stringContaining('printed no objects') }],
  [shell('echo "a: ["'), { code: 'yaml', details: [expect.stringContaining("the post-renderer's output")] }],
  [{ postRenderer: { command: './missing' } }, { code: 'usage' }],
])('a program that goes wrong fails the render %#', async ([options, expected]) => {
  expect(await failureOf(renderFiles(FILES, options))).toMatchObject(expected);
});

test.for([' {}', '\n    {}', ' null', ''])('empty annotations, written %j, do not cost the layout', async (empty) => {
  const text = (annotations) => `# note\nkind: A\nmetadata:\n${annotations}  name: a\nspec:\n  - yes`;
  const { manifests } = await renderFiles({ 'templates/a.yaml': text(`  annotations:${empty}\n`) }, shell('cat'));
  expect(manifests[0].text.trimEnd()).toBe(text(''));
});

test('an object without metadata gains none', async () => {
  const { manifests } = await renderFiles({ 'templates/a.yaml': 'kind: List\nitems: []' }, shell('cat'));
  expect(manifests[0].object).toEqual({ kind: 'List', items: [] });
});
