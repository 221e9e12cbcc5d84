import { describe, expect, test } from 'vitest';
import { refOf } from '../../../src/base/object.ts';
import { cluster, eventually } from '../../support/cluster.ts';
import { claim } from '../../support/objects.ts';
import { deployment, job, scene, workload } from './scene.ts';

const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable('it became ready'),
    (error) => error,
  );
const podsIn = (namespace, app) =>
  cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace, labelSelector: `app=${app}` });

/** What admission says to such a pod now. It learns of quotas and limits a little after they are written. */
const admissionOf = (namespace, spec) =>
  cluster
    .create({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'trial', namespace }, spec }, { dryRun: true })
    .then(
      () => 'admitted',
      (error) => error.message,
    );

/** A controller records an event some time after the fact. */
async function hasEvent({ metadata: { namespace, uid } }, reason) {
  const fieldSelector = `involvedObject.uid=${uid},reason=${reason}`;
  return (await cluster.list({ apiVersion: 'v1', kind: 'Event', namespace, fieldSelector })).length > 0;
}

describe.concurrent('a healthy rollout', () => {
  test.for(KINDS)('of a %s is awaited for the generation just applied', async (kind, context) => {
    const { deploy, namespace } = await scene(context);
    await deploy(workload(kind, 'web', 'app:1'));
    await deploy(workload(kind, 'web', 'sandbox/slow-start:1'));
    const pods = await cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace });
    const running = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
    const states = running.flatMap(({ status }) => status.containerStatuses.map(({ image, ready }) => [image, ready]));
    expect(states).toEqual(Array(kind === 'DaemonSet' ? 3 : 1).fill(['sandbox/slow-start:1', true]));
  });

  test('costs one watch for all objects of a kind, and nothing once they are ready', async (context) => {
    const { apply, ready, requests } = await scene(context, { patience: { tick: 60_000, events: 60_000 } });
    async function deployAll() {
      // All are in the first list, as one that the watch is slow to bring would be read by itself.
      const applied = await Promise.all(['a', 'b', 'c'].map((name) => apply(deployment(name, 'sandbox/slow-start:1'))));
      await Promise.all(applied.map((object) => ready(object)));
    }
    await deployAll();
    await deployAll();
    expect((await requests()).sort()).toEqual(['list deployments', 'watch deployments']);
  });

  test('may restart while its database starts', async (context) => {
    const { apply, begin, namespace, said } = await scene(context);
    async function recover(app) {
      const [pod] = await podsIn(namespace, app);
      await cluster.patch(refOf(pod), 'strategic', { spec: { containers: [{ name: 'app', image: 'app:1' }] } });
    }
    const db = begin(await apply(deployment('db', 'sandbox/never-ready')));
    const web = begin(await apply(deployment('web', 'sandbox/crash-loop')));
    await Promise.all([said('Unhealthy'), said('CrashLoopBackOff')]);
    await eventually(async () => (await podsIn(namespace, 'web'))[0].status.containerStatuses[0].restartCount >= 5);
    await recover('web');
    expect(await web.done).toBe('ready');
    await recover('db');
    expect(await db.done).toBe('ready');
  });

  test('needs no right but to get the object', async (context) => {
    const rules = [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['get'] }];
    const { deploy, requests } = await scene(context, { rules });
    await deploy(deployment('web', 'sandbox/slow-start:1'), { logs: true });
    expect(await requests()).toContain('get deployments');
  });
});

