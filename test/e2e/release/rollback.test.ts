import { describe, test } from 'vitest';
import { eventually } from '../../support/cluster.ts';
import { claim, configMap, deployment, hook, job, secret, statefulSet } from '../../support/objects.ts';
import { containerOf } from '../../support/release.ts';
import { scene, stateAt, version } from './scene.ts';

const failsAfter = hook(job('check', { image: 'sandbox/crash-loop' }), 'post-install,post-upgrade');
const failsBefore = hook(job('check', { image: 'sandbox/crash-loop' }), 'pre-upgrade');
const uidOf = async (app, object) => (await app.live(object))?.metadata.uid;

async function fail({ expect }, app, contents, ...flags) {
  const { code, stderr } = await app.tryDeploy(contents, ...flags);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^failed /m)]);
  expect(stderr).not.toMatch(/failed too|could not be restored|nothing was changed/);
  return stderr;
}

async function bound(app, object) {
  await eventually(async () => (await app.live(object)).status.phase === 'Bound');
  return uidOf(app, object);
}

describe.concurrent('rollback', () => {
  test('goes to the last good revision, after a dry run that only shows it', async (context) => {
    const { expect } = context;
    const app = await scene(context);
    await app.deploy(version('1'));
    expect((await app.run('rollback', 'app')).stderr).toContain('no good revision before the current one');
    await fail(context, app, [...version('2'), failsAfter]);
    await fail(context, app, [...version('3'), failsAfter]);
    // As a failed rollback of Helm's leaves it.
    await app.rewrite(2, (record) => Object.assign(record.info, { status: 'superseded' }));

    const { result, writes } = await app.writesDuring(() => app.by('davit', 'rollback', '--dry-run=server'));
    expect(writes).toEqual([]);
    expect(result.stdout).toMatch(/only-3.*nothing was changed/s);
    expect((await app.run('rollback', 'app', '9')).stderr).toMatch(/no revision 9.*the history has 1, 2, 3/s);
    await app.by('davit', 'rollback');
    expect(await app.state()).toEqual(stateAt('1'));
    expect((await app.records()).at(-1).info.description).toBe('Rollback to 1');
  });

  test('that fails leaves a failed revision failed', async (context) => {
    const app = await scene(context);
    await app.deploy([...version('1'), hook(job('undo', { image: 'sandbox/crash-loop' }), 'pre-rollback')]);
    await fail(context, app, [...version('2'), failsAfter]);
    context.expect((await app.run('rollback', 'app')).code).toBe(1);
    context.expect(await app.statuses()).toEqual(['deployed', 'failed', 'failed']);
  });

  test('brings back a release that was uninstalled with its history kept', async (context) => {
    const app = await scene(context);
    await app.deploy(version('1'));
    await app.uninstall('--keep-history');
    await app.by('davit', 'rollback', '1');
    context.expect(await app.state()).toEqual(stateAt('1'));
  });

  test('leaves a claim that has grown, and needs consent to delete one', async (context) => {
    const app = await scene(context);
    await app.deploy([...version('1'), claim('data')]);
    const uid = await bound(app, claim('data'));
    await app.deploy([...version('2'), claim('data', '2Gi'), claim('more')]);
    context.expect((await app.run('rollback', 'app')).stderr).toContain('would destroy data');
    await app.by('davit', 'rollback', '--allow-data-loss');
    context.expect([await app.state(), await uidOf(app, claim('data'))]).toEqual([stateAt('1'), uid]);
  });
});

