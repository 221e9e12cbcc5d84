import { describe, test } from 'vitest';
import { cluster, eventually } from '../../support/cluster.ts';
import { claim, configMap, hook, job } from '../../support/objects.ts';
import { release } from '../../support/release.ts';

const data = claim('data');
const mounting = (name) =>
  job(name, { pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } });
const podOf = ({ metadata, spec }) => ({ apiVersion: 'v1', kind: 'Pod', metadata, spec: spec.template.spec });
const podsIn = ({ namespace }) => cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace });

describe.concurrent('a claim that finished hooks have mounted', () => {
  test('goes with an uninstall, and their other pods stay', async (context) => {
    const app = await release(context);
    const generated = { ...mounting('seed'), metadata: { generateName: 'seed-' } };
    const installing = [podOf(mounting('migrate')), generated, podOf(job('notify'))];
    await app.deploy([
      data,
      ...installing.map((one) => hook(one, 'post-install')),
      hook(mounting('backup'), 'pre-delete'),
    ]);
    await app.uninstall('--timeout', '60s');
    context.expect(await app.live(data)).toBeUndefined();
    context.expect((await podsIn(app)).map(({ metadata }) => metadata.name)).toEqual(['notify']);
    context.expect(await app.live(job('backup'))).toBeDefined();
  });

  test('is made anew if it is a hook that its policy deleted', async (context) => {
    const app = await release(context);
    const events = 'pre-install,pre-upgrade';
    const hooks = [
      hook(data, events, { deletePolicy: 'hook-succeeded' }),
      hook(mounting('work'), events, { weight: 1 }),
    ];
    await app.deploy(hooks);
    const { uid } = (await app.live(data)).metadata;
    await app.deploy([...hooks, configMap('a')], '--timeout', '60s');
    context.expect((await app.live(data)).metadata.uid).not.toBe(uid);
  });

  test("is left to someone else's finished pod", async (context) => {
    const app = await release(context);
    await app.deploy([data, hook(mounting('migrate'), 'post-install')]);
    const foreign = podOf(mounting('migrate'));
    await app.place(foreign);
    await eventually(async () => (await app.live(foreign)).status.phase === 'Succeeded');
    await app.uninstall('--no-wait');
    const staying = (await podsIn(app)).filter(({ metadata }) => !metadata.deletionTimestamp);
    context.expect(staying.map(({ metadata }) => metadata.name)).toEqual(['migrate']);
  });
});
