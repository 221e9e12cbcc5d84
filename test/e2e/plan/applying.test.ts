import { describe, test } from 'vitest';
import { cluster } from '../../support/cluster.ts';
import {
  annotated,
  autoscaler,
  claim,
  configMap,
  customKind,
  deployment,
  secret,
  service,
  statefulSet,
  withPolicy,
} from '../../support/objects.ts';
import { containerOf, release } from '../../support/release.ts';

const web = (options = {}) => deployment('web', options);
const editContainer = (app, fields, options?) =>
  app.edit(web(), { spec: { template: { spec: { containers: [{ name: 'app', ...fields }] } } } }, options);
const scale = (app, replicas, fieldManager) =>
  cluster.patch(
    { apiVersion: 'apps/v1', kind: 'Deployment', namespace: app.namespace, name: 'web' },
    'merge',
    { spec: { replicas } },
    { subresource: 'scale', fieldManager },
  );

describe.concurrent('drift', () => {
  test("the chart wins and says so, and others' fields stay", async (context) => {
    const { expect } = context;
    const app = await release(context);
    const chart = [web(), configMap('a', { a: '1', b: '2' }), configMap('gone')];
    await app.deploy(chart);
    await editContainer(
      app,
      { image: 'app:hotfix', env: [{ name: 'DEBUG', value: '1' }] },
      { fieldManager: 'kubectl-set' },
    );
    await app.edit(configMap('a'), { data: { b: null } });
    await app.remove(configMap('gone'));

    const plan = await app.plan(chart);
    const change = (name) => plan.changes.find((candidate) => candidate.name === name);
    const field = 'spec.template.spec.containers[name=app]';
    expect(change('web').drift).toEqual([
      { field: `${field}.image`, managers: ['kubectl-set'], live: 'app:hotfix', planned: 'app:1' },
    ]);
    expect(change('web').patch).toEqual([
      { op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'app:1' },
    ]);
    expect(change('a').drift).toEqual([{ field: 'data.b', managers: [], planned: '2' }]);
    expect(change('gone').action).toBe('create');
    expect(plan.handEdits).toMatchObject([
      { name: 'web', manager: 'kubectl-set', fields: [`${field}.env[name=DEBUG]`] },
    ]);

    expect((await app.deploy(chart)).stderr).toMatch(
      /image was set to "app:hotfix" by kubectl-set; the chart sets it to "app:1"/,
    );
    expect(containerOf(await app.live(web()))).toMatchObject({ image: 'app:1', env: [{ name: 'DEBUG' }] });
    expect(await app.tryPlan(chart, '--exit-code')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('DEBUG'),
    });
  });

  test('a hand edit that the server drops along with a reverted one is not said to stay', async (context) => {
    const app = await release(context);
    const chart = [service('web', { type: 'ClusterIP' })];
    await app.deploy(chart);
    await app.edit(chart[0], {
      spec: { type: 'NodePort', externalTrafficPolicy: 'Local', publishNotReadyAddresses: true },
    });
    context.expect((await app.plan(chart)).handEdits).toMatchObject([{ fields: ['spec.publishNotReadyAddresses'] }]);
  });

  test('a changed label alone is found, though the generation stays', async (context) => {
    const app = await release(context);
    const chart = [{ ...web(), metadata: { name: 'web', labels: { tier: 'front' } } }];
    await app.deploy(chart);
    await app.edit(web(), { metadata: { labels: { tier: 'back' } } });
    context.expect((await app.plan(chart)).changes[0].drift).toMatchObject([{ field: 'metadata.labels.tier' }]);
  });

  test('defaults and normalisation are no diff', async (context) => {
    const app = await release(context);
    const aggregated = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: app.namespace },
      aggregationRule: {
        clusterRoleSelectors: [{ matchLabels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } }],
      },
      rules: [],
    };
    const chart = [
      statefulSet('db', {
        container: {
          resources: { requests: { cpu: '100m' }, limits: { cpu: '1000m', memory: '1000M' } },
          env: null,
          args: [],
        },
        spec: { volumeClaimTemplates: [claim('data')] },
      }),
      service('db', { clusterIP: '', type: 'NodePort' }),
      secret('s', { password: 'a long password' }),
      {
        ...configMap(
          'c',
          { empty: null },
          { labels: { blank: null }, annotations: null, creationTimestamp: null, resourceVersion: '1' },
        ),
        status: {},
      },
      aggregated,
    ];
    await app.deploy(chart);
    context
      .expect(await app.live(configMap('c')))
      .toMatchObject({ data: { empty: '' }, metadata: { labels: { blank: '' } } });
    context.expect((await app.plan(chart, '--recheck')).changes).toEqual([]);
    await app.uninstall();
  });

  test('ignored paths are set at creation, and then left alone', async (context) => {
    const app = await release(context);
    const chart = (value) => [
      withPolicy(web({ container: { args: [value] } }), { 'ignore-paths': '$.spec.template.spec.containers[*].image' }),
    ];
    await app.deploy(chart('1'));
    await editContainer(app, { image: 'app:theirs' });
    context.expect((await app.plan(chart('1'))).hasChanges).toBe(false);
    await app.deploy(chart('2'));
    context.expect(containerOf(await app.live(web()))).toMatchObject({ image: 'app:theirs', args: ['2'] });
    const [withSidecar] = chart('2');
    withSidecar.spec.template.spec.containers.unshift({ name: 'sidecar', image: 'sidecar:1' });
    await app.deploy([withSidecar]);
    context
      .expect((await app.live(web())).spec.template.spec.containers.map(({ image }) => image))
      .toEqual(['sidecar:1', 'app:theirs']);
  });
});

