import { describe, test } from 'vitest';
import { eventually } from '../../support/cluster.ts';
import { claim, configMap, hook, job, kept } from '../../support/objects.ts';
import { actionsOf } from '../../support/release.ts';
import { scene } from './scene.ts';

const main = configMap('main');
const pre = (object, deletePolicy, weight = 0) => hook(object, 'pre-upgrade', { deletePolicy, weight });
const endless = (deletePolicy) => pre(job('last', { image: 'sandbox/never-ready' }), deletePolicy, 1);

/** Stops an upgrade while its hook `last` runs. */
async function stopDuring(app, hooks, signal) {
  const running = app.startDeploy([main, ...hooks]);
  await eventually(() => app.live(job('last')));
  running.child.kill(signal);
  await running.done;
}

async function hooksLeft(app) {
  const objects = [...(await app.list('batch/v1', 'Job')), ...(await app.list('v1', 'ConfigMap'))];
  return objects
    .filter(({ metadata }) => metadata.annotations?.['helm.sh/hook'])
    .map(({ metadata }) => metadata.name)
    .sort();
}

describe.concurrent('the hooks of a stopped run', () => {
  test('go by their delete policy once the chart drops them', async (context) => {
    const app = await scene(context);
    await app.place(pre(configMap('theirs'), 'hook-succeeded'));
    // Times of creation are in whole seconds.
    const placedAt = Date.now();
    await app.deploy([main]);
    await eventually(() => Date.now() - placedAt > 1000);
    const hooks = [
      pre(configMap('input'), 'hook-succeeded'),
      pre(claim('data'), 'hook-succeeded'),
      pre(job('done'), 'before-hook-creation,hook-succeeded'),
      pre(job('no-policy'), undefined),
      pre(job('only-if-failed'), 'hook-failed'),
      kept(pre(configMap('kept'), 'hook-succeeded')),
      endless('hook-succeeded'),
      pre(configMap('theirs'), 'hook-succeeded', 2),
    ];
    await stopDuring(app, hooks, 'SIGKILL');
    context
      .expect(actionsOf(await app.plan([main])))
      .toEqual(['delete ConfigMap input', 'delete Job done', 'delete Job last']);
    await app.deploy([main]);
    context.expect(await hooksLeft(app)).toEqual(['kept', 'no-policy', 'only-if-failed', 'theirs']);
  });

  test.for(['rollback', 'uninstall'])('go with %s, which does not run them', async (command, context) => {
    const app = await scene(context);
    await app.deploy([main]);
    await stopDuring(app, [endless('hook-succeeded')], 'SIGINT');
    context.expect(await hooksLeft(app)).toEqual(['last']);
    await app.succeed(command, app.name);
    context.expect(await hooksLeft(app)).toEqual([]);
  });

  test('stay if they have failed since, and the policy keeps a failure', async (context) => {
    const app = await scene(context);
    await app.deploy([main]);
    await stopDuring(app, [endless('hook-succeeded')], 'SIGINT');
    await app.edit(job('last'), { spec: { activeDeadlineSeconds: 1 } });
    await eventually(async () => (await app.live(job('last'))).status.conditions);
    await app.deploy([main]);
    context.expect(await hooksLeft(app)).toEqual(['last']);
  });

  test('do not include a hook of the same name that another release has made since', async (context) => {
    const app = await scene(context);
    await app.deploy([main]);
    await stopDuring(app, [endless('hook-succeeded'), pre(configMap('shared'), 'hook-succeeded', 2)], 'SIGINT');
    await app.succeed('deploy', 'other', app.chart([hook(configMap('shared'), 'pre-install')]));
    await app.deploy([main]);
    context.expect(await hooksLeft(app)).toEqual(['shared']);
  });

  test.for([[[]], [['get']]])('stay for a user whose rights over them are %j', async ([verbs], context) => {
    const app = await scene(context);
    const apiGroup = 'rbac.authorization.k8s.io';
    const common = { apiVersion: `${apiGroup}/v1`, metadata: { name: 'deployer' } };
    const rules = [
      { apiGroups: [''], resources: ['configmaps', 'secrets'], verbs: ['*'] },
      ...verbs.map((verb) => ({ apiGroups: ['batch'], resources: ['jobs'], verbs: [verb] })),
    ];
    await app.place({ ...common, kind: 'Role', rules });
    const roleRef = { apiGroup, kind: 'Role', name: 'deployer' };
    await app.place({ ...common, kind: 'RoleBinding', roleRef, subjects: [{ kind: 'User', name: app.namespace }] });
    await app.deploy([main]);
    await stopDuring(app, [endless('hook-succeeded')], 'SIGINT');
    await app.deploy([main], '--kube-as-user', app.namespace);
    context.expect(await hooksLeft(app)).toEqual(['last']);
  });

  test('do not include one that timed out, which runs on through a rollback', async (context) => {
    const app = await scene(context);
    await app.deploy([main]);
    const { stderr } = await app.tryDeploy([main, endless('hook-succeeded')], '--atomic', '--timeout', '3s');
    context.expect(stderr).toContain('rolled back to');
    context.expect(await hooksLeft(app)).toEqual(['last']);
  });
});
