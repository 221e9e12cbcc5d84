import { describe, test } from 'vitest';
import { davit, helm } from '../../support/cluster.ts';
import { configMap, deployment, hook, job, secret } from '../../support/objects.ts';
import { helm3, helm4 } from '../../support/tools.ts';
import { doomed, scene, stateAt, version } from './scene.ts';

const withStatus = (status) => (record) => {
  record.info.status = status;
};
const failingHook = (event) => hook(job('fails', { image: 'sandbox/crash-loop' }), event);

describe.concurrent('an old record', () => {
  test('may name removed APIs and vanished kinds', async (context) => {
    const app = await scene(context);
    const web = deployment('web');
    await app.deploy([web, configMap('a')]);
    const { uid } = (await app.live(web)).metadata;
    const gone = ['policy/v1beta1 PodSecurityPolicy', 'gone.example.com/v1 Widget'].map((type) => {
      const [apiVersion, kind] = type.split(' ');
      return `---\n${JSON.stringify({ apiVersion, kind, metadata: { name: 'old' } })}\n`;
    });
    await app.rewrite(1, (record) => {
      record.manifest = record.manifest.replace('apps/v1', 'extensions/v1beta1') + gone.join('');
    });
    await app.deploy([web]);
    context.expect((await app.live(web))?.metadata.uid).toBe(uid);

    const { stderr } = await app.by('davit', 'rollback');
    context.expect(stderr).toMatch(/restored as apps\/v1.*Widget.*old is left out/s);
    context.expect((await app.live(web))?.metadata.uid).toBe(uid);
    context.expect(await app.live(configMap('a'))).toBeDefined();
    await app.rewrite(3, (record) => {
      record.manifest += gone.join('');
    });
    await app.uninstall();
    context.expect(await app.live(web)).toBeUndefined();
  });

  test('may be one of two that are deployed, an old pending one, or not compressed', async (context) => {
    const app = await scene(context);
    for (const tag of ['1', '2', '3']) await app.deploy(version(tag));
    await app.rewrite(1, withStatus('deployed'));
    await app.rewrite(2, withStatus('pending-upgrade'));
    await app.rewrite(3, withStatus('deployed'), (text) => text);
    await app.deploy(version('4'));
    context.expect(await app.state()).toEqual(stateAt('4'));
    context.expect(await app.statuses()).toEqual(['superseded', 'pending-upgrade', 'superseded', 'deployed']);
  });

  test.for([
    ['is cut short', () => {}, () => Buffer.from([0x1f, 0x8b, 8])],
    ['is not JSON', () => {}, () => 'password hunter2'],
    ['has no chart', (record) => Object.assign(record, { chart: null }), undefined],
    ['has odd hooks', (record) => Object.assign(record, { hooks: [null] }), undefined],
  ])('that %s is named if it is needed, and else passed over', async ([, change, encode], context) => {
    const app = await scene(context);
    await app.deploy(version('1'));
    await app.deploy(version('2'));
    await app.rewrite(1, change, encode);
    await app.deploy(version('3'));
    await app.rewrite(3, change, encode);
    const error = await app.refused(version('4'));
    context.expect(error).toMatch(/sh\.helm\.release\.v1\.app\.v3 cannot be read.*hint: restore/s);
    context.expect(error).not.toContain('hunter2');
  });

  test('that has lost its labels is named, where it takes the name of the next', async (context) => {
    const app = await scene(context);
    await app.place(secret('sh.helm.release.v1.app.v1', {}));
    context.expect((await app.tryDeploy(version('1'))).stderr).toContain('it lacks the label owner=helm');
  });

  test.skipIf(!helm4).for([['--force-unlock'], ['--timeout', '3s']])(
    'that Helm left pending is taken over with %s',
    async (flags, context) => {
      const app = await scene(context);
      await app.upgradeBy('helm4', version('1'));
      await app.upgradeBy('helm4', version('2'));
      await app.rewrite(1, withStatus('deployed'));
      await app.rewrite(2, withStatus('pending-upgrade'));
      const patient = app.startDeploy(version('3'));
      await patient.says('for Helm; if no Helm is running, use --force-unlock');
      patient.child.kill('SIGKILL');
      await app.deploy(version('3'), ...flags);
      context.expect(await app.state()).toEqual(stateAt('3'));
      context.expect(await app.statuses()).toEqual(['superseded', 'failed', 'deployed']);
    },
  );

  test.for(['davit', 'helm3'])('still gives its values after an uninstall by %s broke off', async (tool, context) => {
    if (tool === 'helm3' && !helm3) context.skip();
    const app = await scene(context);
    const chart = [configMap('a', { tag: '{{ .Values.tag }} {{ .Release.IsUpgrade }}' }), failingHook('pre-delete')];
    await app.deploy(chart, '--set', 'tag=old');
    await app.deploy(chart, '--set', 'tag=new');
    const { code } = await (tool === 'davit' ? app.run('uninstall', 'app') : app.tryHelm(tool, 'uninstall', 'app'));
    context.expect(code).toBe(1);
    await app.deploy(chart, '--force-unlock');
    context.expect(await app.state()).toEqual({ a: 'new true' });
  });
});

