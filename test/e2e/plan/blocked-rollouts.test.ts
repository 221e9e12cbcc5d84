import { describe, test } from 'vitest';
import { eventually } from '../../support/cluster.ts';
import { annotated, autoscaler, configMap, deployment, hook, job, service, withPolicy } from '../../support/objects.ts';
import { release } from '../../support/release.ts';

const object = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const quota = (pods) => object('v1', 'ResourceQuota', 'quota', { hard: { pods } });
const limits = object('v1', 'LimitRange', 'limits', { limits: [{ type: 'Container', max: { cpu: '1' } }] });
const firewall = (app) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', app, { podSelector: { matchLabels: { app } } });

/** On every node, and on none with a pod of another of these. */
function exclusive(name) {
  const apart = { labelSelector: {}, topologyKey: 'kubernetes.io/hostname' };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
  return deployment(name, { pod: { affinity }, spec: { replicas: 3 } });
}

describe.concurrent('a rollout is not blocked by', () => {
  const cases = {
    'a dropped quota': [[quota('1'), deployment('web')], [deployment('web', { spec: { replicas: 2 } })]],
    'dropped limits': [
      [limits, deployment('web')],
      [deployment('web', { container: { resources: { limits: { cpu: '2' } } } })],
    ],
    'a dropped workload that fills the quota': [
      [deployment('old'), quota('1')],
      [deployment('new'), quota('1')],
    ],
    'a dropped workload that fills the nodes': [[exclusive('old')], [exclusive('new')]],
  };
  test.for(Object.keys(cases))('%s', async (name, context) => {
    const app = await release(context);
    const [before, after] = cases[name];
    await app.deploy(before);
    await app.deploy(after, '--timeout', '90s', '--rollback-on-failure');
    context.expect(await app.live(before[0])).toBeUndefined();
    context.expect(await app.statuses()).toEqual(['superseded', 'deployed']);
  });
});

describe.concurrent('a rollout that fails', () => {
  test('has lost only what could hold it up, and --no-wait deletes the rest', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const balancer = (name, address) =>
      annotated(service(name, { type: 'LoadBalancer' }), { 'metallb.io/loadBalancerIPs': address });
    const obstacles = [firewall('web'), autoscaler('web'), balancer('before', '192.0.2.1')];
    const others = [
      firewall('old'),
      autoscaler('old'),
      balancer('old', '192.0.2.2'),
      deployment('old'),
      configMap('old'),
    ];
    const remaining = async () => {
      const all = [...obstacles, ...others];
      const found = await Promise.all(all.map(app.live));
      return all.filter((_, index) => found[index]);
    };
    await app.deploy([...obstacles, ...others, deployment('web')]);

    const next = [deployment('web', { image: 'sandbox/crash-loop' }), balancer('after', '192.0.2.1')];
    expect((await app.tryDeploy(next)).stderr).toMatch(/not yet deleted: Deployment \S+\/old; .* --no-wait/);
    expect(await remaining()).toEqual(others);
    await app.deploy(next, '--no-wait');
    expect(await remaining()).toEqual([]);
  });

  test('keeps a policy whose successor is not written, or that guards a dropped workload', async (context) => {
    const everyone = object('networking.k8s.io/v1', 'NetworkPolicy', 'all', { podSelector: {} });
    const doomed = deployment('web', { image: 'sandbox/crash-loop' });
    const changes = [
      [[everyone], [doomed, withPolicy(firewall('web'), { weight: 1 })]],
      [[everyone, deployment('db')], [doomed]],
    ];
    const outcomes = changes.map(async ([before, after]) => {
      const app = await release(context);
      await app.deploy(before);
      return [(await app.tryDeploy(after)).code, (await app.live(everyone))?.kind];
    });
    context.expect(await Promise.all(outcomes)).toEqual(changes.map(() => [1, 'NetworkPolicy']));
  });

  test('keeps the workloads whose going would not make room', async (context) => {
    const app = await release(context);
    const asking = (name, cpu) => deployment(name, { container: { resources: { requests: { cpu } } } });
    const cpus = object('v1', 'ResourceQuota', 'quota', { hard: { 'requests.cpu': '1' } });
    await app.deploy([asking('old', '100m'), job('seed')]);
    await app.place(cpus);
    await eventually(async () => (await app.live(cpus)).status?.used?.['requests.cpu'] === '100m');
    const { code, stderr } = await app.tryDeploy([asking('new', '1100m')], '--timeout', '6s');
    context.expect([code, stderr.includes('lacks room')]).toEqual([1, false]);
    context.expect(await Promise.all([deployment('old'), job('seed')].map(app.live))).not.toContain(undefined);
  });

  test('names the post hooks that it may have needed', async (context) => {
    const app = await release(context);
    const chart = [deployment('web', { image: 'sandbox/crash-loop' }), hook(job('migrate'), 'post-install')];
    context.expect((await app.tryDeploy(chart)).stderr).toMatch(/not yet run: Job \S+\/migrate; .* --no-wait/);
  });

  test('and is rolled back has again the workload that made room', async (context) => {
    const app = await release(context);
    // The server may miss a pod that is created together with a quota.
    const onePod = withPolicy(quota('1'), { weight: 1 });
    await app.deploy([deployment('old'), onePod]);
    await eventually(async () => (await app.live(onePod)).status?.used?.pods === '1');
    const doomed = deployment('new', { image: 'sandbox/crash-loop' });
    const { code, stderr } = await app.tryDeploy([onePod, doomed], '--timeout', '90s', '--rollback-on-failure');
    context.expect([code, stderr]).toEqual([1, context.expect.stringMatching(/lacks room, so the dropped Deployment/)]);
    context.expect((await app.live(deployment('old'))).status.readyReplicas).toBe(1);
    context.expect(await app.statuses()).toEqual(['superseded', 'failed', 'deployed']);
  });
});
