import { describe, test } from 'vitest';
import { cluster, eventually } from '../../support/cluster.ts';
import {
  annotated,
  claim,
  configMap,
  deployment,
  hook,
  job,
  kept,
  secret,
  statefulSet,
  withPolicy,
} from '../../support/objects.ts';
import { actionsOf, containerOf, release } from '../../support/release.ts';
import { scene } from '../release/scene.ts';

/** The steps of a run, in the order in which they began (`+`) and ended (`-`). */
function stepsOf({ stdout }) {
  // The last line of a run that is under way may be incomplete.
  const events = stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return events
    .filter(({ type }) => type.startsWith('step-'))
    .map(({ type, action, ref }) => `${type === 'step-started' ? '+' : '-'}${action} ${ref.name}`);
}

function expectOrder({ expect }, result, ...expected) {
  expect(stepsOf(result).filter((step) => expected.includes(step))).toEqual(expected);
}

const failing = (name) => job(name, { image: 'sandbox/crash-loop' });
const unready = (name) => deployment(name, { image: 'sandbox/never-ready' });

/** A pod with these fields does not start before `openGate`. */
const GATED = { schedulingGates: [{ name: 'example.com/hold' }] };

async function openGate({ namespace, edit }) {
  const pods = () => cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace });
  const pod = await eventually(async () => (await pods()).find(({ spec }) => spec.schedulingGates));
  await edit(pod, { spec: { schedulingGates: null } });
}

describe.concurrent('order', () => {
  test("weights and dependencies wait for readiness, also in nelm's spelling", async (context) => {
    const app = await release(context);
    const result = await app.deploy(
      [
        withPolicy(configMap('last'), { weight: 5 }),
        deployment('middle'),
        annotated(deployment('first'), { 'werf.io/weight': '-5' }),
        withPolicy(configMap('dependent'), {
          weight: -9,
          'deploy-dependency-m': 'state=ready,kind=Deployment,name=middle',
        }),
      ],
      '-o',
      'json',
    );
    expectOrder(context, result, '-wait first', '+create middle', '-wait middle', '+create last');
    expectOrder(context, result, '-wait middle', '+create dependent');
  });

  test('what a workload uses comes before it, and what it replaces goes after it is ready', async (context) => {
    const app = await release(context);
    await app.deploy([deployment('old')]);
    const result = await app.deploy(
      [deployment('new', { container: { envFrom: [{ configMapRef: { name: 'cfg' } }] } }), configMap('cfg')],
      '-o',
      'json',
    );
    expectOrder(context, result, '-create cfg', '+create new', '-wait new', '+delete old');
  });

  test('a renamed workload does not wait for its predecessor to free their claim', async (context) => {
    const app = await scene(context);
    const using = (name, pod = {}) =>
      deployment(name, { pod: { ...pod, volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'data' } }] } });
    await app.deploy([claim('data'), using('old')]);
    const { output, done } = app.startDeploy([claim('data'), using('new', GATED)], '-o', 'json');
    await eventually(() => stepsOf(output).includes('-delete old'));
    await openGate(app);
    const result = await done;
    context.expect(result.code, result.stderr).toBe(0);
    expectOrder(context, result, '-create new', '-delete old', '-wait new');
  });

  test('a delete dependency overrules the usual order', async (context) => {
    const app = await release(context);
    await app.deploy([
      withPolicy(deployment('web'), { 'delete-dependency-c': 'state=absent,kind=ConfigMap' }),
      configMap('cfg'),
    ]);
    expectOrder(
      context,
      await app.uninstall('-o', 'json'),

      '-delete cfg',
      '+delete web',
    );
  });

  test('an external dependency is awaited', async (context) => {
    const app = await release(context);
    const deploying = app.deploy([
      withPolicy(configMap('a'), { 'external-dependency-s': 'secret/theirs' }),
      configMap('b'),
    ]);
    await eventually(() => app.live(configMap('b')));
    context.expect(await app.live(configMap('a'))).toBeUndefined();
    await app.place(secret('theirs', {}));
    await deploying;
    context.expect(await app.live(configMap('a'))).toBeDefined();
  });

  test('plan --graph prints it as Mermaid', async (context) => {
    const app = await release(context);
    const { stdout } = await app.tryPlan([configMap('a'), withPolicy(configMap('b'), { weight: 1 })], '--graph');
    context
      .expect(stdout)
      .toBe(
        `flowchart TD\n  s1["create ConfigMap ${app.namespace}/a"]\n  s2["create ConfigMap ${app.namespace}/b"]\n  s1 -->|"weight"| s2\n`,
      );
  });
});

