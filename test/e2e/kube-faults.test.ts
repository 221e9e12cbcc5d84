import { describe, test } from 'vitest';
import { refOf } from '../../src/base/object.ts';
import { connect } from '../../src/kube/connect.ts';
import { cluster, eventually, freshNamespace, uniqueName } from '../support/cluster.ts';
import { faultProxy } from '../support/fault-proxy.ts';

const namespace = await freshNamespace('faults');
const manager = { fieldManager: 'test' };
const isWrite = (request) => request.write;
const configMap = (group, data = { a: '1' }) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: uniqueName(), namespace, labels: { group } },
  data,
});
const inGroup = (group) => ({ apiVersion: 'v1', kind: 'ConfigMap', namespace, labelSelector: `group=${group}` });
const many = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

async function through({ onTestFinished }, proxyOptions = {}, connectOptions = {}) {
  const proxy = await faultProxy(proxyOptions);
  const client = await connect({ kubeconfig: proxy.kubeconfig, ...connectOptions });
  onTestFinished(() => {
    client.close();
    proxy.close();
  });
  return { proxy, client };
}

function mirror(client, group) {
  const names = new Set();
  const state = { names, syncs: 0 };
  const onEvent = (event) => {
    if (event.type === 'sync') {
      state.syncs++;
      names.clear();
      for (const object of event.objects) names.add(object.metadata.name);
    } else names[event.type === 'deleted' ? 'delete' : 'add'](event.object.metadata.name);
  };
  state.done = client.watch(inGroup(group), onEvent, { signal: new AbortController().signal });
  return state;
}

describe.concurrent.for([{ http1: false }, { http1: true, path: '/k8s/clusters/c-1' }])('behind %o', (front) => {
  const faults =
    'throttle server-error bad-gateway unauthorized reset disconnect stall blackhole lost-reply error-after-write cut';

  test.for(faults.split(' '))('a create rides out %s', async (fault, context) => {
    const { proxy, client } = await through(context, front, { stallTimeoutMs: 1500 });
    const object = configMap('single');
    proxy.inject(fault);
    const created = await client.create(object, manager);
    context.expect(created).toEqual(await cluster.get(refOf(object)));
    context.expect(proxy.requests.slice(0, 2).map(({ method }) => method)).toEqual(['POST', 'POST']);
  });

  test('seeded faults lose and repeat nothing', async (context) => {
    const group = uniqueName();
    const { proxy, client } = await through(context, { ...front, seed: 7, rate: 0.2, pageSize: 3 }, { concurrency: 4 });
    await client.discovery();
    const watched = mirror(client, group);
    const kept = await many(20, async (index) => {
      const metadata = { generateName: 'made-', namespace, labels: { group } };
      const created = await client.create({ ...configMap(group), metadata }, manager);
      const replaced = await client.replace({ ...created, data: { b: '2' } }, manager);
      if (index % 2) return [replaced.metadata.name];
      await client.delete(refOf(replaced), {
        uid: replaced.metadata.uid,
        resourceVersion: replaced.metadata.resourceVersion,
      });
      return [];
    });
    const names = kept.flat().sort();
    context.expect((await client.list(inGroup(group))).map(({ metadata }) => metadata.name)).toEqual(names);
    await eventually(() => [...watched.names].sort().join() === names.join(), 20_000);
    context.expect(proxy.requests.filter(({ fault }) => fault).length).toBeGreaterThan(5);
  });

  test('a watch goes on after a cut, and starts over after 410', async (context) => {
    const group = uniqueName();
    const { proxy, client } = await through(context, front);
    proxy.inject('gone', (request) => request.watch);
    proxy.inject('cut', (request) => request.watch);
    const watched = mirror(client, group);
    await eventually(() => watched.syncs === 2);
    const { metadata } = await cluster.create(configMap(group));
    await eventually(() => watched.names.has(metadata.name), 20_000);
    context.expect(watched.syncs).toBe(2);
    client.close();
    await watched.done;
  });
});

describe.concurrent('a lost reply', () => {
  test('does not turn a guarded write into a conflict', async (context) => {
    const { proxy, client } = await through(context);
    let live = await cluster.create(configMap('guarded'));
    const guard = () => ({ resourceVersion: live.metadata.resourceVersion });
    const writes = [
      () => client.replace({ ...live, data: { b: '2' } }),
      () =>
        client.patch(refOf(live), 'merge', {
          metadata: { ...guard(), finalizers: ['a.test/b'] },
          data: { b: null, c: '3' },
        }),
      () =>
        client.patch(refOf(live), 'json', [
          { op: 'test', path: '/data/c', value: '3' },
          { op: 'replace', path: '/data/c', value: '4' },
        ]),
    ];
    for (const write of writes) {
      proxy.inject('lost-reply', isWrite);
      live = await write();
    }
    context.expect(live.data).toEqual({ c: '4' });
    proxy.inject('lost-reply', isWrite);
    context.expect(await client.delete(refOf(live), guard())).toBe('terminating');
    await cluster.patch(refOf(live), 'merge', { metadata: { finalizers: null } });
  });

  test("does not pass off a rival's write as one's own", async (context) => {
    const { proxy, client } = await through(context);
    const theirs = await cluster.create(configMap('rival', { holder: 'them' }), manager);
    const ours = { ...configMap('rival', { holder: 'us' }), metadata: { name: theirs.metadata.name, namespace } };
    proxy.inject('lost-reply', isWrite);
    await context.expect(client.create(ours, manager)).rejects.toMatchObject({ reason: 'AlreadyExists' });
    await cluster.replace({ ...theirs, data: { holder: 'them again' } });
    proxy.inject('lost-reply', isWrite);
    await context.expect(client.replace({ ...theirs, data: ours.data })).rejects.toMatchObject({ reason: 'Conflict' });
  });
});