describe.concurrent('--rollback-on-failure', () => {
  test('restores the chart over a hand edit, and replaces a stuck pod', async (context) => {
    const app = await scene(context);
    const [web, db] = [deployment('web'), statefulSet('db')];
    await app.deploy([...version('1'), web, db]);
    await app.edit(web, { spec: { template: { spec: { containers: [{ name: 'app', image: 'by-hand' }] } } } });
    const broken = [deployment('web', { image: 'app:2' }), statefulSet('db', { image: 'sandbox/crash-loop' })];
    const error = await fail(context, app, [...version('2'), ...broken], '--atomic');
    context.expect(error).toContain('rolled back to revision 1, as revision 3');
    context.expect(await app.state()).toEqual(stateAt('1'));
    context.expect(containerOf(await app.live(web)).image).toBe('app:1');
    context.expect((await app.live(db)).status.readyReplicas).toBe(1);
    context.expect(await app.statuses()).toEqual(['superseded', 'failed', 'deployed']);
  });

  test.for(['an install', 'an upgrade'])('gives back what %s adopted, as it was', async (what, context) => {
    const { expect } = context;
    const app = await scene(context);
    const isUpgrade = what === 'an upgrade';
    if (isUpgrade) await app.deploy(version('1'));
    const frozen = (password) => ({ ...secret('frozen', { password }), immutable: true });
    const [theirs, sealed] = await Promise.all(
      [configMap('theirs', { x: '1' }), frozen('old'), claim('data')].map((object) => app.place(object)),
    );
    const uid = await bound(app, claim('data'));
    const contents = [
      ...version('2'),
      configMap('theirs', { x: '2', y: '2' }),
      frozen('new'),
      claim('data', '2Gi'),
      failsAfter,
    ];
    await fail(context, app, contents, '--atomic', '--take-ownership', '--recreate-immutable');

    expect(await app.state()).toEqual(isUpgrade ? stateAt('1') : {});
    expect(await app.live(theirs)).toEqual({
      ...theirs,
      metadata: { ...theirs.metadata, resourceVersion: expect.any(String) },
    });
    expect((await app.live(sealed)).data).toEqual(sealed.data);
    const { metadata } = await app.live(claim('data'));
    expect([metadata.uid, metadata.annotations['meta.helm.sh/release-name']]).toEqual([uid, undefined]);
    expect(await app.statuses()).toEqual(isUpgrade ? ['superseded', 'failed', 'deployed'] : []);
  });

  test('keeps a claim that was enlarged, and one that was to be deleted', async (context) => {
    const app = await scene(context);
    const claims = [claim('grown'), claim('dropped')];
    await app.deploy(claims);
    const uids = await Promise.all(claims.map((each) => bound(app, each)));
    await fail(context, app, [claim('grown', '2Gi'), failsAfter], '--atomic', '--allow-data-loss');
    context.expect(await Promise.all(claims.map((each) => uidOf(app, each)))).toEqual(uids);
  });

  test('recreates only what the failed run got as far as recreating', async (context) => {
    const app = await scene(context);
    const frozen = (tag) => ({ ...configMap('frozen', { tag }), immutable: true });
    await app.deploy([frozen('1'), claim('data')]);
    const uid = await bound(app, claim('data'));
    await app.edit(claim('data'), { spec: { resources: { requests: { storage: '2Gi' } } } });
    const flags = ['--atomic', '--recreate-immutable', '--allow-data-loss'];
    await fail(context, app, [frozen('2'), claim('data'), failsBefore], ...flags);
    await fail(context, app, [frozen('2'), claim('data', '2Gi'), failsAfter], ...flags);
    context.expect([await app.state(), await uidOf(app, claim('data'))]).toEqual([{ frozen: '1' }, uid]);
  });

  test('keeps what an earlier failed revision made, for the next deploy to prune', async (context) => {
    const app = await scene(context);
    await app.deploy(version('1'));
    await fail(context, app, [...version('2'), configMap('shared', { tag: '2' }), claim('data'), failsAfter]);
    const uid = await uidOf(app, claim('data'));
    await fail(
      context,
      app,
      [...version('3'), configMap('shared', { tag: '3' }), failsAfter],
      '--atomic',
      '--allow-data-loss',
    );
    context.expect(await app.state()).toMatchObject({ ...stateAt('1'), shared: '2' });
    context.expect(await uidOf(app, claim('data'))).toBe(uid);
    await app.deploy(version('1'), '--allow-data-loss');
    context.expect([await app.state(), await app.live(claim('data'))]).toEqual([stateAt('1'), undefined]);
  });

  test('after an install that had failed before removes only what is new', async (context) => {
    const app = await scene(context);
    await fail(context, app, [configMap('a', { tag: '1' }), failsAfter]);
    await fail(context, app, [...version('2'), failsAfter], '--atomic');
    context.expect([await app.state(), await app.statuses()]).toEqual([{ a: '1' }, ['failed', 'failed']]);
  });
});

test('--cleanup-on-fail deletes what the run created, and nothing else', async (context) => {
  const app = await scene(context);
  await app.deploy([configMap('a', { tag: '1' })]);
  await app.place(configMap('b', { tag: 'theirs' }));
  await fail(context, app, [...version('2'), failsAfter], '--cleanup-on-fail', '--take-ownership');
  context.expect(await app.state()).toEqual({ a: '2', b: '2' });
  const records = await app.records();
  context
    .expect(records.map(({ info }) => info.description))
    .toEqual(['Install complete', context.expect.stringMatching(/^Upgrade failed: .*check/)]);
  context.expect(await app.statuses()).toEqual(['deployed', 'failed']);
});