describe.concurrent('hooks', () => {
  test('run by weight and name around the rollout, show their logs, and are cleaned up after their event', async (context) => {
    const app = await release(context);
    const result = await app.deploy(
      [
        hook(job('b'), 'pre-install', { deletePolicy: 'hook-succeeded' }),
        hook(job('a'), 'pre-install'),
        hook(job('z'), 'Pre-Install, post-install', { weight: -1 }),
        deployment('web'),
      ],
      '-o',
      'json',
    );
    expectOrder(
      context,
      result,
      '+create z',
      '+create a',
      '-wait a',
      '+create b',
      '-wait b',
      '+delete b',
      '+create web',
      '-wait web',
      '+recreate z',
    );
    context.expect(result.stdout).toContain('"type":"log"');
    context.expect([await app.live(job('b')), (await app.live(job('a'))).status.succeeded]).toEqual([undefined, 1]);
    context
      .expect((await app.records())[0].hooks.map(({ last_run }) => last_run.phase))
      .toEqual(['Succeeded', 'Succeeded', 'Succeeded']);
  });

  test('that fail are deleted only by policy, along with the earlier ones, and run again next time', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const chart = (deletePolicy) => [
      hook(configMap('a'), 'pre-install', { deletePolicy: 'hook-succeeded' }),
      hook(failing('b'), 'pre-install', { deletePolicy }),
    ];
    expect((await app.tryDeploy(chart('hook-succeeded'))).code).toBe(1);
    // A Job says that it has failed before it counts the pod.
    const failures = () => eventually(async () => (await app.live(job('b'))).status.failed);
    expect([await app.live(configMap('a')), await failures()]).toEqual([undefined, 1]);
    expect((await app.tryDeploy(chart('hook-failed'))).stderr).toMatch(/recreated +Job/);
    expect(await app.live(job('b'))).toBeUndefined();
  });

  test('may have only a generateName, and one with an unknown event is dropped with a warning', async (context) => {
    const app = await release(context);
    const generated = hook({ ...job('x'), metadata: { generateName: 'run-' } }, 'pre-install');
    const { stderr } = await app.deploy([generated, hook(configMap('typo'), 'pre-instal')]);
    context.expect(stderr).toMatch(/warning: .*pre-instal/);
    context
      .expect(await cluster.list({ apiVersion: 'batch/v1', kind: 'Job', namespace: app.namespace }))
      .toMatchObject([{ status: { succeeded: 1 } }]);
  });

  test('that delete an up-to-date object do not leave it missing', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('a')]);
    const deploying = app.deploy([configMap('a'), hook(job('j', { pod: GATED }), 'pre-upgrade')]);
    await eventually(() => app.live(job('j')));
    await app.remove(configMap('a'));
    await openGate(app);
    await deploying;
    context.expect(await app.live(configMap('a'))).toBeDefined();
  });

  test('show in the plan with what has changed in them', async (context) => {
    const app = await release(context);
    const chart = (image) => [hook(job('migrate', { image }), 'pre-upgrade'), hook(configMap('same'), 'pre-upgrade')];
    await app.deploy(chart('app:1'));
    for (const format of ['text', 'markdown']) {
      const { stdout } = await app.tryPlan(chart('app:2'), '-o', format);
      context
        .expect(stdout.match(/^ *[-+] {2}.*/gm).map((line) => line.replace(/\s/g, '')))
        .toEqual(['--image:app:1', '+-image:app:2']);
    }
  });

  test('may share a name with an ordinary object', async (context) => {
    const app = await release(context);
    const chart = [
      hook(configMap('a', { a: 'hook' }), 'pre-install,pre-upgrade', {
        deletePolicy: 'before-hook-creation,hook-succeeded',
      }),
      configMap('a'),
    ];
    await app.deploy(chart);
    await app.deploy(chart, '--always');
    context.expect((await app.live(configMap('a'))).data).toEqual({ a: '1' });
  });
});

