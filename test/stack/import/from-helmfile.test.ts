import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importHelmfile } from '../../../src/index.ts';
import { readJson } from '../../../src/yaml/read.ts';
import { scratch } from '../../support/files.ts';

async function imported(text, file = 'out/davit.yaml') {
  const folder = scratch({ 'helmfile.yaml': text, 'charts/web/Chart.yaml': '' });
  const { notes } = await importHelmfile(join(folder, 'helmfile.yaml'), { file: join(folder, file) });
  return { notes: notes.join('\n'), data: readJson(readFileSync(join(folder, file), 'utf8')) };
}

test('carries over releases, repositories and defaults, with paths that start from the new file', async () => {
  const { data, notes } = await imported(`
environments:
  prod: {kubeContext: live}
---
repositories:
- {name: stable, url: https://charts.example.com, password: '{{ requiredEnv "TOKEN" }}'}
- {name: hub, url: registry.example.com/charts, oci: true}
helmDefaults: {wait: true, timeout: 600, atomic: true}
helmBinary: helm
commonLabels: {team: shop}
templates:
  base: {namespace: shop, values: [common.yaml]}
releases:
- {name: db, namespace: data, chart: stable/postgres, version: 1.2.3, secrets: [db.enc.yaml], values: [db.yaml]}
- {name: cache, chart: hub/redis, installed: false, inherit: [{template: base, except: [values]}]}
- name: web
  chart: charts/web
  inherit: [{template: base}]
  needs: [data/db]
  values: [{script: "a\\n\\n b\\n"}]
  set: [{name: a, value: "x,y"}, {name: b, file: b.txt}, {name: c}, {name: d, value: ""}]
`);
  expect(notes).toBe('');
  expect(data).toEqual({
    defaults: { createNamespace: true, wait: true, timeout: '600s', rollbackOnFailure: true, labels: { team: 'shop' } },
    environments: { prod: { context: 'live' } },
    releases: [
      {
        name: 'db',
        namespace: 'data',
        chart: 'postgres',
        repo: 'https://charts.example.com',
        password: { $env: 'TOKEN' },
        version: '1.2.3',
        values: ['../db.yaml', '../db.enc.yaml'],
      },
      { name: 'cache', namespace: 'shop', chart: 'oci://registry.example.com/charts/redis', installed: false },
      {
        name: 'web',
        namespace: 'shop',
        chart: '../charts/web',
        needs: ['data/db'],
        values: ['../common.yaml', { script: 'a\n\n b\n' }],
        set: ['a=x\\,y'],
        setFile: ['b=../b.txt'],
      },
    ],
  });
});

test('names whatever it leaves behind', async () => {
  const { notes } = await imported(`
bases: [base.yaml]
environments: {prod: {values: [prod.yaml]}}
releases:
- {name: web, chart: ./web, condition: web.enabled, hooks: [{events: [presync]}], values: [v.yaml.gotmpl], needs: [gone]}
`);
  for (const what of ['bases', 'prod: values', 'condition', 'hooks', 'v.yaml.gotmpl'])
    expect(notes).toContain(`${what} was not carried over`);
  expect(notes).toMatch(/davit.yaml:\d+:\d+ needs mending: there is no release gone/);
});

test('points out a secret store, and a version that may have lost a digit', async () => {
  const { notes } = await imported('releases: [{name: a, chart: ./a, version: 1.10, values: [{b: "ref+vault://b"}]}]');
  expect(notes).toMatch(/version is not in quotes.*needs mending: davit does not expand/s);
});

test('refuses a template, and overwrites nothing', async () => {
  await expect(imported('releases:\n{{ range .Values.apps }}\n')).rejects.toMatchObject({
    at: { line: 2 },
    hint: expect.stringContaining('helmfile build'),
  });
  await expect(imported('releases: [{name: a, chart: ./a}]', 'helmfile.yaml')).rejects.toThrow('exists');
});
