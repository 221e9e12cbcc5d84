import { describe, test } from 'vitest';
import { cluster } from '../../support/cluster.ts';
import { configMap, customKind, hook, job } from '../../support/objects.ts';
import { scene } from './scene.ts';

const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'robot' } };
const backup = hook(job('backup', { pod: { serviceAccountName: 'robot' } }), 'pre-delete');
const failing = (name, event) => hook(job(name, { image: 'sandbox/crash-loop' }), event);

describe.concurrent('a pre-delete hook', () => {
  test.for(['SIGTERM', 'SIGKILL'])('is not run again on what an uninstall left at %s', async (signal, context) => {
    const app = await scene(context);
    const held = configMap('held', {}, { finalizers: ['example.com/hold'] });
    await app.deploy([account, held, backup]);
    const first = app.start(['uninstall', app.name]);
    await first.says('held by finalizers');
    first.child.kill(signal);
    await first.done;
    const { uid } = (await app.live(backup)).metadata;
    await app.edit(held, { metadata: { finalizers: null } });

    context.expect((await app.uninstall('--timeout', '60s')).stderr).toContain('an earlier uninstall has run it');
    context.expect([(await app.live(backup)).metadata.uid, await app.records()]).toEqual([uid, []]);
  });

  test('that failed is run again, and the error names the way past it', async (context) => {
    const app = await scene(context);
    await app.deploy([configMap('a'), failing('backup', 'pre-delete')]);
    for (const attempt of [1, 2]) {
      const { code, stderr } = await app.run('uninstall', app.name);
      context.expect([code, stderr], `attempt ${attempt}`).toEqual([1, context.expect.stringContaining('--no-hooks')]);
    }
    context.expect(await app.live(configMap('a'))).toBeDefined();
  });

  test('whose kind is gone names the way past it', async (context) => {
    const app = await scene(context);
    const { crd, widget, crdName } = customKind();
    await app.deploy([crd(), hook(widget('farewell'), 'pre-delete')]);
    await cluster.delete({ apiVersion: crd().apiVersion, kind: crd().kind, name: crdName });
    const plan = () => app.run('uninstall', app.name, '--dry-run');
    await context.expect.poll(async () => (await plan()).stderr, { timeout: 60_000 }).toContain('--no-hooks');
  });

  test('is left out if it needs what a failed install never made', async (context) => {
    const app = await scene(context);
    const notify = hook(job('notify'), 'pre-delete');
    const chart = [account, failing('prepare', 'pre-install'), backup, notify];
    const { stderr } = await app.tryDeploy(chart, '--rollback-on-failure', '--timeout', '60s');
    context.expect(stderr).toContain('what the install had created was removed');
    const ran = await Promise.all([backup, notify].map(async (one) => Boolean(await app.live(one))));
    context.expect([ran, await app.records()]).toEqual([[false, true], []]);
  });
});
