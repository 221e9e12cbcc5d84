import { join } from 'node:path';
import { expect, test } from 'vitest';
import { render, renderStack } from '../../src/index.ts';
import { scratch } from '../support/files.ts';
import { davit } from '../support/run.ts';

const yaml = (name, rest = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const object = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const renderFiles = (files, path = '', options = {}) => render({ chart: join(scratch(files), path), ...options });
const namesOf = (documents) => documents.map(({ object }) => object.metadata.name);

test('a folder gives its YAML and JSON in the order of their paths, with Lists flattened', async () => {
  const { manifests, hooks, output } = await renderFiles({
    'b/c.yml': `%YAML 1.1\n---\n${yaml('c', 'data: {a: "{{ .Values.a }}"}\n')}---\n# empty\n---\n${yaml('d')}`,
    'a.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [object('a'), object('b')] }, null, '\t'),
    'e.JSON': JSON.stringify([object('e')]),
    'hook.yaml': yaml('hook', '  annotations: {helm.sh/hook: pre-install}\n'),
    'README.md': 'text',
    '.github/ci.yaml': 'on: push',
  });
  expect([namesOf(manifests), namesOf(hooks)]).toEqual([['a', 'b', 'c', 'd', 'e'], ['hook']]);
  expect(output.toString()).toContain('{{ .Values.a }}');
});

test.each(['\r\n', '\r'])('a file may have any name, a byte order mark and %j', async (ending) => {
  const text = `${yaml('a', 'data:\n  text: |\n    one\n    two\n')}---\n${yaml('b')}`;
  const clean = await renderFiles({ all: text }, 'all');
  expect(clean.manifests[0].object.data.text).toBe('one\ntwo\n');
  const saved = await renderFiles({ all: `\ufeff${text.replaceAll('\n', ending)}` }, 'all');
  expect(saved.output).toEqual(clean.output);
});

test('davit.yaml takes them as a chart', async () => {
  const stack = JSON.stringify({ releases: [{ name: 'a', namespace: 'b', chart: './k8s' }] });
  const folder = scratch({ 'davit.yaml': stack, 'k8s/a.yaml': yaml('a') });
  const [{ manifests }] = await renderStack({ file: join(folder, 'davit.yaml') });
  expect(namesOf(manifests)).toEqual(['a']);
});

test('- is standard input, and what render prints is read back the same', async () => {
  const input = `${yaml('a', 'data:\n  text: |+\n    one\n\n')}---\n${yaml('b', 'data:\n  text: |\n    two\n')}`;
  const { stdout } = await davit(['render', '-'], { input });
  const { manifests } = await renderFiles({ 'a.yaml': stdout });
  expect(manifests.map(({ object }) => object.data.text)).toEqual(['one\n\n', 'two\n']);
});

test.each([
  ['an empty folder', {}, '', /no Kubernetes objects/],
  [
    'an empty List',
    { 'a.yaml': '# none\n---\n{"apiVersion":"v1","kind":"List","items":[]}' },
    '',
    /no Kubernetes objects/,
  ],
  ['a chart without Chart.yaml', { 'templates/a.yaml': yaml('a') }, '', /has templates, but no Chart.yaml/],
  ['Chart.yml', { 'Chart.yml': '', 'a.yaml': yaml('a') }, '', /has Chart.yml/],
  ['a folder of charts', { 'web/Chart.yaml': '', 'a.yaml': yaml('a') }, '', /looks like a chart/],
  ["a chart's templates", { 'Chart.yaml': '', 'templates/a.yaml': yaml('a') }, 'templates', /templates of a chart/],
  ['a values file', { 'prod.yaml': 'replicas: 2' }, 'prod.yaml', /not a Kubernetes object/],
  ['Chart.yaml itself', { 'Chart.yaml': 'apiVersion: v2\nname: a' }, 'Chart.yaml', /has no kind/],
  [
    'a kustomization',
    { 'k.yaml': 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization' },
    '',
    /kustomization/,
  ],
  ['JSON objects with nothing between', { 'a.json': JSON.stringify(object('a')).repeat(2) }, '', /./],
])('%s is refused', async (_name, files, path, message) => {
  await expect(renderFiles(files, path)).rejects.toMatchObject({
    name: 'DavitError',
    message: expect.stringMatching(message),
  });
});

test('an error names the line in the file', async () => {
  const failure = renderFiles({ 'a.yaml': `${yaml('a')}---\n${yaml('b', '\tdata: x\n')}` });
  await expect(failure).rejects.toMatchObject({
    code: 'yaml',
    at: { file: expect.stringMatching(/a.yaml$/), line: 10 },
  });
});

test('values are refused', async () => {
  await expect(renderFiles({ 'a.yaml': yaml('a') }, '', { set: ['a=1'] })).rejects.toMatchObject({ code: 'values' });
});
