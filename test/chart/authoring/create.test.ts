import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createChart, lintCharts, render } from '../../../src/index.ts';
import { scratch } from '../../support/files.ts';
import { run } from '../../support/run.ts';
import { helm4 } from '../../support/tools.ts';

const EVERYTHING = 'ingress.enabled=true,ingress.className=a,ingress.tlsSecret=b,ingress.annotations.c=d,env.A=1';

function created(name, eta) {
  const folder = join(scratch(), name);
  createChart(folder, { eta });
  return folder;
}

test.each(['web', '123', 'yes'])('the Go and Eta charts named %s pass lint and render the same', async (name) => {
  const charts = [created(name, false), created(name, true)];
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
  const { code, stdout } = await run(helm4, ['lint', '--strict', created('web', false), '--set', EVERYTHING]);
  expect(code, stdout).toBe(0);
});

test('uses an empty folder, and never one that holds something', () => {
  const parent = scratch({ 'web/values.yaml': 'mine' });
  expect(() => createChart(join(parent, 'web'))).toThrow('already exists');
  expect(() => createChart(join(parent, 'My App'))).toThrow('cannot be the name');
  expect(readdirSync(parent, { recursive: true })).toEqual(['web', 'web/values.yaml']);
  mkdirSync(join(parent, 'empty'));
  createChart(join(parent, 'empty'));
  expect(readdirSync(join(parent, 'empty')).sort()).toEqual(['.helmignore', 'Chart.yaml', 'templates', 'values.yaml']);
});
