import { join } from 'node:path';
import { describe, test } from 'vitest';
import { statusOf } from '../../../src/readiness/status.ts';
import { cluster, eventually } from '../../support/cluster.ts';
import { scratch } from '../../support/files.ts';
import { configMap, customKind, deployment, hook, job, secret, withPolicy } from '../../support/objects.ts';
import { actionsOf, containerOf, release } from '../../support/release.ts';

const versioned = (object) => withPolicy(object, { versioned: true });
const usesConfig = { envFrom: [{ configMapRef: { name: 'config' } }] };
const config = (a) => versioned(configMap('config', { a }));
const chart = (a, image = 'app:1') => [config(a), deployment('web', { image, container: usesConfig })];

async function versionsOf({ namespace }, kind, apiVersion = 'v1') {
  const objects = await cluster.list({ apiVersion, kind, namespace });
  return objects.filter(({ metadata }) => metadata.annotations?.['davit.dev/version-of']);
}
const configsOf = async (app) => (await versionsOf(app, 'ConfigMap')).map(({ data }) => data.a).sort();
const shapeOf = (plan) => actionsOf(plan).map((action) => action.replace(/-[0-9a-f]{10}$/, '-HASH'));

describe.concurrent('versioned objects', () => {
  test('a change rolls just its users, and a rollback brings the old version back', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([...chart('1'), deployment('other')]);
    const first = containerOf(await app.live(deployment('web'))).envFrom;
    expect(shapeOf(await app.plan([...chart('2'), deployment('other')]))).toEqual([
      'create ConfigMap config-HASH',
      'delete ConfigMap config-HASH',
      'update Deployment web',
    ]);
    await app.deploy([...chart('2'), deployment('other')]);
    expect(await configsOf(app)).toEqual(['2']);
    await app.succeed('rollback', app.name);
    expect(await configsOf(app)).toEqual(['1']);
    expect(containerOf(await app.live(deployment('web'))).envFrom).toEqual(first);
  });

  test('old pods keep their version through a failed rollout and one that is not awaited', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy(chart('1'));
    expect((await app.tryDeploy(chart('2', 'sandbox/never-ready'), '--timeout', '1s')).code).toBe(1);
    await app.deploy(chart('3', 'sandbox/never-ready'), '--no-wait');
    expect((await app.tryDeploy(chart('3', 'sandbox/never-ready'), '--timeout', '1s')).code).toBe(1);
    expect(await configsOf(app)).toEqual(['1', '2', '3']);
    await app.deploy(chart('3'));
    expect(await configsOf(app)).toEqual(['3']);

    const [next, web] = chart('4', 'sandbox/never-ready');
    await app.deploy([next, withPolicy(web, { 'track-termination-mode': 'NonBlocking' })]);
    expect(await configsOf(app)).toEqual(['3', '4']);
    await app.uninstall();
    expect(await configsOf(app)).toEqual([]);
  });

  test("a custom workload's old pods keep their version if --wait=legacy passes over it", async (context) => {
    const [app, { definition, widget }] = [await release(context), customKind()];
    const kind = definition({ spec: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }, ['v1'], null);
    context.onTestFinished(() => app.remove(kind));
    const rollout = widget('web', { containers: [{ name: 'app', ...usesConfig }] });
    for (const a of ['1', '2']) await app.deploy([kind, config(a), rollout], '--wait=legacy');
    context.expect(await configsOf(app)).toEqual(['1', '2']);
  });

  test('versions do not pile up where no deploy waits', async (context) => {
    const app = await release(context);
    const isRolledOut = async () => statusOf(await app.live(deployment('web'))).state === 'ready';
    for (const a of ['1', '2', '3']) {
      await app.deploy(chart(a), '--no-wait');
      await eventually(isRolledOut);
    }
    context.expect(await configsOf(app)).toEqual(['2', '3']);
  });

  test('a Job runs once for each content, and no rollback runs one that was outdated', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const withJob = (a) => [config(a), versioned(job('migrate', { container: usesConfig }))];
    const jobs = () => versionsOf(app, 'Job', 'batch/v1');
    await app.deploy(withJob('1'));
    await app.remove((await jobs())[0]);
    expect((await app.plan(withJob('1'))).hasChanges).toBe(false);
    await app.deploy(withJob('2'), '--no-wait');
    await app.deploy(withJob('3'));
    await app.succeed('rollback', app.name, '2');
    expect([(await jobs()).length, await configsOf(app)]).toEqual([1, ['2']]);
  });

  test('a hook finds the new version, also one with a generated name', async (context) => {
    const app = await release(context);
    const early = hook(
      { ...job('check', { container: usesConfig }), metadata: { generateName: 'check-' } },
      'pre-install',
    );
    await app.deploy([config('1'), early]);
    const [[ran], [version]] = await Promise.all([
      cluster.list({ apiVersion: 'batch/v1', kind: 'Job', namespace: app.namespace }),
      versionsOf(app, 'ConfigMap'),
    ]);
    context.expect(containerOf(ran).envFrom[0].configMapRef.name).toBe(version.metadata.name);
  });

  test("a Secret's name holds from the saved plan on, and tells nothing of its value", async (context) => {
    const { expect } = context;
    const [app, other] = await Promise.all([release(context), release(context)]);
    const login = (password) => [versioned(secret('login', { password }))];
    const names = async (of) => (await versionsOf(of, 'Secret')).map(({ metadata }) => metadata.name);
    const file = join(scratch({}, context.onTestFinished), 'plan');
    const plan = await app.plan(login('one'), '--out', file);
    await Promise.all([app.succeed('deploy', '--plan', file), other.deploy(login('one'))]);
    const [live] = await versionsOf(app, 'Secret');
    expect(live.metadata.name).toBe(plan.changes[0].name);
    expect(JSON.stringify(plan)).not.toContain(live.metadata.annotations['davit.dev/version-salt']);
    expect(await names(other)).not.toEqual([live.metadata.name]);

    const { changes } = await app.plan(login('two'));
    await app.deploy(login('two'));
    expect(await names(app)).toEqual([changes.find(({ action }) => action === 'create').name]);
    await app.succeed('rollback', app.name);
    expect(await names(app)).toEqual([live.metadata.name]);
    expect((await app.plan(login('one'))).hasChanges).toBe(false);
  });

  test('no filter leaves a workload without its version', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy(chart('1'));
    expect(await app.refused(chart('2'), '--skip', 'ConfigMap')).toContain('cannot be skipped');
    await app.deploy(chart('2'), '--only', 'ConfigMap/config');
    await app.deploy(chart('3'), '--only', 'Deployment');
    expect(await configsOf(app)).toEqual(['1', '2', '3']);
    await app.deploy(chart('3'));
    expect(await configsOf(app)).toEqual(['3']);
  });
});
