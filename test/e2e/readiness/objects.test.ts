import { describe, expect, test } from 'vitest';
import { refOf } from '../../../src/base/object.ts';
import { cluster, eventually } from '../../support/cluster.ts';
import { customKind } from '../../support/objects.ts';
import { deployment, scene, setStatus } from './scene.ts';

const FOREVER = 600_000;
const configMap = (metadata) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', ...metadata } });
const claim = (storageClassName) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
const readiness = (status) => ({ conditions: [{ type: 'Ready', status }] });

async function createForTest({ onTestFinished }, object) {
  const created = await cluster.create(object);
  onTestFinished(() => cluster.delete(refOf(created)));
  return created;
}

/** Defines a kind, with that schema for its status if there is one, and gives a maker of its objects. */
async function defineWidget(context, ready, status) {
  const { apiVersion, definition, widget } = customKind();
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const properties = { spec: open, ...(status && { status: { ...open, ...status } }) };
  await ready(await createForTest(context, definition(properties, ['v1'], status ? { status: {} } : {})));
  await eventually(async () => (await cluster.discovery({ refresh: true })).find(apiVersion, 'Widget'));
  return (spec = {}, name = 'widget') => widget(name, spec);
}

describe.concurrent('a custom resource', () => {
  test('is awaited while its controller works, for each generation', async (context) => {
    const { apply, begin, ready, said } = await scene(context, { patience: { firstAnswer: FOREVER } });
    const widget = await defineWidget(context, ready, {});
    const created = await apply(widget());
    const first = begin(created);
    await setStatus(created, { observedGeneration: 1, ...readiness('False') });
    await said('Ready is False');
    await setStatus(created, readiness('True'));
    expect(await first.done).toBe('ready');

    const second = begin(await apply(widget({ size: 2 })));
    await said('to see the change');
    await setStatus(created, {
      observedGeneration: 2,
      conditions: [{ type: 'Stalled', status: 'True', reason: 'TooBig' }],
    });
    expect((await second.done).message).toContain('TooBig');
  });

  test('is not failed by the failure that its change repairs', async (context) => {
    const { apply, begin, ready, said } = await scene(context, { patience: { oldFailure: FOREVER } });
    const widget = await defineWidget(context, ready, {});
    const broken = await setStatus(await apply(widget()), { phase: 'Failed' });
    const wait = begin(await apply(widget({ size: 2 })));
    await said('from before this change');
    await setStatus(broken, { phase: 'Running' });
    expect(await wait.done).toBe('ready');
  });

  test('that nobody answers is let go, whatever its defaults say, and the next at once', async (context) => {
    const { deploy, events, ready } = await scene(context, { patience: { firstAnswer: 500 } });
    const widget = await defineWidget(context, ready, { default: { observedGeneration: -1 } });
    await deploy(widget({}, 'first'));
    await deploy(widget({}, 'second'));
    expect(events.filter(({ ref }) => ref.kind === 'Widget').map(({ ref }) => ref.name)).toEqual(['first']);
  });

  test('that can have no status gets no grace', async (context) => {
    const { deploy, ready } = await scene(context, { patience: { firstAnswer: FOREVER } });
    const widget = await defineWidget(context, ready, undefined);
    await expect(deploy(widget())).resolves.toMatchObject({ kind: 'Widget' });
  });

  test('waits for an operator that is still starting', async (context) => {
    const { apply, begin, ready, said } = await scene(context, { patience: { firstAnswer: 0 } });
    const widget = await defineWidget(context, ready, {});
    begin(await apply(deployment('operator', 'sandbox/never-ready')));
    const created = await apply(widget());
    const wait = begin(created);
    await said('Unhealthy');
    expect(wait.outcome).toBe('waiting');
    await setStatus(created, readiness('True'));
    expect(await wait.done).toBe('ready');
  });
});

describe.concurrent('claims and load balancers', () => {
  test('a claim is awaited until it is bound', async (context) => {
    const { apply, ready } = await scene(context);
    const applied = await apply(claim('standard'));
    await ready(applied);
    expect((await cluster.get(refOf(applied))).status.phase).toBe('Bound');
  });

  test.for([
    ['its class', undefined],
    ['its events', [{ apiGroups: [''], resources: ['persistentvolumeclaims', 'events'], verbs: ['list', 'watch'] }]],
  ])('a claim that waits for a pod is let go, by %s', async ([, rules], context) => {
    const { apply, ready, namespace } = await scene(context, { rules });
    await createForTest(context, {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: namespace },
      provisioner: 'sandbox/simulated',
      volumeBindingMode: 'WaitForFirstConsumer',
    });
    const applied = await apply(claim(namespace));
    await ready(applied);
    expect((await cluster.get(refOf(applied))).status.phase).toBe('Pending');
  });

  test('a Service is not judged by its state before the write', async (context) => {
    const { apply, deploy, ready } = await scene(context);
    const service = (name, type) => ({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name },
      spec: { type, ports: [{ port: 80 }] },
    });
    await apply(service('web', 'ClusterIP'));
    await deploy(service('other', 'LoadBalancer'));
    const applied = await apply(service('web', 'LoadBalancer'));
    await ready(applied);
    expect((await cluster.get(refOf(applied))).status.loadBalancer.ingress).toHaveLength(1);
  });
});

describe.concurrent.for([
  ['watching', undefined],
  ['polling', [{ apiGroups: ['', 'apps'], resources: ['configmaps', 'deployments'], verbs: ['get'] }]],
])('coming and going, by %s', ([, rules]) => {
  test('present gives the object once it exists', async (context) => {
    const { apply, namespace, said, stop, tracker } = await scene(context, { rules });
    const present = tracker.present(refOf(configMap({ namespace })), stop.signal);
    await said('does not exist yet');
    const { metadata } = await apply(configMap());
    expect((await present).metadata.uid).toBe(metadata.uid);
  });

  test('gone names the finalizers, and is not misled by a successor', async (context) => {
    const { apply, said, stop, tracker } = await scene(context, { rules });
    const held = await apply(configMap({ finalizers: ['example.com/hold'] }));
    await cluster.delete(refOf(held));
    const gone = tracker.gone(refOf(held), held.metadata.uid, stop.signal);
    await said('held by finalizers: example.com/hold');
    expect(await tracker.explainWaiting()).toEqual([expect.stringContaining('example.com/hold')]);
    await cluster.patch(refOf(held), 'merge', { metadata: { finalizers: null } });
    await gone;
    await apply(configMap());
    await tracker.gone(refOf(held), held.metadata.uid, stop.signal);
    expect(await tracker.explainWaiting()).toEqual([]);
  });

  test('an object that is deleted or replaced fails its wait', async (context) => {
    const { apply, begin, said } = await scene(context, { rules });
    const original = await apply(deployment('web', 'sandbox/never-ready'));
    const wait = begin(original);
    await said('0 of 1 replicas ready');
    await cluster.delete(refOf(original));
    expect((await wait.done).message).toContain('it was deleted');
    await apply(deployment('web', 'app:1'));
    expect((await begin(original).done).message).toContain('it was replaced');
  });
});

test('a user who may not even get the object is told so', async (context) => {
  const { deploy } = await scene(context, { rules: [] });
  await expect(deploy(deployment('web', 'app:1'))).rejects.toMatchObject({ code: 'forbidden' });
});
