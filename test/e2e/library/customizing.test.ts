import { join } from 'node:path';
import fc from 'fast-check';
import { describe, test } from 'vitest';
import { deploy } from '../../../src/index.ts';
import { cluster, davit, freshNamespace, helm } from '../../support/cluster.ts';
import { scratch } from '../../support/files.ts';
import { configMap, deployment, hook, job, kept, secret, withPolicy } from '../../support/objects.ts';
import { actionsOf, release } from '../../support/release.ts';
import { helm4 } from '../../support/tools.ts';

const ownersOf = async (app, object) => (await app.live(object)).metadata.ownerReferences?.map(({ uid }) => uid);

describe.concurrent('--owner', () => {
  const flags = ['--owner', 'ConfigMap/parent'];

  test('is set only where Kubernetes would not collect the object by mistake', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const away = configMap('away', {}, { namespace: await freshNamespace() });
    const chart = [configMap('own'), kept(configMap('kept')), away];
    expect(await app.refused(chart, ...flags)).toContain('does not exist');
    const parent = await app.place(configMap('parent'));
    expect((await app.deploy(chart, ...flags)).stderr).toContain('it is in another namespace');
    expect(await Promise.all(chart.map((object) => ownersOf(app, object)))).toEqual([
      [parent.metadata.uid],
      undefined,
      undefined,
    ]);
    await app.deploy(chart);
    expect(await ownersOf(app, chart[0])).toBeUndefined();
  });

  test('a rollback or saved plan never names an owner that is gone', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const own = configMap('own');
    const parent = await app.place(configMap('parent'));
    await app.deploy([own], ...flags);
    await app.deploy([own]);
    const file = join(scratch({}, context.onTestFinished), 'plan');
    await app.plan([own], ...flags, '--out', file);
    await app.remove(parent);
    expect((await app.run('deploy', '--plan', file)).stderr).toContain('would be deleted by Kubernetes');

    expect((await app.succeed('rollback', app.name, '1')).stderr).toContain('is gone');
    expect(await ownersOf(app, own)).toBeUndefined();
    const successor = await app.place(configMap('parent'));
    await app.succeed('rollback', app.name, '1');
    expect(await ownersOf(app, own)).toEqual([successor.metadata.uid]);
    expect((await app.records()).at(-1).manifest).toContain(successor.metadata.uid);
  });

  test('a deploy does not prune the owner that it sets', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('parent'), configMap('own')]);
    context.expect(await app.refused([configMap('own')], ...flags)).toContain('and with it what it owns');
  });
});

