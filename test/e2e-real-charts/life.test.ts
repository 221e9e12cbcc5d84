import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { actionsOf, release } from '../support/release.ts';
import { realCharts } from '../support/tools.ts';

const rows = realCharts ? readFileSync(join(realCharts, 'cases.tsv'), 'utf8').trim().split('\n') : [];
const cases = rows.map((row) => {
  const [name, files, stability] = row.split('\t');
  return {
    name,
    stable: stability === 'stable',
    flags: [
      '--timeout',
      '2m',
      ...(files === '-' ? [] : files.split(' ').flatMap((file) => ['-f', join(realCharts, file)])),
    ],
  };
});

/** Each chart's first stable case, or its first. */
const charts = [...new Set(cases.map(({ name }) => name))].map(
  (name) => cases.find((one) => one.name === name && one.stable) ?? cases.find((one) => one.name === name),
);

/** Their cases use the kinds of cert-manager or CloudNativePG, so Helm cannot install them here either. */
const NEEDS_AN_OPERATOR = ['opentelemetry-operator', 'cnpg-cluster', 'aws-load-balancer-controller'];
/** Its templates look up a Secret that the first deploy makes. */
const SETTLES_ON_SECOND_DEPLOY = ['datadog'];

/** A patch that rolls every workload. */
const restart = (kind) => ({
  target: { kind },
  patch: [{ op: 'add', path: '/spec/template/metadata/labels/upgraded', value: 'yes' }],
});

let hostPortsFreed = Promise.resolve();

/** Two DaemonSets on one host port may each hold a node that the other waits for, so such charts take turns. */
async function takeTurnAtHostPorts(manifest, { onTestFinished }) {
  if (!/^[ -]*(hostPort: \d|hostNetwork: true)/m.test(manifest)) return;
  const turn = hostPortsFreed;
  hostPortsFreed = new Promise((free) => onTestFinished(() => free()));
  await turn;
}

describe.skipIf(!realCharts).concurrent('a real chart', () => {
  test.for(charts.filter(({ name }) => !NEEDS_AN_OPERATOR.includes(name)))(
    '$name installs, plans empty, upgrades and uninstalls',
    { timeout: 280_000 },
    async ({ name, flags }, context) => {
      const { expect } = context;
      const app = await release(context, { name: `real-${name}`.slice(0, 12).replace(/-$/, '') });
      const chart = join(realCharts, `${name}.tgz`);
      await takeTurnAtHostPorts((await app.succeed('render', app.name, chart, ...flags)).stdout, context);
      const events = (await app.deploy(chart, ...flags, '-o', 'json')).stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const { changes } = events.find(({ type }) => type === 'planned');
      if (SETTLES_ON_SECOND_DEPLOY.includes(name)) await app.deploy(chart, ...flags);
      const plan = await app.plan(chart, ...flags, '--recheck');
      expect([actionsOf(plan), plan.reasons]).toEqual([[], []]);

      const kinds = ['Deployment', 'StatefulSet', 'DaemonSet'].filter((kind) =>
        changes.some((change) => change.kind === kind),
      );
      const patches = join(app.chart({ 'patch.json': kinds.map(restart) }), 'patch.json');
      expect((await app.deploy(chart, ...flags, '--patch', patches)).stdout).toMatch(/upgraded .*: \d+ updated/);

      const { stdout } = await app.uninstall();
      const remaining = (
        await Promise.all(changes.map(async (ref) => ((await cluster.get(ref, { metadataOnly: true })) ? [ref] : [])))
      ).flat();
      expect(remaining.filter((ref) => !stdout.includes(ref.name))).toEqual([]);
      await Promise.all(remaining.map((ref) => cluster.delete(ref)));
    },
  );
});
