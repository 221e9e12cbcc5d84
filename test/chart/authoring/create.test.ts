import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createChart, lintCharts, render } from '../../../src/index.ts';
import { scratch } from '../../support/files.ts';
import { davit, run } from '../../support/run.ts';
import { helm4 } from '../../support/tools.ts';

const EVERYTHING = 'ingress.enabled=true,ingress.className=a,ingress.tlsSecret=b,ingress.annotations.c=d,env.A=1';

async function created(name, eta) {
  const folder = join(scratch(), name);
  await createChart(folder, { eta });
  return folder;
}

test.each(['web', '123', 'yes'])('the Go and Eta charts named %s pass lint and render the same', async (name) => {
  const charts = [await created(name, false), await created(name, true)];
  for (const set of [[], [EVERYTHING]]) {
    const results = await lintCharts(charts, { set });
    expect(results.flatMap(({ findings }) => findings.map(({ message }) => message))).toEqual(
      Array(2).fill('icon is recommended'),
    );
    const [go, eta] = await Promise.all(charts.map((chart) => render({ chart, set })));
    expect(go.manifests).toHaveLength(2 + set.length);
    expect(eta.manifests.map(({ object }) => object)).toEqual(go.manifests.map(({ object }) => object));
    expect(eta.notes).toBe(go.notes);
  }
});

test.skipIf(!helm4)("the Go chart passes Helm's strict lint", async () => {
  const { code, stdout } = await run(helm4, ['lint', '--strict', await created('web', false), '--set', EVERYTHING]);
  expect(code, stdout).toBe(0);
});

test('uses an empty folder, and never one that holds something', async () => {
  const parent = scratch({ 'web/values.yaml': 'mine' });
  await expect(createChart(join(parent, 'web'))).rejects.toThrow('already exists');
  await expect(createChart(join(parent, 'My App'))).rejects.toThrow('cannot be the name');
  expect(readdirSync(parent, { recursive: true })).toEqual(['web', 'web/values.yaml']);
  mkdirSync(join(parent, 'empty'));
  await createChart(join(parent, 'empty'));
  expect(readdirSync(join(parent, 'empty')).sort()).toEqual(['.helmignore', 'Chart.yaml', 'templates', 'values.yaml']);
});

test("copies a starter from Helm's folder or a path, with the new name in it", async () => {
  const icon = Buffer.from([0xff, 0xfe, 0]);
  const cwd = scratch({
    'starters/base/Chart.yaml': 'apiVersion: v2\nname: <CHARTNAME>\nversion: 3.0.0\ndescription: The <CHARTNAME> café',
    'starters/base/templates/a.yaml': '# <CHARTNAME>',
    'starters/base/icon': icon,
  });
  const create = (...args) => davit(['create', ...args], { cwd, env: { HELM_DATA_HOME: cwd } });
  for (const [name, starter] of [
    ['web', 'base'],
    ['db', './starters/base'],
  ]) {
    await create(name, '-p', starter);
    const read = (file) => readFileSync(join(cwd, name, file));
    expect(String(read('Chart.yaml'))).toBe(
      `apiVersion: v2\ndescription: The ${name} café\nname: ${name}\nversion: 0.1.0\n`,
    );
    expect([String(read('templates/a.yaml')), read('icon')]).toEqual([`# ${name}`, icon]);
  }
  expect((await create('x', '-p', 'nope')).stderr).toContain('there is no starter nope');
});
