import { describe, test } from 'vitest';
import { contentOf as withoutBookkeeping } from '../../../src/resource/field-diff.ts';
import { helm } from '../../support/cluster.ts';
import { configMap, customKind, deployment, hook, job, withPolicy } from '../../support/objects.ts';
import { actionsOf, containerOf, release } from '../../support/release.ts';
import { helm4 } from '../../support/tools.ts';

function contentOf(object) {
  const { metadata, ...rest } = withoutBookkeeping(object);
  return { ...rest, metadata: { annotations: {}, ...metadata } };
}

const injection = (object) => withPolicy(object, { inject: true });
const into = (template, name = 'web') =>
  injection({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec: { template } });
const env = (...variables) => ({ spec: { containers: [{ name: 'app', env: variables }] } });
const labels = (map) => ({ metadata: { labels: map } });
const tracesOf = ({ metadata }) =>
  Object.entries(metadata.annotations ?? {})
    .filter(([key]) => key.startsWith('injected.davit.dev/'))
    .map(([, text]) => JSON.parse(text));

const [A, B] = [
  { name: 'A', value: '1' },
  { name: 'B', value: '2' },
];
const toleration = { key: 'spot', operator: 'Exists' };
const target = deployment('web', {
  container: { env: [A], args: ['serve'] },
  pod: { nodeSelector: { 'kubernetes.io/os': 'linux' }, tolerations: [toleration] },
});