describe.concurrent('--only and --skip', () => {
  test('a filter that names nothing by mistake is refused', async (context) => {
    const app = await release(context);
    for (const flags of [
      ['--only', 'ConfigMap/a,ConfigMap/typo'],
      ['--skip', 'ConfgMap'],
    ])
      context.expect(await app.refused([configMap('a')], ...flags)).toContain('matches no object');
  });

  test('the next full deploy runs the hooks that were passed over, once', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const hooks = [hook(configMap('installed'), 'post-install'), hook(configMap('upgraded'), 'post-upgrade')];
    const chart = (a) => [configMap('a', { a }), ...hooks];
    const due = async (a) => (await app.plan(chart(a))).hooks.map(({ name }) => name);
    await app.deploy(chart('1'), '--only', 'cm/a');
    await app.deploy(chart('2'), '--only', 'cm/a');
    expect(await due('2')).toEqual(['installed', 'upgraded']);
    await app.deploy(chart('2'));
    expect(await due('2')).toEqual([]);
    await app.deploy(chart('3'), '--only', 'cm/a');
    expect(await due('3')).toEqual(['upgraded']);
  });

  test('a filtered success does not hide the failure before it', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const late = withPolicy(job('migrate'), { versioned: true, weight: 1 });
    const chart = (image) => [configMap('a'), deployment('web', { image }), late];
    await app.deploy([configMap('a')]);
    expect((await app.tryDeploy(chart('sandbox/never-ready'), '--timeout', '1s')).code).toBe(1);
    await app.deploy(chart('sandbox/never-ready'), '--only', 'ConfigMap');
    expect(actionsOf(await app.plan(chart('sandbox/never-ready')))).toEqual([expect.stringMatching(/^create Job/)]);
    expect((await app.tryDeploy(chart('sandbox/never-ready'), '--timeout', '1s')).code).toBe(1);
  });

  const slots = [
    (value) => configMap('a', { value }, { labels: { tier: value } }),
    (value) => secret('b', { value }, { labels: { tier: value } }),
    (value) => withPolicy(configMap('c', { value }), { versioned: true }),
    (value) => withPolicy(configMap('theirs', { [value]: 'injected' }), { inject: true }),
    (value) => hook(configMap('hooked', { value }), 'post-install,post-upgrade'),
  ];
  const charts = fc
    .tuple(...slots.map((slot) => fc.option(fc.constantFrom('x', 'y').map(slot), { freq: 4 })))
    .map((objects) => [configMap('always', {}, { labels: { tier: 'x' } }), ...objects.filter(Boolean)]);
  const filters = fc.oneof(
    fc.record({ only: fc.constantFrom(['ConfigMap'], ['*/a*'], ['tier=x']) }),
    fc.record({ skip: fc.subarray(['Secret', 'cm/c', 'cm/theirs', 'cm/hooked', 'tier=y'], { minLength: 1 }) }),
  );

  test.for(fc.sample(fc.tuple(charts, charts, filters), { seed: 6, numRuns: 12 }))(
    'a filtered deploy and then a full one equal one full one (%#)',
    async ([before, after, filter], context) => {
      async function outcomeOf(...runs) {
        const app = await release(context);
        const { namespace } = app;
        await app.place(configMap('theirs'));
        const run = (objects, options) =>
          deploy(cluster, { release: app.name, namespace, chart: app.chart(objects), ...options });
        await run(before, {});
        for (const options of runs) await run(after, options);
        context.expect((await run(after, {})).changed).toBe(false);
        const lists = await Promise.all(
          ['ConfigMap', 'Secret'].map((kind) =>
            cluster.list({ apiVersion: 'v1', kind, namespace, labelSelector: '!owner' }),
          ),
        );
        const { manifest, hooks = [] } = (await app.records()).at(-1);
        const live = lists.flat().filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt');
        return [live.map(({ metadata, data }) => [metadata.name, data]), manifest, hooks.map((hook) => hook.manifest)];
      }
      const [inSteps, atOnce] = await Promise.all([outcomeOf(filter, {}), outcomeOf({})]);
      context.expect(inSteps).toEqual(atOnce);
    },
  );
});

describe.concurrent('patches and plain manifests', () => {
  test('a patch is planned, deployed and rolled back', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const patch = [{ target: { name: 'a' }, patch: [{ op: 'replace', path: '/data/a', value: 'patched' }] }];
    const flags = ['--patch', join(scratch({ 'p.json': JSON.stringify(patch) }, context.onTestFinished), 'p.json')];
    await app.deploy([configMap('a')], ...flags);
    expect(actionsOf(await app.plan([configMap('a')]))).toEqual(['update ConfigMap a']);
    await app.deploy([configMap('a')]);
    await app.succeed('rollback', app.name);
    expect((await app.live(configMap('a'))).data).toEqual({ a: 'patched' });
  });

  test("manifests take a chart's place, prune, and are never an empty release", async (context) => {
    const { expect } = context;
    const app = await release(context);
    const list = { apiVersion: 'v1', kind: 'List', items: [configMap('a'), hook(configMap('h'), 'pre-upgrade')] };
    const folder = scratch({ 'list.json': JSON.stringify(list) }, context.onTestFinished);
    const piped = (input) => davit(['deploy', app.name, '-', '-n', app.namespace], { input });
    await app.deploy([configMap('old')], '--set', 'a=1');
    const plan = await app.plan(folder);
    expect([...actionsOf(plan), plan.hooks[0].name]).toEqual(['create ConfigMap a', 'delete ConfigMap old', 'h']);
    await app.deploy(folder);
    expect(await piped('# nothing\n')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no Kubernetes objects'),
    });
    expect((await piped(JSON.stringify(list))).code).toBe(0);
    expect(await app.statuses()).toEqual(['superseded', 'deployed']);
    if (!helm4) return;
    expect((await helm(helm4, ['uninstall', app.name, '-n', app.namespace])).code).toBe(0);
    expect(await app.live(configMap('a'))).toBeUndefined();
  });
});