describe.concurrent('a doomed rollout', () => {
  test.for(KINDS)('of a %s fails with pod, container, reason, events and logs', async (kind, context) => {
    const { deploy } = await scene(context);
    const error = await failureOf(deploy(workload(kind, 'web', 'sandbox/crash-loop')));
    expect(error.code).toBe('not-ready');
    expect(error.message).toMatch(/\/web failed: pod web-.*, container app: CrashLoopBackOff, last exited with code 1/);
    expect(error.details.join('\n')).toMatch(/event BackOff.*last log lines of app:.*crashed with exit code 1/s);
  });

  test.for(['RollingUpdate', 'Recreate'])('does not fail its fix (%s)', async (type, context) => {
    const { deploy } = await scene(context);
    await failureOf(deploy(deployment('web', 'sandbox/crash-loop', { strategy: { type } })));
    const policy = { failuresAllowedPerReplica: 0 };
    const fix = deployment('web', 'sandbox/slow-start:3', { strategy: { type } });
    await expect(deploy(fix, { policy })).resolves.toMatchObject({ status: { availableReplicas: 1 } });
  });

  test('fails beside another that crashes too', async (context) => {
    const { deploy } = await scene(context);
    const errors = await Promise.all(
      ['a', 'b'].map((name) => failureOf(deploy(deployment(name, 'sandbox/crash-loop')))),
    );
    expect(errors.map(({ code }) => code)).toEqual(['not-ready', 'not-ready']);
  });

  test('fails when its image cannot be pulled', async (context) => {
    const { deploy } = await scene(context, { patience: { imagePull: 1000 } });
    const error = await failureOf(deploy(deployment('web', 'sandbox/pull-error')));
    expect(error.message).toMatch(/container app: (ErrImagePull|ImagePullBackOff)/);
    expect(error.details.join('\n')).toContain('Failed to pull image');
  });

  test('fails at its progress deadline, which the next deploy does not inherit', async (context) => {
    const { deploy } = await scene(context);
    const error = await failureOf(deploy(deployment('web', 'sandbox/never-ready', { progressDeadlineSeconds: 1 })));
    expect(error.message).toContain('ProgressDeadlineExceeded');
    await deploy(deployment('web', 'sandbox/slow-start:1'));
  });

  test('fails when nothing happens for too long', async (context) => {
    const { deploy } = await scene(context);
    const error = await failureOf(
      deploy(deployment('web', 'sandbox/never-ready'), { policy: { noActivityTimeoutMs: 1000 } }),
    );
    expect(error.message).toContain('no activity for 1s');
  });

  test('of a StatefulSet names the outdated pod that blocks its fix', async (context) => {
    const { deploy } = await scene(context);
    await deploy(workload('StatefulSet', 'db', 'app:1', { replicas: 2 }));
    await failureOf(deploy(workload('StatefulSet', 'db', 'sandbox/crash-loop', { replicas: 2 })));
    const stuck = [];
    const onStuckPod = (pod) => {
      stuck.push(pod.metadata.name);
      void cluster.delete(refOf(pod), { uid: pod.metadata.uid });
    };
    await deploy(workload('StatefulSet', 'db', 'app:1', { replicas: 2 }), { onStuckPod });
    expect(stuck).toEqual(['db-1']);
  });
});

describe.concurrent('a wait that lasts', () => {
  test('says why a pod has no node, and a timeout can still explain it', async (context) => {
    const { apply, begin, said, stop, tracker } = await scene(context);
    const wait = begin(await apply(deployment('web', 'app:1', {}, { nodeSelector: { disk: 'none' } })));
    await said('Unschedulable');
    stop.abort(new Error('timed out'));
    expect((await wait.done).message).toBe('timed out');
    expect((await tracker.explainWaiting()).join('\n')).toMatch(
      /^Deployment .*\/web: 0 of 1.*\n {2}pod web-.*didn't match/s,
    );
  });

  test.for(['Deployment', 'StatefulSet'])('says that a quota refuses the pods of a %s', async (kind, context) => {
    const { apply, begin, namespace, said } = await scene(context);
    await apply({
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { name: 'none' },
      spec: { hard: { pods: '0' } },
    });
    const web = workload(kind, 'web', 'app:1');
    await eventually(async () => (await admissionOf(namespace, web.spec.template.spec)).includes('exceeded quota'));
    const wait = begin(await apply(web));
    await said('exceeded quota');
    expect(wait.outcome).toBe('waiting');
  });
});

describe.concurrent('pods that the server refuses', () => {
  // A template may have such an image, but a pod may not.
  const INVALID = ' app:1';
  const make = (kind, image) => (kind === 'Job' ? job('web', image) : workload(kind, 'web', image));

  test.for([...KINDS, 'ReplicaSet', 'Job'])('fail a %s if they are invalid', async (kind, context) => {
    const { deploy } = await scene(context);
    const error = await failureOf(deploy(make(kind, INVALID)));
    expect(error.message).toMatch(/refuses its pods: Pod "web-.*" is invalid: .*image.*whitespace/);
  });

  test.for(KINDS)('fail an upgrade of a %s, but not its fix', async (kind, context) => {
    const { deploy } = await scene(context, { patience: { events: 0, tick: 50 } });
    await deploy(make(kind, 'app:1'));
    expect((await failureOf(deploy(make(kind, INVALID)))).message).toContain('is invalid');
    await deploy(make(kind, 'sandbox/slow-start:2'));
  });

  test('are awaited if they were invalid only before the deploy, as their controller backs off', async (context) => {
    const { apply, deploy, namespace, ready } = await scene(context, { patience: { events: 0, tick: 50 } });
    const limits = [{ type: 'Container', default: { cpu: '100m' } }];
    const range = await apply({ apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'low' }, spec: { limits } });
    const containers = [{ name: 'app', image: 'app:1', resources: { requests: { cpu: '200m' } } }];
    const web = deployment('web', 'app:1', {}, { containers });
    expect((await failureOf(deploy(web))).message).toContain('is invalid');
    await cluster.delete(refOf(range));
    await eventually(async () => (await admissionOf(namespace, { containers })) === 'admitted');
    // Times of events are in whole seconds.
    const mendedAt = Date.now();
    await eventually(() => Date.now() - mendedAt > 1000);
    await ready(await apply(web));
  });

  test('fail a StatefulSet whose claims are invalid', async (context) => {
    const { deploy } = await scene(context);
    const volumeClaimTemplates = [
      { metadata: { name: 'data', labels: { tier: 'not valid' } }, spec: claim('data').spec },
    ];
    const error = await failureOf(deploy(workload('StatefulSet', 'web', 'app:1', { volumeClaimTemplates })));
    expect(error.message).toContain('PersistentVolumeClaim "data-web-0" is invalid');
  });

  test.for([
    ['app:1', 'ready'],
    [INVALID, 'is invalid'],
  ])('are awaited while their account is missing, and then judged (%s)', async ([image, outcome], context) => {
    const { apply, begin, said } = await scene(context, { patience: { events: 0 } });
    const wait = begin(await apply(deployment('web', image, {}, { serviceAccountName: 'late' })));
    await said('not found');
    expect(wait.outcome).toBe('waiting');
    await apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'late' } });
    expect(String(await wait.done)).toContain(outcome);
  });
});