describe.concurrent('policies', () => {
  test('delete policies recreate and clean up, but never what is kept', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const by = (object, policy) => withPolicy(object, { 'delete-policy': policy });
    const chart = [
      by(configMap('fresh'), 'before-creation'),
      by(job('once'), 'succeeded'),
      kept(by(configMap('kept'), 'succeeded')),
    ];
    await app.deploy(chart);
    expect([await app.live(job('once')), (await app.live(configMap('kept'))).kind]).toEqual([undefined, 'ConfigMap']);
    expect(actionsOf(await app.plan(chart))).toEqual(['create Job once', 'recreate ConfigMap fresh']);
    expect((await app.tryDeploy([by(failing('bad'), 'failed')])).code).toBe(1);
    expect(await app.live(job('bad'))).toBeUndefined();
  });

  test('resource policies forbid their action', async (context) => {
    const app = await release(context);
    const chart = (a) => [
      withPolicy(configMap('never', { a }), { 'resource-policy': 'skip-create' }),
      withPolicy(configMap('once', { a }), { 'resource-policy': 'skip-update' }),
      withPolicy(job('job', { image: `app:${a}` }), { 'resource-policy': 'skip-recreate' }),
    ];
    await app.deploy(chart('1'));
    context
      .expect(await app.plan(chart('2')))
      .toMatchObject({ changes: [], skipped: [{ name: 'never' }, { name: 'once' }, { name: 'job' }] });
    context.expect(await app.live(configMap('never'))).toBeUndefined();
  });

  test('deploy-on says when, and ownership anyone is not marked, checked or pruned', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.place(configMap('shared', { b: 'theirs' }));
    const timed = (a) => [
      withPolicy(configMap('first', { a }), { 'deploy-on': 'install' }),
      withPolicy(configMap('later', { a }), { 'deploy-on': 'pre-upgrade' }),
    ];
    await app.deploy([...timed('1'), withPolicy(configMap('shared'), { ownership: 'anyone' })]);
    expect(await app.live(configMap('later'))).toBeUndefined();
    await app.deploy(timed('2'));
    expect([(await app.live(configMap('first'))).data, (await app.live(configMap('later'))).data]).toEqual([
      { a: '1' },
      { a: '2' },
    ]);
    await app.uninstall();
    expect([await app.live(configMap('first')), (await app.live(configMap('shared'))).metadata.labels]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('a non-blocking object is not awaited, and an ignored failure is a warning', async (context) => {
    const app = await release(context);
    const { stderr } = await app.deploy([
      withPolicy(unready('slow'), { 'track-termination-mode': 'NonBlocking' }),
      withPolicy(failing('optional'), { 'fail-mode': 'IgnoreAndContinueDeployProcess' }),
    ]);
    context.expect(stderr).toMatch(/warning: Job .*optional failed/);
  });

  test('Orphan propagation leaves the dependents', async (context) => {
    const app = await release(context);
    await app.deploy([withPolicy(deployment('web'), { 'delete-propagation': 'Orphan' })]);
    await app.uninstall();
    context
      .expect(await cluster.list({ apiVersion: 'apps/v1', kind: 'ReplicaSet', namespace: app.namespace }))
      .toHaveLength(1);
  });

  test('--logs shows a healthy rollout, without the lines that are filtered out', async (context) => {
    const app = await release(context);
    const slow = (name) => deployment(name, { image: 'sandbox/slow-start:1' });
    const { stderr } = await app.deploy([slow('loud'), withPolicy(slow('quiet'), { 'log-regex-skip': '.' })], '--logs');
    context.expect(stderr).toMatch(/loud-\S+\/app \| /);
    context.expect(stderr).not.toMatch(/quiet-\S+\/app \| /);
  });

  test("a StatefulSet's stuck pod is replaced by the deploy that mends it", async (context) => {
    const app = await release(context);
    await app.deploy([statefulSet('db')]);
    const { stderr } = await app.tryDeploy(
      [statefulSet('db', { image: 'sandbox/crash-loop' })],
      '--rollback-on-failure',
    );
    context.expect(stderr).toContain('rolled back to revision 1');
    const pod = await app.live({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'db-0' } });
    context.expect(containerOf({ spec: { template: pod } }).image).toBe('app:1');
  });
});
