import { describe, test } from 'vitest';
import { auditedRequests, auditMark, cluster, eventually } from '../../support/cluster.ts';
import { claim, configMap, hook, job, kept } from '../../support/objects.ts';
import { actionsOf } from '../../support/release.ts';
import { limitedUser } from '../../support/users.ts';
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
    await app.deploy([main]);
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

  test('do not include the very same hook, if Helm or another release has made it since', async (context) => {
    const app = await scene(context);
    const shared = (name) =>
      hook(configMap(name), 'pre-install,pre-upgrade', { deletePolicy: 'hook-succeeded', weight: 2 });
    const [unreached, unmarked] = [shared('unreached'), shared('unmarked')];
    await app.deploy([main]);
    await stopDuring(app, [endless('hook-succeeded'), unreached, unmarked], 'SIGINT');
    await app.place(unmarked, 'helm');
    const busy = hook(job('busy', { image: 'sandbox/never-ready' }), 'pre-install', { weight: 3 });
    app.start(['deploy', 'other', app.chart([unreached, busy])]);
    await eventually(() => app.live(busy));
    await app.deploy([main]);
    context.expect(await hooksLeft(app)).toEqual(['busy', 'unmarked', 'unreached']);
  });

  test('include those with a generated name, also if the chart still has them', async (context) => {
    const app = await scene(context);
    const named = pre(job('run', { image: '{{ .Values.image | default `app:1` }}' }), 'hook-succeeded');
    const generated = { ...named, metadata: { ...named.metadata, name: undefined, generateName: 'run-' } };
    await app.deploy([main]);
    const running = app.startDeploy([main, generated], '--set', 'image=sandbox/never-ready');
    await eventually(async () => (await hooksLeft(app)).length > 0);
    running.child.kill('SIGINT');
    await running.done;
    const theirs = await cluster.create({
      ...job('theirs'),
      metadata: { ...generated.metadata, namespace: app.namespace },
    });
    await app.deploy([main, generated], '--reset-values');
    context.expect(await hooksLeft(app)).toEqual([theirs.metadata.name]);
  });

  test('of a test go with the uninstall, and cost a deploy no request', async (context) => {
    const app = await scene(context);
    const check = (object, weight) => hook(object, 'test', { deletePolicy: 'hook-succeeded', weight });
    const tests = [check(configMap('input'), 0), check(job('done'), 1), check(endless(), 2)];
    await app.deploy([main, ...tests]);
    const running = app.start(['test', app.name]);
    await eventually(() => app.live(job('last')));
    running.child.kill('SIGKILL');
    await running.done;
    const since = auditMark();
    await app.deploy([main, ...tests], '--always');
    context
      .expect(await auditedRequests({ namespace: app.namespace, verb: 'get', name: 'done' }, { since }))
      .toEqual([]);
    context.expect(await hooksLeft(app)).toEqual(['done', 'input', 'last']);
    await app.uninstall();
    context.expect(await hooksLeft(app)).toEqual([]);
  });

  test.for([[[]], [['get']]])('stay for a user whose rights over them are %j', async ([verbs], context) => {
    const app = await scene(context);
    const { username } = await limitedUser(app.namespace, [
      { apiGroups: [''], resources: ['configmaps', 'secrets'], verbs: ['*'] },
      ...verbs.map((verb) => ({ apiGroups: ['batch'], resources: ['jobs'], verbs: [verb] })),
    ]);
    await app.deploy([main]);
    await stopDuring(app, [endless('hook-succeeded')], 'SIGINT');
    await app.deploy([main], '--kube-as-user', username);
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
