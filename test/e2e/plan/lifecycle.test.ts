import { describe, test } from 'vitest';
import { cluster, davit, helm, uniqueName } from '../../support/cluster.ts';
import {
  autoscaler,
  configMap,
  customKind,
  deployment,
  hook,
  job,
  namespaceObject,
  service,
} from '../../support/objects.ts';
import { actionsOf, containerOf, release } from '../../support/release.ts';
import { helm4 } from '../../support/tools.ts';

describe.concurrent('a release', () => {
  test('is planned without a write, installed, upgraded, pruned and uninstalled', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const first = {
      'templates/a.yaml': configMap('a'),
      'templates/web.yaml': deployment('web'),
      'templates/NOTES.txt': 'Hello {{ .Release.Name }}',
    };
    const planned = await app.writesDuring(() => app.tryPlan(first, '--exit-code'));
    expect(planned).toMatchObject({ writes: [], result: { code: 2 } });
    expect(planned.result.stdout).toMatch(/\+ create ConfigMap .*\/a[\s\S]*Plan: 2 to create/);

    const installed = await app.deploy(first);
    expect(installed.stdout).toContain('Hello app');
    expect(installed.stderr).toContain(`namespace ${app.namespace}`);
    expect((await app.live(deployment('web'))).status.availableReplicas).toBe(1);
    expect((await app.live(configMap('a'))).metadata).toMatchObject({
      labels: { 'app.kubernetes.io/managed-by': 'Helm' },
      annotations: { 'meta.helm.sh/release-name': 'app', 'meta.helm.sh/release-namespace': app.namespace },
    });

    const second = [configMap('b'), deployment('web', { image: 'app:2' })];
    expect(actionsOf(await app.plan(second))).toEqual([
      'create ConfigMap b',
      'delete ConfigMap a',
      'update Deployment web',
    ]);
    await app.deploy(second);
    expect(await app.live(configMap('a'))).toBeUndefined();
    expect(containerOf(await app.live(deployment('web'))).image).toBe('app:2');
    expect(await app.statuses()).toEqual(['superseded', 'deployed']);

    await app.uninstall();
    expect([await app.live(configMap('b')), await app.live(deployment('web')), await app.records()]).toEqual([
      undefined,
      undefined,
      [],
    ]);
  });

  test('that does not differ gets no write, hook or revision, unless --always', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const chart = [
      deployment('web'),
      service('web'),
      hook(job('migrate'), 'pre-install,pre-upgrade'),
      hook(configMap('test-{{ randAlpha 5 | lower }}'), 'test'),
      `{{ if .Release.IsUpgrade }}${JSON.stringify(hook(configMap('rev-{{ .Release.Revision }}'), 'post-upgrade'))}{{ end }}`,
    ];
    await app.deploy(chart);
    for (const flags of [[], ['--recheck']])
      expect((await app.writesDuring(() => app.deploy(chart, ...flags))).writes).toEqual([]);
    expect((await app.tryPlan(chart, '--exit-code')).code).toBe(0);

    const before = await app.live(job('migrate'));
    await app.deploy(chart, '--always');
    expect((await app.live(job('migrate'))).metadata.uid).not.toBe(before.metadata.uid);
    expect(await app.statuses()).toEqual(['superseded', 'deployed']);
  });

  test('gets a revision for new values or a changed hook, though no object changes', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([configMap('a'), hook(configMap('h'), 'pre-upgrade')]);
    await app.deploy([configMap('a'), hook(configMap('h', { a: '2' }), 'pre-upgrade')]);
    expect((await app.live(configMap('h'))).data).toEqual({ a: '2' });
    await app.deploy([configMap('a'), hook(configMap('h', { a: '2' }), 'pre-upgrade')], '--set', 'unused=1');
    expect((await app.records()).map(({ config }) => config)).toEqual([undefined, undefined, { unused: 1 }]);
  });

  test.skipIf(!helm4)('shows in helm list and helm history', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('a')]);
    await app.deploy([configMap('b')], '--description', 'second');
    const asJson = async (...args) =>
      JSON.parse((await helm(helm4, [...args, '-n', app.namespace, '-o', 'json'])).stdout);
    context
      .expect(await asJson('list'))
      .toMatchObject([{ name: 'app', revision: '2', status: 'deployed', chart: 'app-1.0.0' }]);
    context
      .expect(await asJson('history', 'app'))
      .toMatchObject([{ status: 'superseded' }, { status: 'deployed', description: 'second' }]);
  });

  test("stops at an object that is someone else's, and adopts it on request", async (context) => {
    const app = await release(context);
    await app.place(configMap('a', { a: 'theirs', b: 'theirs' }));
    context
      .expect(await app.refused([configMap('a'), configMap('b')]))
      .toMatch(/ConfigMap .*\/a exists and belongs to no release[\s\S]*--take-ownership/);
    await app.deploy([configMap('a')], '--take-ownership');
    context.expect((await app.live(configMap('a'))).data).toEqual({ a: '1', b: 'theirs' });
  });

  test('stops at an object that someone has put in the place of its own', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('a')]);
    await app.remove(configMap('a'));
    await app.place(configMap('a', { a: 'theirs' }));
    context.expect(await app.refused([configMap('a')])).toContain('belongs to no release');
  });

  test('needs its namespace, from a flag or from the chart, and is validated before that exists', async (context) => {
    const { expect } = context;
    const [flagged, own] = [
      await release(context, { namespace: uniqueName() }),
      await release(context, { namespace: uniqueName() }),
    ];
    expect(await flagged.refused([configMap('a')])).toContain('--create-namespace');
    expect(await flagged.refused([service('web', { ports: [{ port: 99999 }] })], '--create-namespace')).toContain(
      '99999',
    );
    expect(await flagged.live(namespaceObject(flagged.namespace))).toBeUndefined();
    await flagged.deploy([configMap('a')], '--create-namespace');
    await flagged.remove(namespaceObject(flagged.namespace));

    await own.deploy([namespaceObject(own.namespace), configMap('a')]);
    expect((await own.plan([namespaceObject(own.namespace), configMap('a')])).hasChanges).toBe(false);
    await own.uninstall('--no-wait');
    expect((await own.live(namespaceObject(own.namespace)))?.status.phase ?? 'Terminating').toBe('Terminating');
  });

  test('is still an install until a deploy succeeds', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const chart = (image) => [
      hook(job('setup', { image }), 'pre-install'),
      configMap('a', { install: '{{ .Release.IsInstall }}' }),
    ];
    const failed = await app.tryDeploy(chart('sandbox/crash-loop'));
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('crashed') });
    expect(await app.live(configMap('a'))).toBeUndefined();
    expect((await app.tryDeploy(chart('sandbox/crash-loop'))).code).toBe(1);
    await app.deploy(chart('app:1'));
    expect((await app.live(configMap('a'))).data).toEqual({ install: 'true' });
    expect(await app.statuses()).toEqual(['failed', 'failed', 'deployed']);
  });

  test('prunes what only a failed revision made, and fails again while it is unhealthy', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([configMap('a')]);
    const broken = [configMap('extra'), deployment('web', { image: 'sandbox/never-ready' })];
    const failed = await app.tryDeploy(broken, '--timeout', '2s');
    expect(failed).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/timed out after 2s waiting for Deployment/),
    });
    expect(await app.live(configMap('a'))).toBeDefined();
    expect((await app.tryDeploy(broken, '--timeout', '1s')).code).toBe(1);
    await app.deploy([configMap('a')]);
    expect([await app.live(configMap('extra')), await app.live(deployment('web'))]).toEqual([undefined, undefined]);
  });

  test('fails on a failed Job, runs it again next time, and passes over it with --no-wait', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const chart = [job('work', { image: 'sandbox/crash-loop' })];
    expect((await app.tryDeploy(chart)).stderr).toMatch(/Job .*work failed/);
    expect((await app.plan(chart)).changes).toMatchObject([{ action: 'recreate', reason: 'its last run failed' }]);
    await app.deploy(chart, '--no-wait');
  });

  test('keeps an object that moves to another API version', async (context) => {
    const app = await release(context);
    await app.deploy([autoscaler('web', 'autoscaling/v1')]);
    const before = await app.live(autoscaler('web'));
    await app.deploy([autoscaler('web')], '--always');
    context.expect((await app.live(autoscaler('web'))).metadata.uid).toBe(before.metadata.uid);
  });

  test('is uninstalled in a dry run, with its history kept, and then installed again', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const chart = [configMap('a'), hook(configMap('bye'), 'pre-delete')];
    await app.deploy(chart);
    const { result, writes } = await app.writesDuring(() => app.uninstall('--dry-run'));
    expect(writes).toEqual([]);
    expect(result.stdout).toMatch(/- delete ConfigMap .*\/a[\s\S]*nothing was changed/);

    await app.uninstall('--keep-history', '--no-hooks');
    expect([await app.live(configMap('a')), await app.live(configMap('bye'))]).toEqual([undefined, undefined]);
    await app.deploy(chart);
    expect(await app.statuses()).toEqual(['uninstalled', 'deployed']);
    await app.uninstall();
    expect(await app.live(configMap('bye'))).toBeDefined();
    expect((await app.run('uninstall', 'app')).stderr).toContain('was not found');
    await app.uninstall('--ignore-not-found');
  });

  test('is not uninstalled until its objects are gone', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('a', {}, { finalizers: ['example.com/hold'] })]);
    const held = await app.run('uninstall', 'app', '--timeout', '1s');
    context.expect(held).toMatchObject({ code: 1, stderr: context.expect.stringContaining('example.com/hold') });
    await app.edit(configMap('a'), { metadata: { finalizers: null } });
    await app.uninstall();
    context.expect(await cluster.list({ apiVersion: 'v1', kind: 'Secret', namespace: app.namespace })).toEqual([]);
  });

  test("takes Helm's switches with their values", async (context) => {
    const app = await release(context);
    const chart = [deployment('web', { image: 'sandbox/never-ready' })];
    await app.deploy(chart, '--install', '--dry-run=server');
    context.expect(await app.records()).toEqual([]);
    await app.deploy(chart, '--wait=false', '--atomic=false', '--dry-run=none');
    context.expect(await app.statuses()).toEqual(['deployed']);
  });

  test('waits for its workloads but not its custom resources with --wait=legacy', async (context) => {
    const [app, { crd, widget, definition }] = [await release(context), customKind()];
    const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
    const kind = definition({ spec: open, status: open }, ['v1'], null);
    context.onTestFinished(() => app.remove(crd()));
    await app.deploy([kind, widget('w')], '--no-wait');
    await app.place({ ...widget('w'), status: { conditions: [{ type: 'Ready', status: 'False' }] } });
    const web = deployment('web', { image: 'sandbox/slow-start:1' });
    await app.deploy([kind, widget('w', { size: 'm' }), web], '--wait=legacy', '--timeout', '30s');
    context.expect((await app.live(web)).status.availableReplicas).toBe(1);
  });

  test('is not deployed without a kubeconfig, and the error mentions the sandbox', async (context) => {
    const app = await release(context);
    const result = await davit(['deploy', 'app', app.chart([configMap('a')])], { env: { KUBECONFIG: '/nonexistent' } });
    context.expect(result).toMatchObject({ code: 1, stderr: context.expect.stringContaining('davit sandbox') });
  });
});