describe.concurrent('Jobs and logs', () => {
  test('a failed Job fails with its logs', async (context) => {
    const { deploy } = await scene(context);
    const error = await failureOf(deploy(job('migrate', 'sandbox/crash-loop')));
    expect(error.message).toContain('BackoffLimitExceeded');
    expect(error.details.join('\n')).toMatch(/container app: exited with code 1.*crashed with exit code 1/s);
  });

  test('only a fleeting Job of one completion is done as soon as its pod is', async (context) => {
    const { apply, begin, events } = await scene(context);
    async function start(name, completions, isFleeting) {
      // No controller answers to this name, so the Job itself never says that it is complete.
      const applied = await apply(job(name, 'app:1', { completions, managedBy: 'example.com/nobody' }));
      const owner = { apiVersion: 'batch/v1', kind: 'Job', name, uid: applied.metadata.uid, controller: true };
      const metadata = { name, ownerReferences: [owner] };
      await apply({ apiVersion: 'v1', kind: 'Pod', metadata, spec: applied.spec.template.spec });
      const wait = begin(applied, { hook: true, logs: true, isFleeting });
      await eventually(() => events.some(({ type, pod }) => type === 'log' && pod === name));
      return wait;
    }
    const others = [await start('stays', 1, false), await start('twice', 2, true)];
    expect(await (await start('fleeting', 1, true)).done).toBe('ready');
    expect(others.map(({ outcome }) => outcome)).toEqual(['waiting', 'waiting']);
  });

  test('a Job with retries left is awaited', async (context) => {
    const { apply, begin, said } = await scene(context);
    const wait = begin(await apply(job('migrate', 'sandbox/crash-loop', { backoffLimit: 6 })));
    await said('1 failed');
    expect(wait.outcome).toBe('waiting');
  });

  test.for([
    ['app:1', 'Completed', 'ready'],
    ['sandbox/crash-loop', 'BackoffLimitExceeded', expect.objectContaining({ code: 'not-ready' })],
  ])('a Job of %s that was cleaned up unseen keeps its outcome', async ([image, reason, outcome], context) => {
    const { apply, begin } = await scene(context);
    const applied = await apply(job('migrate', image, { ttlSecondsAfterFinished: 0 }));
    await eventually(async () => !(await cluster.get(refOf(applied))) && hasEvent(applied, reason));
    expect(await begin(applied).done).toEqual(outcome);
  });

  test('a Job that is deleted before its end has not succeeded, though it has a time to live', async (context) => {
    const { apply, begin } = await scene(context);
    const applied = await apply(job('migrate', 'sandbox/never-ready', { ttlSecondsAfterFinished: 0 }));
    const watched = begin(applied);
    await eventually(() => hasEvent(applied, 'SuccessfulCreate'));
    await cluster.delete(refOf(applied), { propagation: 'Background' });
    expect((await watched.done).message).toContain('it was deleted');
    expect((await begin(applied).done).message).toContain('it was deleted');
  });

  test.for(['app:1', 'sandbox/slow-start:1'])('a hook of %s has shown all its lines once', async (image, context) => {
    const { deploy, lines } = await scene(context);
    const hook = job('migrate', image);
    await deploy(hook, { hook: true, logs: true });
    await deploy(
      { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'check' }, spec: hook.spec.template.spec },
      { hook: true, logs: true },
    );
    const expected = [`sandbox: starting app from ${image} (simulated)`, 'sandbox: app is done'];
    expect(lines()).toEqual([...expected, ...expected]);
  });

  test('a rollout shows the new pods’ filtered logs and events', async (context) => {
    const { apply, begin, deploy, events, lines } = await scene(context);
    await deploy(deployment('web', 'app:1'));
    // Events show only while the rollout lasts, so it is held until one has.
    const next = (minReadySeconds) => apply(deployment('web', 'sandbox/slow-start:2', { minReadySeconds }));
    const wait = begin(await next(300), { logs: true, policy: { hideLines: { '*': 'is ready' } } });
    await eventually(() => events.some(({ reason }) => reason === 'Unhealthy'));
    await next(0);
    expect(await wait.done).toBe('ready');
    expect(lines()).toEqual(['sandbox: starting app from sandbox/slow-start:2 (simulated)']);
    expect(events).toContainEqual(
      expect.objectContaining({ type: 'cluster-event', reason: 'Unhealthy', warning: true }),
    );
  });
});
