import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { cluster, helm, uniqueName } from '../../support/cluster.ts';
import { scratch } from '../../support/files.ts';
import { configMap, customKind, deployment, hook, job, secret, service } from '../../support/objects.ts';
import { actionsOf, containerOf } from '../../support/release.ts';
import { helm3, helm4, realCharts } from '../../support/tools.ts';
import { scene } from './scene.ts';

describe.skipIf(!helm3 || !helm4).concurrent('a release that changes hands', () => {
  /** Each turn replaces a map key, a list item, a Secret key, a custom field and an object of the turn before. */
  function chartAt(turn, kind) {
    const own = `t${turn}`;
    const env = [
      { name: 'SHARED', value: own },
      { name: own, value: '1' },
    ];
    return [
      deployment('steady', {
        container: { resources: { limits: { cpu: '1000m' } } },
        pod: { serviceAccountName: 'default' },
      }),
      deployment('changing', { container: { env }, spec: { replicas: 0 } }),
      service('web', {
        ports: [
          { name: 'http', port: 80 },
          { name: own, port: 1000 + turn },
        ],
      }),
      configMap('config', { shared: own, [own]: '1' }, { labels: { [own]: '1' } }),
      configMap(own),
      secret('keys', { shared: own, [own]: '1' }),
      kind.widget('widget', { shared: own, [own]: '1' }),
    ];
  }

  async function expectTurn({ expect }, app, kind, turn, tool) {
    const own = `t${turn}`;
    const [steady, changing, web, config, , keys, widget] = await Promise.all(chartAt(turn, kind).map(app.live));
    const why = `${tool} at turn ${turn}`;
    expect(steady.metadata.generation, why).toBe(1);
    expect(
      containerOf(changing)
        .env.map(({ name }) => name)
        .sort(),
      why,
    ).toEqual(['SHARED', own]);
    expect(web.spec.ports.map(({ name }) => name).sort(), why).toEqual(['http', own]);
    expect(config.data, why).toEqual({ shared: own, [own]: '1' });
    expect(Object.keys(config.metadata.labels), why).toEqual(['app.kubernetes.io/managed-by', own]);
    expect(widget.spec, why).toEqual({ shared: own, [own]: '1' });
    expect(keys.data, why).toMatchObject({ shared: btoa(own), [own]: btoa('1') });
    const names = (await app.list('v1', 'ConfigMap')).map(({ metadata }) => metadata.name);
    expect(
      names.filter((name) => /^t\d/.test(name)),
      why,
    ).toEqual([own]);
    return keys.data;
  }

  test.for([
    ['helm3', 'davit', 'helm4', 'davit', 'helm3', 'davit', 'helm4 1', 'davit', 'helm4', 'davit 1', 'helm3 2', 'helm4'],
    ['helm4', 'davit', 'helm3', 'helm4', 'davit 1', 'helm4', 'helm4 2', 'helm3', 'davit 4', 'davit'],
    ['davit', 'helm4', 'helm3 1', 'davit', 'helm3'],
  ])('loses what the chart drops and restarts nothing: %s, %s, %s...', { timeout: 280_000 }, async (turns, context) => {
    const app = await scene(context);
    const kind = customKind();
    const crd = await cluster.create(kind.crd(['shared', ...turns.map((_, index) => `t${index + 1}`)]));
    context.onTestFinished(() => app.remove(crd));
    await app.remove(await app.place(kind.widget('probe', {})));

    // The last tool uninstalls. One with a number rolls back to that revision.
    let previous = 0;
    for (const [index, turn] of turns.slice(0, -1).entries()) {
      const [tool, target] = turn.split(' ');
      if (target) await app.by(tool, 'rollback', target);
      else await app.upgradeBy(tool, chartAt(index + 1, kind));
      const current = Number(target ?? index + 1);
      const keys = await expectTurn(context, app, kind, current, turn);
      // Helm itself never removes a key that was in stringData.
      if (tool === 'davit') context.expect(keys, turn).not.toHaveProperty(`t${previous}`);
      previous = current;
    }
    await app.by(turns.at(-1), 'uninstall');
    context.expect((await Promise.all(chartAt(previous, kind).map(app.live))).filter(Boolean)).toEqual([]);
    context.expect(await app.records()).toEqual([]);
  });

  test('is ready for Helm 4 even in the objects that davit had no need to change', async (context) => {
    const app = await scene(context);
    await app.upgradeBy('helm3', [configMap('a', { kept: '1', dropped: '1' }), configMap('b')]);
    await app.deploy([configMap('a', { kept: '1', dropped: '1' }), configMap('b', { a: '2' })]);
    await app.upgradeBy('helm4', [configMap('a', { kept: '2' })]);
    context.expect((await app.live(configMap('a'))).data).toEqual({ kept: '2' });
  });

  test('loses dropped fields whatever the executable of Helm was called', async (context) => {
    const app = await scene(context);
    const renamed = join(scratch({}, context.onTestFinished), 'deployer');
    copyFileSync(helm3, renamed);
    await helm(renamed, [
      'install',
      'app',
      app.chart([configMap('a', { kept: '1', dropped: '1' })]),
      '-n',
      app.namespace,
    ]);
    await app.deploy([configMap('a', { kept: '1' })]);
    context.expect((await app.live(configMap('a'))).data).toEqual({ kept: '1' });
    await app.upgradeBy('helm4', [configMap('a', { kept: '2' })]);
  });

  test("adopts what Helm made as the release's hook", async (context) => {
    const app = await scene(context);
    await app.upgradeBy('helm4', [hook(configMap('a', { old: '1' }), 'pre-install')]);
    await app.deploy([configMap('a', { new: '1' })]);
    const { data, metadata } = await app.live(configMap('a'));
    context.expect([data, metadata.annotations['helm.sh/hook']]).toEqual([{ new: '1' }, undefined]);
  });

  test("has records of the same shape as Helm's", async (context) => {
    const files = {
      'templates/a.yaml': configMap('a'),
      'templates/hook.yaml': hook(job('migrate'), 'pre-install,pre-upgrade,pre-rollback', {
        weight: 2,
        deletePolicy: 'hook-succeeded',
      }),
      'templates/NOTES.txt': 'hello',
      'values.yaml': 'x: 1\n',
      'values.schema.json': '{}',
      'README.md': 'text',
    };
    const [ours, theirs] = await Promise.all(
      ['davit', 'helm4'].map(async (tool) => {
        const app = await scene(context);
        await app.upgradeBy(tool, files, '--set', 'y=2', '--labels', 'team=shop');
        await app.upgradeBy(tool, files, '--set', 'y=3', '--description', 'mine');
        await app.by(tool, 'rollback', '1');
        const neutral = (key, value) => {
          if (/modtime$|^(davit|namespace)$/.test(key)) return undefined;
          return /_deployed$|_at$/.test(key) ? !Number.isNaN(Date.parse(value)) : value;
        };
        const { type, metadata } = await app.holder(3);
        const { createdAt: _created, modifiedAt: _modified, ...labels } = metadata.labels;
        return {
          records: JSON.parse(JSON.stringify(await app.records(), neutral)),
          type,
          labels,
          annotations: metadata.annotations,
        };
      }),
    );
    context.expect(ours).toEqual(theirs);
  });

  const charts = (process.env.DAVIT_TEST_HAND_OVER ?? 'podinfo redis-ha').split(' ');
  test.skipIf(!realCharts).for(charts.flatMap((name) => ['helm3', 'helm4'].map((tool) => [name, tool])))(
    'restarts no pod of the real chart %s after %s',
    async ([name, tool], context) => {
      const app = await scene(context, { name: uniqueName('r') });
      context.onTestFinished(() => app.uninstall('--no-wait', '--ignore-not-found'));
      const required = join(realCharts, 'values', name, 'required.yaml');
      const args = [join(realCharts, `${name}.tgz`), ...(existsSync(required) ? ['-f', required] : [])];
      const templates = async () => {
        const kinds = await Promise.all(
          ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => app.list('apps/v1', kind)),
        );
        return kinds.flat().map(({ spec }) => spec.template);
      };
      await app.upgradeBy(tool, ...args);
      const before = await templates();
      const plan = await app.plan(...args);
      context
        .expect([actionsOf(plan), plan.reasons], JSON.stringify(plan.changes.map(({ patch }) => patch)))
        .toEqual([[], []]);
      await app.deploy(...args, '--always', '--no-wait');
      context.expect(await templates()).toEqual(before);
      await app.upgradeBy('helm4', ...args);
      context.expect(await templates()).toEqual(before);
    },
  );
});
