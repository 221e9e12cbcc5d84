import { describe, test } from 'vitest';
import * as davit from '../../../src/index.ts';
import { cluster } from '../../support/cluster.ts';
import { configMap } from '../../support/objects.ts';
import { actionsOf, release } from '../../support/release.ts';

const { connect, createOrUpdate, deploy, inject, injected, manifests, removeInjection, render, uninstall } = davit;
const chart = 'charts-examples/web';
const web = { release: 'web', chart };
const settings = (data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data });

describe.concurrent('a call that no compiler has checked', () => {
  test.for([
    ['no option dryRun', () => deploy(cluster, { ...web, dryRun: true })],
    ['no option dryRun', () => uninstall(cluster, { release: 'web', dryRun: true })],
    ['no option dryRun', () => manifests(cluster).apply({ dryRun: true })],
    ['no option dryRun', () => createOrUpdate(cluster, settings({}), () => {}, { dryRun: true })],
    ['no option dryRun', () => davit.uninstallStack({ file: 'davit.yaml', dryRun: true })],
    ['no option context', () => deploy(cluster, { ...web, context: 'staging' })],
    ['no option version', () => render({ chart, version: '1.0.0' })],
    ['no option kubeContext', () => connect({ kubeContext: 'staging' })],
    ['must be an object', () => connect('staging')],
    ['must be an object', () => inject(cluster, settings({}))],
    ['must be a cluster', () => deploy(web)],
    ['must be a cluster', () => manifests().apply()],
    ['chart must be', () => deploy(cluster, { release: 'web' })],
    ['only must be an array', () => deploy(cluster, { ...web, only: 'Service' })],
    ['set must be an array', () => render({ chart, set: 'a=1' })],
    ['wrong arguments', () => manifests(cluster).withYaml('kind: Secret\n').plan()],
    ['must be a function', async () => manifests(cluster).withCollector(() => true)],
    ['the target needs', () => injected(cluster, { name: 'web' })],
    ['only a part', () => createOrUpdate(cluster, settings({}), () => ({ data: { a: '1' } }))],
  ])('is refused: %s', async ([message, call], { expect }) => {
    await expect(call()).rejects.toMatchObject({ code: 'usage', message: expect.stringContaining(message) });
  });

  test('may give one object of values', async ({ expect }) => {
    expect(String((await render({ chart, values: { image: { tag: 'v77' } } })).output)).toContain(':v77');
  });

  test('may filter asynchronously, and name the namespace last', async (context) => {
    const { namespace } = await release(context);
    const { plan } = await manifests(cluster)
      .withYaml('both.json', JSON.stringify([configMap('a'), configMap('b')]))
      .withFilter(async ({ metadata }) => metadata.name === 'b')
      .apply({ namespace });
    context.expect(actionsOf(plan)).toEqual(['create ConfigMap b']);
    context.expect(plan.changes[0].namespace).toBe(namespace);
  });

  test('may build the object afresh, and give it as a target', async (context) => {
    const { namespace } = await release(context);
    const set = (a) => createOrUpdate(cluster, settings({}), () => settings({ a }), { namespace });
    context.expect([(await set('1')).outcome, (await set('2')).outcome]).toEqual(['created', 'updated']);
    const [partial, by] = [settings({ b: '1' }), { release: 'operator', namespace }];
    await inject(cluster, partial, by);
    context.expect(await injected(cluster, partial, by)).toMatchObject([{ fields: ['data.b'] }]);
    await removeInjection(cluster, partial, by);
    context.expect(await injected(cluster, partial, by)).toEqual([]);
  });
});