describe.concurrent('replicas', () => {
  const counted = (replicas, image = 'app:1') => web({ image, spec: { replicas } });

  test.for(['the chart', 'someone else'])('stay under an autoscaler of %s', async (whose, context) => {
    const app = await release(context);
    const own = whose === 'the chart' ? [autoscaler('web')] : [];
    await app.deploy([counted(2), ...own]);
    if (own.length === 0) await app.place(autoscaler('web'));
    await scale(app, 5, 'kube-controller-manager');
    context.expect((await app.plan([counted(2), ...own])).hasChanges).toBe(false);
    await app.deploy([counted(2, 'app:2'), ...own]);
    context
      .expect((await app.live(web())).spec)
      .toMatchObject({ replicas: 5, template: { spec: { containers: [{ image: 'app:2' }] } } });

    await app.remove(autoscaler('web'));
    await app.deploy([counted(2, 'app:2')]);
    context.expect((await app.live(web())).spec.replicas).toBe(2);
  });

  test('are set back where no autoscaler is', async (context) => {
    const app = await release(context);
    await app.deploy([counted(2)]);
    await scale(app, 3, 'kubectl');
    context
      .expect((await app.plan([counted(2)])).changes[0].drift)
      .toMatchObject([{ field: 'spec.replicas', managers: ['kubectl'], live: 3, planned: 2 }]);
  });

  test('stay when the chart drops the count', async (context) => {
    const app = await release(context);
    await app.deploy([counted(4)]);
    for (const image of ['app:2', 'app:3']) await app.deploy([web({ image }), autoscaler('web')]);
    context.expect((await app.live(web())).spec.replicas).toBe(4);
  });

  test('on creation are set once', async (context) => {
    const app = await release(context);
    const chart = (image) => [withPolicy(web({ image }), { 'replicas-on-creation': 3 })];
    await app.deploy(chart('app:1'));
    context.expect((await app.live(web())).spec.replicas).toBe(3);
    await scale(app, 2, 'kubectl');
    await app.deploy(chart('app:2'));
    context.expect((await app.live(web())).spec.replicas).toBe(2);
  });
});

