import { describe, test } from 'vitest';
import { cluster, eventually, uniqueName } from '../../support/cluster.ts';
import { claim, configMap, deployment, hook, job, kept, statefulSet } from '../../support/objects.ts';
import { release } from '../../support/release.ts';
import { scene } from '../release/scene.ts';

const data = claim('data');
const mounting = (name, workload = job) =>
  workload(name, { pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } });
const podOf = ({ metadata, spec }) => ({ apiVersion: 'v1', kind: 'Pod', metadata, spec: spec.template.spec });
const podsIn = ({ namespace }) => cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace });

describe.concurrent('a claim that finished hooks have mounted', () => {
  test('goes with an uninstall, and their other pods stay', async (context) => {
    const app = await release(context);
    const generated = { ...mounting('seed'), metadata: { generateName: 'seed-' } };
    const installing = [podOf(mounting('migrate')), generated, podOf(job('notify'))];
    await app.deploy([
      data,
      ...installing.map((one) => hook(one, 'post-install')),
      hook(mounting('backup'), 'pre-delete'),
    ]);
    await app.uninstall('--timeout', '60s');
    context.expect(await app.live(data)).toBeUndefined();
    context.expect((await podsIn(app)).map(({ metadata }) => metadata.name)).toEqual(['notify']);
    context.expect(await app.live(job('backup'))).toBeDefined();
  });

  test('is made anew if it is a hook that its policy deleted', async (context) => {
    const app = await release(context);
    const events = 'pre-install,pre-upgrade';
    const hooks = [
      hook(data, events, { deletePolicy: 'hook-succeeded' }),
      hook(mounting('work'), events, { weight: 1 }),
    ];
    await app.deploy(hooks);
    const { uid } = (await app.live(data)).metadata;
    await app.deploy([...hooks, configMap('a')], '--timeout', '60s');
    context.expect((await app.live(data)).metadata.uid).not.toBe(uid);
  });

  test("is left to someone else's finished pod", async (context) => {
    const app = await release(context);
    await app.deploy([data, hook(mounting('migrate'), 'post-install')]);
    const foreign = podOf(mounting('migrate'));
    await app.place(foreign);
    await eventually(async () => (await app.live(foreign)).status.phase === 'Succeeded');
    await app.uninstall('--no-wait');
    const staying = (await podsIn(app)).filter(({ metadata }) => !metadata.deletionTimestamp);
    context.expect(staying.map(({ metadata }) => metadata.name)).toEqual(['migrate']);
  });
});

describe.concurrent('an uninstall', () => {
  /** A volume, and a claim that is bound to it. */
  function pair({ onTestFinished }) {
    const name = uniqueName('volume');
    const ref = { apiVersion: 'v1', kind: 'PersistentVolume', name };
    onTestFinished(() => cluster.delete(ref));
    const common = { accessModes: ['ReadWriteOnce'], storageClassName: name };
    const spec = { ...common, capacity: { storage: '1Gi' }, hostPath: { path: '/data' } };
    const volume = { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec };
    return { ref, volume, bound: { ...data, spec: { ...data.spec, ...common, volumeName: name } } };
  }

  const users = {
    'a kept claim': (bound) => [kept(bound)],
    "a StatefulSet's claim": (bound) => [statefulSet('db', { spec: { volumeClaimTemplates: [bound] } })],
    'the claim of a kept workload': (bound) => [bound, kept(mounting('web', deployment))],
  };
  test.for(Object.keys(users))('leaves the volume of %s, for the next install', async (name, context) => {
    const app = await release(context);
    const { ref, volume, bound } = pair(context);
    const chart = [volume, ...users[name](bound)];
    await app.deploy(chart);
    const { uid } = (await cluster.get(ref)).metadata;
    context.expect((await app.uninstall('--timeout', '60s')).stdout).toMatch(/PersistentVolume \S+: .* is bound to it/);
    await app.deploy(chart, '--timeout', '60s');
    const { metadata } = await cluster.get(ref);
    context.expect([metadata.uid, metadata.deletionTimestamp]).toEqual([uid, undefined]);
  });

  test('deletes a volume whose claim goes too', async (context) => {
    const app = await release(context);
    const { ref, volume, bound } = pair(context);
    await app.deploy([volume, bound, mounting('web', deployment)]);
    await app.uninstall();
    context.expect(await cluster.get(ref)).toBeUndefined();
  });
});

test('a claim that was enlarged by hand is refused with the size to ask for', async (context) => {
  const app = await release(context);
  await app.deploy([data]);
  await app.edit(data, { spec: { resources: { requests: { storage: '5Gi' } } } });
  await eventually(async () => (await app.live(data)).status.capacity.storage === '5Gi');
  context.expect(await app.refused([data])).toContain('ask for the 5Gi that it has');
});

test('a claim grows in the deploy that lets its class expand', async (context) => {
  const [app, name] = [await release(context), uniqueName('class')];
  const storage = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name },
    provisioner: 'a.test/b',
  };
  context.onTestFinished(() => app.remove(storage));
  const sized = (size) => ({ ...data, spec: { ...claim('data', size).spec, storageClassName: name } });
  await app.deploy([storage, sized('1Gi')]);
  await app.deploy([{ ...storage, allowVolumeExpansion: true }, sized('2Gi')]);
  context.expect((await app.live(data)).spec.resources.requests.storage).toBe('2Gi');
});

describe.concurrent('a claim that a workload mounts', () => {
  const web = mounting('web', deployment);

  test('is recreated with consent, and the deploy waits for the pods that get the new one', async (context) => {
    const app = await release(context);
    const web = mounting('web', (name, options) => deployment(name, { ...options, image: 'sandbox/slow-start:1' }));
    await app.deploy([data, web]);
    const shared = { ...data, spec: { ...data.spec, accessModes: ['ReadWriteMany'] } };
    const { stderr } = await app.deploy([shared, web], '--recreate-immutable', '--allow-data-loss', '--timeout', '60s');
    context.expect(stderr).not.toContain('drift');
    context.expect((await app.live(data)).spec.accessModes).toEqual(['ReadWriteMany']);
    context.expect((await app.live(web)).status.availableReplicas).toBe(1);
  });

  test('keeps its pods, and so its data, if someone else has deleted it', async (context) => {
    const app = await scene(context);
    const chart = [data, web, hook(mounting('seed'), 'post-install')];
    await app.deploy(chart);
    await app.remove(data);
    const running = app.start(['deploy', app.name, app.chart(chart)]);
    await running.says('until no pod names it');
    context
      .expect((await podsIn(app)).map(({ metadata }) => metadata.deletionTimestamp))
      .toEqual([undefined, undefined]);
  });
});