describe.concurrent('the transport', () => {
  test('starts a list over when its continue token has expired', async (context) => {
    const { proxy, client } = await through(context, { pageSize: 2 });
    await many(5, () => cluster.create(configMap('paged')));
    context.expect(await client.list(inGroup('paged'), { limit: 3 })).toHaveLength(3);
    proxy.inject('gone', (request) => request.query.has('continue'));
    context.expect(await client.list(inGroup('paged'))).toEqual(await cluster.list(inGroup('paged')));
  });

  test('opens another connection only when watches use up the streams', async (context) => {
    const { proxy, client } = await through(context, { maxStreams: 4 }, { concurrency: 2 });
    const connections = () => new Set(proxy.requests.map(({ connection }) => connection)).size;
    await many(10, () => client.list(inGroup('none')));
    context.expect(connections()).toBe(1);
    await many(6, () => mirror(client, 'none'));
    await eventually(() => proxy.requests.filter(({ watch }) => watch).length === 6);
    context.expect(await client.list(inGroup('none'))).toEqual([]);
    context.expect(connections()).toBe(2);
  });

  test('lets an urgent call pass a full queue, and ends a call when its signal aborts', async (context) => {
    const { proxy, client } = await through(context, {}, { concurrency: 1, stallTimeoutMs: 60_000 });
    const controller = new AbortController();
    proxy.inject('stall');
    const stuck = Promise.allSettled([0, 1].map(() => client.list(inGroup('none'), { signal: controller.signal })));
    await eventually(() => proxy.requests.length === 1);
    await client.list(inGroup('none'), { urgent: true });
    context.expect(client.requestCount).toBe(2);
    controller.abort('enough');
    context.expect((await stuck).map(({ reason }) => reason)).toEqual(['enough', 'enough']);
  });

  test('takes a cut log up again without repeating a line', async (context) => {
    const { proxy, client } = await through(context);
    const pod = { apiVersion: 'v1', kind: 'Pod', namespace, name: 'logger' };
    const spec = { restartPolicy: 'Never', containers: [{ name: 'app', image: 'app' }] };
    await cluster.create({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: pod.name }, spec });
    await eventually(async () => (await cluster.get(pod)).status.phase === 'Succeeded');
    const [whole, resumed] = [[], []];
    await cluster.logs(pod, (line) => whole.push(line));
    proxy.inject('cut');
    await client.logs(pod, (line) => resumed.push(line));
    context.expect(whole).toHaveLength(2);
    context.expect(resumed).toEqual(whole);
  });

  test('finds a dead connection under a watch', async (context) => {
    const { proxy, client } = await through(context, {}, { stallTimeoutMs: 1500 });
    proxy.inject('blackhole', (request) => request.watch);
    const watched = mirror(client, 'silent');
    await eventually(() => watched.syncs === 1);
    await cluster.create(configMap('silent'));
    context.expect(await eventually(() => watched.names.size, 20_000)).toBe(1);
  });

  test('reads the same discovery from a legacy server and from a revalidated cache', async (context) => {
    const stable = ({ preferred, apiVersions }) => ({
      kinds: preferred
        .filter(({ apiVersion }) => /^(v1|apps|autoscaling)/.test(apiVersion))
        .map(({ verbs, ...rest }) => rest)
        .sort((a, b) => a.kind.localeCompare(b.kind)),
      capabilities: apiVersions.filter((name) => /^(v1|apps)/.test(name)).sort(),
    });
    const legacy = await through(context, { legacyDiscovery: true });
    // The cache goes by address, and an earlier proxy may have had this one's port.
    const { proxy, client } = await through(context, { path: `/${uniqueName()}` });
    const first = stable(await client.discovery());
    context.expect(stable(await client.discovery({ refresh: true }))).toEqual(first);
    context
      .expect(proxy.requests.filter(({ path }) => path === '/api').map(({ status }) => status))
      .toEqual([200, 304]);
    legacy.proxy.inject('unavailable', ({ path }) => path === '/apis/node.k8s.io/v1', 3);
    const partial = await legacy.client.discovery();
    context.expect(stable(partial)).toEqual(first);
    context.expect(partial.unavailable).toContain('node.k8s.io/v1');
  });

  test('waits for a group that is down, and does not call its objects absent', async (context) => {
    const { proxy, client } = await through(context, { legacyDiscovery: true });
    proxy.inject('unavailable', ({ path }) => path === '/apis/flowcontrol.apiserver.k8s.io/v1', 3);
    const ref = { apiVersion: 'flowcontrol.apiserver.k8s.io/v1', kind: 'FlowSchema', name: 'exempt' };
    context.expect((await client.get(ref)).metadata.name).toBe('exempt');
  });

  test('reports a stale group of aggregated discovery', async (context) => {
    const { proxy, client } = await through(context);
    proxy.inject('partial-discovery', ({ path }) => path === '/apis');
    context.expect((await client.discovery()).unavailable).not.toEqual([]);
  });
});
