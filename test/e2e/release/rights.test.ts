import { describe, test } from 'vitest';
import { configMap, customKind, deployment, hook, job, service } from '../../support/objects.ts';
import { helm3 } from '../../support/tools.ts';
import { limitedUser } from '../../support/users.ts';
import { scene, stateAt, version } from './scene.ts';

const rule = (apiGroup, resources, verbs) => ({ apiGroups: [apiGroup], resources, verbs: verbs.split(' ') });
const RECORDS = rule('', ['secrets'], 'get list create update delete');
const OBJECT_VERBS = 'get create patch delete';

async function withRules(context, ...rules) {
  const app = await scene(context);
  return { app, as: ['--kubeconfig', (await limitedUser(app.namespace, rules)).kubeconfig] };
}

describe.concurrent('a user with rights in one namespace', () => {
  test('needs no more than Helm does, and no list or watch on workloads', async (context) => {
    const { app, as } = await withRules(
      context,
      RECORDS,
      rule('', ['configmaps', 'services'], OBJECT_VERBS),
      rule('apps', ['deployments'], OBJECT_VERBS),
      rule('batch', ['jobs'], OBJECT_VERBS),
    );
    const many = Array.from({ length: 10 }, (_, index) => configMap(`many-${index}`));
    const chartAt = (tag, image = `app:${tag}`) => [
      ...version(tag),
      ...many,
      service('web'),
      deployment('web', { image }),
      hook(job('migrate'), 'pre-install,pre-upgrade'),
    ];
    await app.deploy(chartAt('1'), '--create-namespace', ...as);
    // Slow enough to need a heartbeat.
    await app.deploy(chartAt('2', 'sandbox/slow-start:5'), ...as);
    await app.by('davit', 'rollback', ...as);
    // A Job shows its failure without its pods. A short timeout would bind the rollback too.
    const broken = job('broken', { image: 'sandbox/crash-loop' });
    const failed = await app.tryDeploy([...chartAt('3'), broken], '--atomic', '--no-hooks', ...as);
    context.expect(failed.stderr).toContain('rolled back to');
    context.expect(await app.state()).toEqual(stateAt('1'));
    await app.uninstall(...as);
    context.expect([await app.state(), await app.records()]).toEqual([{}, []]);
  });

  test.for([
    ['update', 'get list create delete', OBJECT_VERBS, /right to update Secret/],
    ['create', 'get list update delete', OBJECT_VERBS, /right to create Secret/],
    ['list', 'get create update delete', OBJECT_VERBS, /cannot list resource "secrets"/],
    ['delete', 'get list create update', 'get create patch', /right to delete ConfigMap only-1/],
    ['create objects', 'get list create update', 'get patch delete', /only-2 may not be created.*for that right/s],
    ['patch', 'get list create update', 'get create delete', /cannot patch resource "configmaps"/],
  ])('who may not %s is told so before any write', async ([, onRecords, onObjects, message], context) => {
    const { app, as } = await withRules(context, rule('', ['secrets'], onRecords), rule('', ['configmaps'], onObjects));
    await app.deploy(version('1'));
    context.expect(await app.refused(version('2'), ...as)).toMatch(message);
  });

  test('upgrades a release whose CRDs and unchanged objects are for the administrator alone', async (context) => {
    const { app, as } = await withRules(
      context,
      RECORDS,
      rule('', ['configmaps'], OBJECT_VERBS),
      rule('', ['services'], 'get'),
    );
    const crd = customKind().crd();
    context.onTestFinished(() => app.remove(crd));
    const chartAt = (tag, port = 80) => ({
      'crds/a.yaml': crd,
      'templates/a.yaml': configMap('a', { tag }),
      'templates/web.yaml': service('web', { ports: [{ port }] }),
    });
    await app.upgradeBy(helm3 ? 'helm3' : 'davit', chartAt('1'));
    const { stderr } = await app.deploy(chartAt('2'), '--recheck', ...as);
    context.expect(stderr).toMatch(/warning: .*crds\//);
    context.expect(await app.state()).toEqual({ a: '2' });
    context.expect(await app.refused(chartAt('3', 81), ...as)).toContain('cannot patch resource "services"');
    const added = customKind();
    const needsAdded = { ...chartAt('2'), 'crds/b.yaml': added.crd(), 'templates/w.yaml': added.widget('w') };
    context.expect(await app.refused(needsAdded, ...as)).toMatch(/has no kind Widget.*you may not change CRDs/s);
  });

  test('who may not delete old records can still deploy', async (context) => {
    const { app, as } = await withRules(
      context,
      rule('', ['secrets'], 'get list create update'),
      rule('', ['configmaps'], OBJECT_VERBS),
    );
    await app.deploy(version('1'));
    await app.deploy(version('2'));
    context
      .expect((await app.deploy(version('3'), '--history-max', '2', ...as)).stderr)
      .toContain('could not be tidied');
    context.expect(await app.statuses()).toEqual(['superseded', 'superseded', 'deployed']);
  });
});