describe.concurrent('injection', () => {
  test('adds, narrows, rolls back and leaves the target exactly as it was', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const before = await app.place(target);
    const both = [into({ ...labels({ team: 'a' }), ...env(B) })];
    expect(actionsOf(await app.plan(both))).toEqual(['update Deployment web']);
    await app.deploy(both);
    const live = await app.live(target);
    expect(containerOf(live).env).toEqual([A, B]);
    expect(live.metadata.annotations['meta.helm.sh/release-name']).toBeUndefined();
    expect(tracesOf(live)[0].fields).toEqual([
      'spec.template.metadata.labels.team',
      'spec.template.spec.containers[name=app].env[name=B].value',
    ]);
    expect((await app.records())[0].manifest ?? '').toBe('');
    expect((await app.plan(both)).hasChanges).toBe(false);

    await app.deploy([into(labels({ team: 'b' }))]);
    expect(containerOf(await app.live(target)).env).toEqual([A]);
    await app.succeed('rollback', app.name);
    expect((await app.live(target)).spec.template).toEqual(live.spec.template);
    await app.uninstall();
    const after = await app.live(target);
    expect(contentOf(after)).toEqual(contentOf(before));
    expect(JSON.stringify(after.metadata.managedFields)).not.toContain('davit');
  });

  test('never overrides what is set, whether by the owner or by default', async (context) => {
    const app = await release(context);
    await app.place(target);
    const error = await app.refused([
      configMap('own'),
      into({
        spec: {
          containers: [{ name: 'app', env: [{ name: 'A', value: 'other' }], args: ['serve', '--more'] }],
          nodeSelector: { 'kubernetes.io/os': 'linux', disk: 'ssd' },
          tolerations: [toleration, { key: 'gpu', operator: 'Exists' }],
          terminationGracePeriodSeconds: 5,
        },
      }),
    ]);
    for (const conflict of [
      'env[name=A].value is already set, by someone',
      'args is already set, by someone, and can only be replaced whole',
      'nodeSelector is already set, by someone',
      'tolerations is already set, by someone',
      'terminationGracePeriodSeconds is already set',
    ])
      context.expect(error).toContain(conflict);
    context.expect(await app.refused([into({ spec: { nodeSelector: {} } })])).toContain('nodeSelector is already');
  });

  test('may change what is its own: a whole list, and the defaults of its sidecar', async (context) => {
    const app = await release(context);
    const before = await app.place(deployment('web'));
    const sidecar = { name: 'proxy', image: 'proxy:1' };
    await app.deploy([into({ spec: { containers: [sidecar], tolerations: [toleration] } })], '--no-wait');
    const spec = { containers: [{ ...sidecar, imagePullPolicy: 'Always' }], tolerations: [toleration, toleration] };
    await app.deploy([into({ spec })], '--no-wait');
    context.expect((await app.live(before)).spec.template.spec.tolerations).toHaveLength(2);
    await app.deploy([configMap('only')], '--no-wait');
    context.expect(contentOf(await app.live(before))).toEqual(contentOf(before));
  });

  test('shares equal values with the owner and another release, and takes back only its own', async (context) => {
    const { expect } = context;
    const one = await release(context, { name: 'one' });
    const two = await release(context, { name: 'two', namespace: one.namespace });
    const shared = await one.place(configMap('shared', { owner: 'x' }));
    const data = async () => (await one.live(shared)).data;
    await one.deploy([injection(configMap('shared', { owner: 'x', both: 'y', one: '1' }))]);
    await two.deploy([injection(configMap('shared', { both: 'y', two: '2' }))]);
    expect(tracesOf(await one.live(shared)).map((trace) => trace.release)).toEqual(['one', 'two']);
    expect(await two.refused([injection(configMap('shared', { both: 'z' }))])).toContain(`davit/${one.namespace}/one`);
    await one.uninstall();
    expect(await data()).toEqual({ owner: 'x', both: 'y', two: '2' });
    await two.uninstall();
    expect(contentOf(await one.live(shared))).toEqual(contentOf(shared));
  });

  test('survives a new apply, returns to a replaced target, and lets go of a missing one', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const chart = [injection(configMap('theirs', { added: '1' }))];
    expect(await app.refused(chart)).toContain('does not exist');
    const theirs = await app.place(configMap('theirs', { a: '1' }));
    await app.deploy(chart);
    expect((await app.place(configMap('theirs', { a: '2' }))).data).toEqual({ a: '2', added: '1' });
    await app.remove(theirs);
    await app.place(configMap('theirs', { a: '3' }));
    await app.deploy(chart);
    expect((await app.live(theirs)).data).toEqual({ a: '3', added: '1' });
    await app.remove(theirs);
    await app.uninstall();
    expect(await app.live(theirs)).toBeUndefined();
  });

  test('never adopts its target, nor makes a hook of it', async (context) => {
    const app = await release(context);
    await app.place(configMap('theirs'));
    const partial = configMap('theirs', { added: '1' });
    await app.deploy([injection(partial)]);
    context.expect(await app.refused([partial])).toContain('belongs to no release');
    context.expect(await app.refused([hook(injection(partial), 'pre-upgrade')])).toContain('cannot be a hook');
  });

  test('ends in the one write that takes its target over', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.place(target);
    const sidecar = { name: 'proxy', image: 'proxy:1' };
    const C = { name: 'C', value: '3' };
    const spec = { containers: [{ name: 'app', env: [A, B, C] }, sidecar] };
    await app.deploy([into({ ...labels({ team: 'a' }), spec })]);
    const { generation } = (await app.live(target)).metadata;
    const own = (...variables) => [deployment('web', { container: { env: variables } })];

    const plan = await app.plan(own(B), '--take-ownership');
    expect(actionsOf(plan)).toEqual(['update Deployment web']);
    await app.deploy(own(B), '--take-ownership');
    const live = await app.live(target);
    expect(live.spec).toEqual(plan.changes[0].after.spec);
    expect(live.spec.template.spec.containers).toHaveLength(1);
    expect(containerOf(live).env).toHaveLength(2);
    expect(containerOf(live).env).toEqual(expect.arrayContaining([A, B]));
    expect(live.metadata.generation).toBe(generation + 1);
    expect(JSON.stringify(live)).not.toMatch(/davit|team/);
    expect((await app.plan(own(B), '--recheck')).hasChanges).toBe(false);
    await app.deploy(own());
    expect(containerOf(await app.live(target)).env).toEqual([A]);
  });

  test.for([{ ownership: 'anyone' }, { 'resource-policy': 'skip-update' }, { 'deploy-on': 'install' }])(
    'ends also for an object with %o',
    async (policy, context) => {
      const app = await release(context);
      const theirs = await app.place(configMap('theirs'));
      await app.deploy([injection(configMap('theirs', { added: '1' }))]);
      await app.deploy([withPolicy(configMap('theirs'), policy)], '--take-ownership');
      const live = await app.live(theirs);
      context.expect([live.data, tracesOf(live)]).toEqual([{ a: '1' }, []]);
    },
  );

  test('outlasts a take-over that fails', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const before = await app.place(configMap('theirs'));
    await app.deploy([injection(configMap('theirs', { added: '1' }))]);
    const injected = await app.live(before);
    const own = configMap('theirs', { added: '2', more: '3' });
    const broken = job('broken', { image: 'sandbox/crash-loop' });
    expect((await app.tryDeploy([own, broken], '--take-ownership', '--atomic')).stderr).toContain('rolled back to');
    expect(contentOf(await app.live(before))).toEqual(contentOf(injected));

    expect((await app.tryDeploy([own, hook(broken, 'pre-upgrade')], '--take-ownership')).code).toBe(1);
    await app.uninstall();
    expect(contentOf(await app.live(before))).toEqual(contentOf(before));
  });

  test('may take the place of an object of the release, which stays, and give it back', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const own = configMap('shared', { a: '1', b: '2' });
    const partial = [injection(configMap('shared', { b: '2', added: '3' }))];
    await app.deploy([own]);
    expect((await app.plan(partial)).kept).toMatchObject([
      { name: 'shared', reason: expect.stringContaining('only injects') },
    ]);
    await app.deploy(partial);
    expect((await app.live(own)).data).toEqual({ a: '1', b: '2', added: '3' });
    await app.succeed('rollback', app.name);
    const restored = await app.live(own);
    expect([restored.data, tracesOf(restored)]).toEqual([own.data, []]);
    await app.deploy(partial);
    await app.uninstall();
    expect((await app.live(own)).data).toEqual(own.data);
  });

  test('leaves nothing in a custom resource', async (context) => {
    const app = await release(context);
    const kind = customKind();
    const crd = kind.crd();
    const strings = { type: 'object', additionalProperties: { type: 'string' } };
    Object.assign(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties, {
      tags: strings,
      extra: { type: 'object', properties: { tags: strings } },
    });
    await app.place(crd);
    context.onTestFinished(() => app.remove(crd));
    const before = await app.place(kind.widget('w'));
    await app.deploy([injection(kind.widget('w', { tags: { a: '1' }, extra: { tags: { b: '2' } } }))], '--no-wait');
    await app.uninstall();
    context.expect(contentOf(await app.live(before))).toEqual(contentOf(before));
  });

  test('is taken back when a failed install is undone', async (context) => {
    const app = await release(context);
    const before = await app.place(configMap('theirs'));
    const broken = withPolicy(deployment('own', { image: 'sandbox/never-ready' }), { weight: 1 });
    const chart = [injection(configMap('theirs', { added: '1' })), broken];
    context.expect((await app.tryDeploy(chart, '--atomic', '--timeout', '1s')).code).toBe(1);
    context.expect(contentOf(await app.live(before))).toEqual(contentOf(before));
  });

  test.skipIf(!helm4)("outlives Helm's rollback in the record, and its target Helm's uninstall", async (context) => {
    const { expect } = context;
    const app = await release(context);
    const theirs = await app.place(configMap('theirs'));
    const runHelm = async (...args) =>
      expect(await helm(helm4, [...args, '-n', app.namespace])).toMatchObject({ code: 0 });
    const chart = [configMap('own'), injection(configMap('theirs', { added: '1' }))];
    await app.deploy([configMap('own')]);
    await app.deploy(chart);
    await runHelm('rollback', app.name, '1');
    await app.deploy([configMap('own')]);
    expect(contentOf(await app.live(theirs))).toEqual(contentOf(theirs));

    await app.deploy(chart);
    await runHelm('uninstall', app.name);
    expect(await app.live(configMap('own'))).toBeUndefined();
    expect((await app.live(theirs)).metadata.uid).toBe(theirs.metadata.uid);
  });
});