describe.concurrent('what a client-side apply accepts', () => {
  const probe = (handler) => web({ container: { livenessProbe: handler } });
  const volume = (source) => web({ pod: { volumes: [{ name: 'v', ...source }] } });
  const env = (source) => web({ container: { env: [{ name: 'A', ...source }] } });
  const ports = (...names) => web({ container: { ports: names.map((name) => ({ name, containerPort: 80 })) } });
  const podSpec = (live) => live.spec.template.spec;

  const account = (...names) => ({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'a' },
    secrets: names.map((name) => ({ name })),
  });
  const appended = [
    { name: 'A', value: '1' },
    { name: 'B', value: '$(A)' },
    { name: 'A', value: '$(A):x' },
  ];
  const blankProtocol = (image) => web({ image, container: { ports: [{ containerPort: 80, protocol: '' }] } });

  const cases = [
    [
      'a variable is appended to',
      web(),
      web({ container: { env: appended } }),
      (live) => containerOf(live).env,
      appended,
    ],
    [
      'a protocol is empty',
      blankProtocol('app:1'),
      blankProtocol('app:2'),
      (live) => containerOf(live).ports.length,
      1,
    ],
    ['any other list repeats an item', account('a', 'a'), account('a', 'a', 'b'), (live) => live.secrets.length, 3],
    [
      'an argument or a selector is null',
      web(),
      web({ container: { args: ['--prefix', null] }, pod: { nodeSelector: { disk: null } } }),
      (live) => [containerOf(live).args, podSpec(live).nodeSelector],
      [['--prefix', ''], { disk: '' }],
    ],
    [
      'a default strategy becomes Recreate',
      web(),
      web({ spec: { strategy: { type: 'Recreate' } } }),
      (live) => live.spec.strategy,
      { type: 'Recreate' },
    ],
    [
      'a default update strategy becomes OnDelete',
      statefulSet('s'),
      statefulSet('s', { spec: { updateStrategy: { type: 'OnDelete' } } }),
      (live) => live.spec.updateStrategy,
      { type: 'OnDelete' },
    ],
    [
      'a probe changes its handler',
      probe({ httpGet: { port: 80 } }),
      probe({ exec: { command: ['true'] } }),
      (live) => containerOf(live).livenessProbe.httpGet,
      undefined,
    ],
    [
      'a volume changes its type',
      volume({}),
      volume({ downwardAPI: {} }),
      (live) => Object.keys(podSpec(live).volumes[0]).sort(),
      ['downwardAPI', 'name'],
    ],
    [
      'a value becomes a reference',
      env({ value: '1' }),
      env({ valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }),
      (live) => containerOf(live).env[0].value,
      undefined,
    ],
    [
      'a service account is dropped',
      web({ pod: { serviceAccountName: 'default' } }),
      web(),
      (live) => podSpec(live).serviceAccountName,
      undefined,
    ],
    [
      'a key is dropped from stringData',
      secret('s', { a: '1', b: '2' }),
      secret('s', { a: '1' }),
      (live) => Object.keys(live.data),
      ['a'],
    ],
    [
      'a port gets a second name',
      ports('http'),
      ports('http', 'metrics'),
      (live) => containerOf(live).ports.map(({ name }) => name),
      ['http', 'metrics'],
    ],
    [
      'a port loses its second name',
      ports('http', 'metrics'),
      ports('http'),
      (live) => containerOf(live).ports.map(({ name }) => name),
      ['http'],
    ],
    [
      'a Service changes its port',
      service('s'),
      service('s', { ports: [{ name: 'http', port: 81 }] }),
      (live) => live.spec.ports.map(({ port }) => port),
      [81],
    ],
    [
      'a load balancer becomes a plain Service',
      service('s', { type: 'LoadBalancer' }),
      service('s'),
      (live) => [live.spec.type, live.spec.ports[0].nodePort],
      ['ClusterIP', undefined],
    ],
    [
      'a Service becomes an external name',
      service('s'),
      service('s', { type: 'ExternalName', externalName: 'example.com' }),
      (live) => live.spec.clusterIP,
      undefined,
    ],
  ];

  for (const origin of ['davit', 'a plain create']) {
    test.for(cases)(`after ${origin}: %s`, async ([, before, after, read, expected], context) => {
      const app = await release(context);
      if (origin !== 'davit')
        await cluster.create(
          { ...before, metadata: { ...before.metadata, namespace: app.namespace } },
          { fieldManager: 'kubectl-create' },
        );
      await app.deploy([before], '--take-ownership', '--no-wait');
      const { uid } = (await app.live(before)).metadata;
      await app.deploy([after], '--no-wait');
      const live = await app.live(after);
      context.expect([live.metadata.uid, read(live)]).toEqual([uid, expected]);
      context.expect((await app.plan([after], '--recheck')).changes).toEqual([]);
    });
  }

  test('a repeated variable has its last value, with a warning', async (context) => {
    const app = await release(context);
    const { stderr } = await app.deploy([
      web({
        container: {
          env: [
            { name: 'A', value: '1' },
            { name: 'A', value: '2' },
          ],
        },
      }),
    ]);
    context.expect(stderr).toMatch(/warning: .*variable A more than once/);
    context.expect(containerOf(await app.live(web())).env).toEqual([{ name: 'A', value: '2' }]);
  });

  test('an unknown field is left out on request, and from then on, but a new one is refused', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const stray = (image, more = {}) => [
      web({ image, container: { foo: 1, ports: [{ containerPort: 80, 'a.b': 1 }], ...more } }),
    ];
    expect(await app.refused(stray('app:1'))).toContain('--disable-openapi-validation');
    await app.deploy(stray('app:1'), '--disable-openapi-validation', '--no-wait');
    expect((await app.deploy(stray('app:2'), '--no-wait')).stderr).toContain(
      'does not know spec.template.spec.containers[name=app].foo',
    );
    expect(containerOf(await app.live(web())).image).toBe('app:2');
    expect(await app.refused(stray('app:2', { bar: 1 }))).toContain('.bar');
  });

  test('a custom resource may have nulls', async (context) => {
    const { crd, widget } = customKind();
    const app = await release(context);
    await app.deploy([crd(['size', 'colour']), widget('w', { size: 's', colour: null })]);
    await app.deploy([crd(['size', 'colour']), annotated(widget('w', { size: null, colour: 'red' }), { a: 'b' })]);
    context.expect((await app.live(widget('w'))).spec).toEqual({ colour: 'red' });
    await app.uninstall();
  });
});
