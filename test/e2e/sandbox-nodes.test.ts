import { describe, test } from 'vitest';
import { refOf } from '../../src/base/object.ts';
import { auditedRequests, cluster, eventually, freshNamespace } from '../support/cluster.ts';

const namespace = await freshNamespace('nodes');

const create = (apiVersion, kind, name, spec) =>
  cluster.create({ apiVersion, kind, metadata: { name, namespace }, spec });
const podSpec = (image, extra = {}) => ({ containers: [{ name: 'app', image }], ...extra });
const createPod = (name, image, extra?) => create('v1', 'Pod', name, podSpec(image, extra));
const workload = (app, spec) => ({
  selector: { matchLabels: { app } },
  template: { metadata: { labels: { app } }, spec },
});
const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

const until = (object, holds) =>
  eventually(async () => {
    const live = await cluster.get(refOf(object));
    return live && holds(live.status ?? {}) && live;
  });
const gone = (object) => eventually(async () => !(await cluster.get(refOf(object))));
const eventsOf = (name) =>
  cluster.list({ apiVersion: 'v1', kind: 'Event', namespace, fieldSelector: `involvedObject.name=${name}` });

async function logsOf(name, options = {}) {
  const lines = [];
  await cluster.logs({ namespace, name }, (line) => lines.push(line), options);
  return lines;
}

describe.concurrent('the simulated nodes', () => {
  test('spread a Deployment over three zones, and finish its deletion', async ({ expect }) => {
    const term = { labelSelector: { matchLabels: { app: 'spread' } }, topologyKey: 'topology.kubernetes.io/zone' };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    const spec = { replicas: 3, ...workload('spread', podSpec('web', { affinity })) };
    const deployment = await create('apps/v1', 'Deployment', 'spread', spec);
    await until(deployment, (status) => status.availableReplicas === 3);

    await cluster.delete(refOf(deployment), { propagation: 'Foreground' });
    await gone(deployment);
    expect(await cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace, labelSelector: 'app=spread' })).toEqual([]);
  });

  test('each run a pod of a DaemonSet', async ({ expect }) => {
    const set = await create('apps/v1', 'DaemonSet', 'agent', workload('agent', podSpec('agent')));
    const { status } = await until(set, (status) => status.numberReady === 3);
    expect(status.desiredNumberScheduled).toBe(3);
  });

  test.for([
    ['migrate', 'Complete'],
    ['sandbox/crash-loop', 'Failed'],
  ])('end a Job of %s as %s', async ([image, outcome], { expect }) => {
    const spec = { backoffLimit: 0, template: { spec: podSpec(image, { restartPolicy: 'Never' }) } };
    const job = await create('batch/v1', 'Job', outcome.toLowerCase(), spec);
    const { status } = await until(job, (status) => status.conditions?.some(({ type }) => type === outcome));
    expect(status.succeeded ?? status.failed).toBe(1);
  });

  test('crash in a loop, with events and the last logs', async ({ expect }) => {
    const pod = await createPod('crashing', 'sandbox/crash-loop');
    const { status } = await until(pod, (status) => status.containerStatuses?.[0].restartCount >= 2);
    expect(status.containerStatuses[0]).toMatchObject({
      ready: false,
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated: { exitCode: 1 } },
    });
    expect(await eventsOf('crashing')).toContainEqual(expect.objectContaining({ type: 'Warning', reason: 'BackOff' }));
    expect(await logsOf('crashing', { previous: true, tailLines: 1 })).toEqual([
      'sandbox: app crashed with exit code 1',
    ]);
  });

  test('fail to pull, and recover when the image is changed', async ({ expect }) => {
    const pod = await createPod('unpulled', 'sandbox/pull-error');
    await until(pod, (status) => status.containerStatuses?.[0].state.waiting.reason === 'ImagePullBackOff');
    expect((await eventsOf('unpulled')).map(({ message }) => message)).toContain('Error: ImagePullBackOff');
    await expect(logsOf('unpulled')).rejects.toThrow('is waiting to start');

    await cluster.patch(refOf(pod), 'strategic', { spec: podSpec('web') });
    await until(pod, (status) => status.containerStatuses[0].ready);
  });

  test('follow a log until its container ends', async ({ expect }) => {
    const pod = await createPod('slow', 'sandbox/slow-start:2', { restartPolicy: 'Never' });
    await until(pod, (status) => status.phase !== 'Pending');
    expect(await logsOf('slow', { follow: true })).toEqual([
      'sandbox: starting app from sandbox/slow-start:2 (simulated)',
      'sandbox: app is done',
    ]);
    await expect(logsOf('slow', { previous: true })).rejects.toThrow('previous terminated container');
  });

  test('bind a claim, grow it, and delete its volume after it', async ({ expect }) => {
    const claim = await create('v1', 'PersistentVolumeClaim', 'data', claimSpec);
    const { spec } = await until(claim, (status) => status.phase === 'Bound');
    expect(spec.storageClassName).toBe('standard');

    await cluster.patch(refOf(claim), 'merge', { spec: { resources: { requests: { storage: '2Gi' } } } });
    await until(claim, (status) => status.capacity.storage === '2Gi');
    await cluster.delete(refOf(claim));
    await gone({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: spec.volumeName } });
  });

  test('give a load balancer a host name', async ({ expect }) => {
    const service = await create('v1', 'Service', 'front', { type: 'LoadBalancer', ports: [{ port: 80 }] });
    const { status } = await until(service, (status) => status.loadBalancer.ingress);
    expect(status.loadBalancer.ingress).toEqual([{ hostname: `front.${namespace}.sandbox.invalid` }]);
  });
});

test.concurrent("the audit log holds the client's requests and none of the control plane's", async ({ expect }) => {
  const own = await freshNamespace('audit');
  const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: own } };
  await cluster.create(map, { dryRun: true });
  await cluster.create(map);
  expect(await auditedRequests({ namespace: own, verb: 'create' })).toMatchObject([
    { resource: 'configmaps', dryRun: true, write: false },
    { resource: 'configmaps', name: 'settings', status: 201, write: true },
  ]);
});