describe.concurrent('the history', () => {
  test.skipIf(!helm4)('is trimmed as Helm trims it', async (context) => {
    const steps = [[3], [3], [3], [3], [3, 'fails'], [3, 'fails'], [3, 'fails'], [2], [1], [0]];
    const [ours, theirs] = await Promise.all(
      ['davit', 'helm4'].map(async (tool) => {
        const app = await scene(context);
        const seen = [];
        for (const [index, [limit, fails]] of steps.entries()) {
          const contents = [configMap('a', { tag: `${index}` }), ...(fails ? [failingHook('pre-upgrade')] : [])];
          const args = ['app', app.chart(contents), '--install', '--history-max', `${limit}`];
          await (tool === 'davit' ? app.run('deploy', ...args) : app.tryHelm(tool, 'upgrade', ...args));
          seen.push((await app.records()).map((record) => `${record.version} ${record.info.status}`).join());
        }
        return seen;
      }),
    );
    context.expect(ours).toEqual(theirs);
  });

  test('keeps a failed revision for as long as it alone names an object', async (context) => {
    const app = await scene(context);
    await app.deploy(version('1'));
    for (const tag of ['2', '3', '3']) await app.tryDeploy([...version(tag), doomed], '--history-max', '2');
    context.expect(await app.numbers()).toEqual([1, 2, 4]);
    await app.deploy(version('5'), '--history-max', '2');
    context.expect(await app.state()).toEqual(stateAt('5'));
    context.expect(await app.numbers()).toEqual([1, 5]);
  });

  test('carries labels forward, until one is set to null', async (context) => {
    const app = await scene(context);
    await app.deploy(version('1'), '--labels', 'team=shop,tier=1');
    await app.deploy(version('1'), '--labels', 'tier=null');
    const { labels } = (await app.holder(2)).metadata;
    context.expect([labels.team, labels.tier]).toEqual(['shop', undefined]);
    context.expect(await app.refused(version('1'), '--labels', 'status=x')).toContain('reserved');
  });

  test("follows Helm's variables", async (context) => {
    const { expect } = context;
    const app = await scene(context);
    const env = { HELM_NAMESPACE: app.namespace, HELM_DRIVER: 'configmap', HELM_MAX_HISTORY: '2' };
    const deploy = (tag, more = {}) => davit(['deploy', 'app', app.chart(version(tag))], { env: { ...env, ...more } });
    for (const tag of ['1', '2', '3']) expect((await deploy(tag)).code).toBe(0);
    expect(await app.records()).toEqual([]);
    expect(await app.list('v1', 'ConfigMap', 'owner=helm')).toHaveLength(2);
    expect((await deploy('4', { HELM_DRIVER: 'sql' })).stderr).toContain('the storage driver "sql" is not supported');
    expect((await deploy('4', { HELM_MAX_HISTORY: 'many' })).stderr).toContain('must be a whole number');
    if (!helm3) return;
    expect((await helm(helm3, ['rollback', 'app', '2'], { env })).code).toBe(0);
    expect((await deploy('4')).code).toBe(0);
    expect(await app.state()).toEqual(stateAt('4'));
  });
});

describe.concurrent('earlier values', () => {
  const chart = (defaults) => ({
    'values.yaml': defaults,
    'templates/a.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {tag: {{ toJson .Values | quote }}}',
  });

  test
    .skipIf(!helm4)
    .for([
      '',
      '--set other=1',
      '--reuse-values --set m.b=2',
      '--reuse-values --set m.a=null,d=null',
      '--reset-values',
      '--reset-then-reuse-values --set other=1',
      '--reset-values --reuse-values',
      '--reuse-values --reset-then-reuse-values',
    ])('are treated as by Helm with "%s"', async (flags, context) => {
    const [ours, theirs] = await Promise.all(
      ['davit', 'helm4'].map(async (tool) => {
        const app = await scene(context);
        await app.upgradeBy(tool, chart('d: old\nn1: 1\nm: {z: 1}'), '--set', 'x=mine,m.a=1,n1=null');
        await app.upgradeBy(tool, chart('d: new\nadded: 1\nn1: 2\nm: {z: 2}'), ...flags.split(' ').filter(Boolean));
        return [await app.state(), (await app.records()).at(-1).config];
      }),
    );
    context.expect(ours).toEqual(theirs);
  });

  test.for(['davit', 'helm4'])('of %s print as before, and their reuse or loss is told', async (tool, context) => {
    if (tool === 'helm4' && !helm4) context.skip();
    const app = await scene(context);
    const contents = [configMap('a', { tag: '{{ .Values.tag }}' })];
    await app.upgradeBy(tool, contents, '--set', 'tag=29111998');
    const reused = await app.deploy(contents, '--reuse-values', '--set', 'b.c=1');
    context.expect(reused.stderr).toContain('reusing the values of revision 1');
    context.expect(await app.state()).toEqual({ a: '29111998' });
    context.expect((await app.deploy(contents, '--set', 'tag=x')).stderr).toContain('are dropped: b.c;');
  });
});
