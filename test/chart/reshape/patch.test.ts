import { join } from 'node:path';
import { expect, test } from 'vitest';
import { render } from '../../../src/index.ts';
import { scratch, scratchChart } from '../../support/files.ts';

const chart = () =>
  scratchChart({
    'templates/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {tier: web}}\ndata: {a/b: "1"}',
    'templates/b.yaml':
      'apiVersion: v1\nkind: Secret\nmetadata: {name: b, namespace: other, annotations: {helm.sh/hook: pre-install}}',
  });
const patched = (target, ...patch) => render({ chart: chart(), patches: [{ target, patch }] });

test.each([
  [{ kind: 'Secret' }, ['b']],
  [{ name: 'a', namespace: 'default' }, ['a']],
  [{ labelSelector: 'tier in (web,api)' }, ['a']],
  [{ labelSelector: '!other' }, ['a', 'b']],
])('the target %j', async (target, names) => {
  const { manifests, hooks } = await patched(target, { op: 'add', path: '/immutable', value: true });
  const changed = [...manifests, ...hooks].filter(({ text }) => text.includes('immutable: true'));
  expect(changed.map(({ object }) => object.metadata.name)).toEqual(names);
});

test('every operation', async () => {
  const { manifests } = await patched(
    { name: 'a' },
    { op: 'test', path: '/data', value: { 'a/b': '1' } },
    { op: 'copy', from: '/data/a~1b', path: '/data/c' },
    { op: 'move', from: '/data/c', path: '/data/d' },
    { op: 'replace', path: '/data/a~1b', value: '2' },
    { op: 'add', path: '/data/e', value: '3' },
    { op: 'remove', path: '/data/e' },
  );
  expect(manifests[0].object.data).toEqual({ 'a/b': '2', d: '1' });
});

test('a patch can unmake a hook', async () => {
  const { manifests, hooks } = await patched({ name: 'b' }, { op: 'remove', path: '/metadata/annotations' });
  expect([manifests.map(({ object }) => object.kind), hooks]).toEqual([['Secret', 'ConfigMap'], []]);
});

test.each([
  [{ op: 'test', path: '/data', value: { 'a/b': '2' } }, /different one/],
  [{ op: 'test', path: '/missing', value: null }, /different one/],
  [{ op: 'remove', path: '/missing' }, /fails on ConfigMap a/],
  [{ op: 'add', path: '/metadata/annotations/a', value: '' }, /no map or list at \/metadata\/annotations/],
  [{ op: 'add', path: '/kind/a', value: '' }, /no map or list at \/kind/],
  [{ op: 'replace', path: '/metadata/name', value: 'b' }, /changes the name/],
  [{ op: 'add', path: '/metadata/namespace', value: 'b' }, /changes the namespace/],
  [{ op: 'replace', path: '/apiVersion', value: 'example.com/v1' }, /changes the API group/],
  [{ op: 'replace', path: '', value: null }, /changes the kind/],
  [{ op: 'add', path: 'data', value: '' }, /JSON pointer/],
])('%j is an error', async (operation, message) => {
  await expect(patched({ name: 'a' }, operation)).rejects.toThrow(message);
});

test('copies cannot grow an object without bound', async () => {
  const copies = Array.from({ length: 60 }, (_, index) => ({ op: 'copy', from: '/data', path: `/data/${index}` }));
  await expect(patched({ name: 'a' }, ...copies)).rejects.toThrow(/beyond 8 MiB/);
});

test('a patch that matches nothing is an error at its line', async () => {
  const entry = (name) => `- target: {name: ${name}}\n  patch: [{op: add, path: /a, value: 1}]\n`;
  const file = join(scratch({ 'patch.yaml': entry('a') + entry('gone') }), 'patch.yaml');
  await expect(render({ chart: chart(), patches: [file] })).rejects.toMatchObject({
    message: 'the patch for name gone matches no object',
    at: { file, line: 3 },
  });
});

test('a file with nothing in it is an error, and an empty list is not', async () => {
  const withFile = (text) => render({ chart: chart(), patches: [join(scratch({ p: text }), 'p')] });
  await expect(withFile('# nothing\n')).rejects.toThrow(/is empty/);
  expect((await withFile('[]')).manifests).toHaveLength(1);
});
