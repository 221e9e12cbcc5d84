import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/files.ts';
import { davit } from '../../support/run.ts';

const FILES = {
  'env/app/Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
  'env/app/templates/a.yaml': 'kind: ConfigMap\nwho: {{ .Release.Namespace }}/{{ .Release.Name }} {{ .Values.n }}\n',
  'env/prod.yaml': '"n": 2\n',
  'env/davit.yaml': `defaults: {chart: ./app, values: [{"n": 1}]}
environments: {prod: {namespace: live, values: [prod.yaml]}}
releases:
- {name: web, needs: [db]}
- {name: db, namespace: data}
- {name: old, installed: false}
`,
};
const rendered = ({ stdout }) => stdout.match(/(?<=who: ).*/g);

test('render prints the releases of a file in order, with paths relative to it', async () => {
  const cwd = scratch(FILES);
  expect(rendered(await davit(['render'], { cwd: join(cwd, 'env') }))).toEqual(['data/db 1', 'default/web 1']);
  const chosen = await davit(['render', '--file', 'env/davit.yaml', '-e', 'prod', '-l', 'name=web'], { cwd });
  expect(rendered(chosen)).toEqual(['live/web 2']);
});

test('--output-dir keeps releases of one chart apart', async () => {
  const cwd = join(scratch(FILES), 'env');
  await davit(['render', '--output-dir', 'out'], { cwd });
  expect(readFileSync(join(cwd, 'out/data/db/app/templates/a.yaml'), 'utf8')).toContain('data/db');
  expect(readFileSync(join(cwd, 'out/default/web/app/templates/a.yaml'), 'utf8')).toContain('default/web');
});

test('without a file, the error says what to give', async () => {
  const { code, stderr } = await davit(['render'], { cwd: scratch({ 'helmfile.yaml': '' }) });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/no davit.yaml here.*davit import helmfile.yaml/s)]);
});

test('plain manifests are spared the values of all releases, and refuse their own', async () => {
  const file = (own) => `defaults: {values: [{a: 1}]}\nreleases: [{name: raw, chart: ./raw.yaml, ${own}}]\n`;
  const raw = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: raw}\n';
  const cwd = scratch({ 'raw.yaml': raw, 'davit.yaml': file(''), 'own.yaml': file('set: [a=2]') });
  expect((await davit(['render'], { cwd })).stdout).toContain('kind: ConfigMap');
  expect((await davit(['render', '--file', 'own.yaml'], { cwd })).stderr).toMatch(/release default\/raw: .*values/);
});
