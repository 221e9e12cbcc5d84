import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, test } from 'vitest';
import { eventually } from '../../support/cluster.ts';
import { configMap } from '../../support/objects.ts';
import { helm3, helm4 } from '../../support/tools.ts';
import { proxied, scene, stateAt, version } from './scene.ts';

const noise = (bytes) => randomBytes(bytes).toString('base64');
const bulk = [1, 2].map((index) => configMap(`bulk-${index}`, { noise: noise(450_000) }));
const large = (tag) => [...version(tag), ...bulk];
const partsOf = (app) => app.list('v1', 'Secret', 'owner=davit');

describe.concurrent('a record over 1 MiB', () => {
  test("sheds the chart's files, and Helm can still use it", async (context) => {
    const app = await scene(context);
    const files = (tag) => ({ 'templates/a.yaml': configMap('a', { tag }), 'unused.bin': randomBytes(900_000) });
    await app.deploy(files('1'));
    await app.deploy(files('2'));
    context.expect(await partsOf(app)).toEqual([]);
    await app.by(helm4 ? 'helm4' : 'davit', 'rollback', '1');
    context.expect(await app.state()).toEqual({ a: '1' });
  });

  test('is split, can be rolled back to, and takes its parts along when it goes', async (context) => {
    const app = await scene(context);
    await app.deploy(large('1'));
    const parts = await partsOf(app);
    context.expect(parts).toHaveLength(2);
    context.expect((await app.deploy(large('1'))).stdout).toContain('up to date');
    await app.deploy(version('2'));
    context.expect(await app.live(bulk[0])).toBeUndefined();
    await app.by('davit', 'rollback', '--history-max', '2');
    context.expect(await app.state()).toEqual(stateAt('1'));
    context.expect((await app.live(bulk[0])).data).toEqual(bulk[0].data);
    await eventually(async () => !(await app.live(parts[0])));
    await app.uninstall();
    await eventually(async () => (await partsOf(app)).length === 0);
  });

  test.skipIf(!helm3 || !helm4).for(['helm3', 'helm4'])(
    'leads %s to delete nothing, and what that leaves does not hold davit up',
    async (tool, context) => {
      const app = await scene(context);
      await app.deploy(version('1'));
      await app.deploy(large('1'));
      const small = app.chart([configMap('other')]);
      const attempt = async (...args) => {
        const before = await app.list('v1', 'ConfigMap');
        context.expect((await app.tryHelm(tool, ...args)).stderr, args[0]).toMatch(/^Error|TooLargeForHelm/m);
        context.expect(await app.list('v1', 'ConfigMap'), args[0]).toEqual(before);
      };
      context.expect((await app.tryHelm(tool, 'history', 'app')).stdout).toContain('deployed');
      await attempt('upgrade', 'app', small);
      for (const args of [
        ['rollback', 'app', '1'],
        ['uninstall', 'app'],
      ]) {
        await attempt(...args);
        await app.deploy(large('1'));
      }
      await app.deploy(version('2'));
      await attempt('rollback', 'app', '2');
      await app.deploy(version('3'));
      context.expect(await app.state()).toEqual(stateAt('3'));
      context.expect(await app.live(bulk[0])).toBeUndefined();
    },
  );

  test('whose parts were never written is not restored as an empty release', async (context) => {
    const app = await scene(context);
    await app.deploy(version('1'));
    const isPart = (request) =>
      request.method === 'POST' && request.body.subarray(0, 400).includes('dev.davit.release');
    const proxy = await proxied(context, { onRequest: (request) => (isPart(request) ? 'stall' : undefined) });
    const running = app.startDeploy(large('2'), ...proxy.flags);
    await eventually(() => proxy.requests.some(isPart));
    running.child.kill('SIGINT');
    await running.done;
    context.expect((await app.run('rollback', 'app', '2')).stderr).toContain('its record is incomplete');
    await app.deploy(version('3'));
    context.expect(await app.state()).toEqual(stateAt('3'));
  });

  test('is reported as damaged if it was deployed and a part is gone', async (context) => {
    const app = await scene(context);
    await app.deploy(large('1'));
    await app.remove((await partsOf(app))[0]);
    context.expect(await app.refused(version('2'))).toMatch(/its part \S+ is missing/);
  });

  test("is not what Helm's fullest record becomes when it is superseded", async (context) => {
    const app = await scene(context);
    await app.deploy(version('1'));
    const text = Array.from({ length: 400_000 }, (_, index) => `item${(index * index) % 977} `).join('');
    const tightly = (json) => gzipSync(json, { level: 9 });
    const fill = (record) => {
      record.chart.files = [
        { name: 'text', data: text },
        { name: 'noise', data: '' },
      ];
      const room = () => 768 * 1024 - 200 - tightly(JSON.stringify(record)).length;
      for (let turn = 0; turn < 3; turn++) record.chart.files[1].data += noise(Math.max(0, Math.floor(room() * 0.95)));
    };
    await app.rewrite(1, fill, tightly);
    await app.deploy(version('2'));
    context.expect(await app.statuses()).toEqual(['superseded', 'deployed']);
  });
});
