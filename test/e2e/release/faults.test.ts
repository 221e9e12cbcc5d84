import { describe, test } from 'vitest';
import { uniqueName } from '../../support/cluster.ts';
import { claim, configMap, deployment, hook, job, namespaceObject, secret } from '../../support/objects.ts';
import { doomed, proxied, scene, stateAt, version } from './scene.ts';

/** With a seed of its own, davit is killed at every write of every operation. Without, at a sample of them. */
const WIDE_SEED = process.env.DAVIT_TEST_FAULT_SEED;
const SEED = Number(WIDE_SEED ?? 1);

const data = claim('data');
const chartAt = (tag) => [
  ...version(tag),
  data,
  secret('keys', { [`key-${tag}`]: tag }),
  deployment('web', { container: { env: [{ name: `V${tag}`, value: tag }] } }),
  hook(job('migrate'), 'pre-install,pre-upgrade,pre-rollback,pre-delete', { deletePolicy: 'hook-succeeded' }),
];

/** For each: the versions that are deployed first, the command, and how far apart the sampled writes are. */
const OPERATIONS = {
  upgrade: [['1'], (app) => ['deploy', 'app', app.chart(chartAt('2'))], 1],
  install: [[], (app) => ['deploy', 'app', app.chart(chartAt('2'))], 4],
  rollback: [['1', '2'], () => ['rollback', 'app', '--history-max', '2'], 6],
  uninstall: [['1'], () => ['uninstall', 'app'], 5],
  'automatic rollback': [['1'], (app) => ['deploy', 'app', app.chart([...chartAt('2'), doomed]), '--atomic'], 9],
};

async function expectConverged({ expect }, app, why, claimUid) {
  expect(await app.state(), why).toEqual(stateAt('3'));
  expect((await app.live(secret('keys'))).data, why).toEqual({ 'key-3': btoa('3') });
  const workloads = await app.list('apps/v1', 'Deployment');
  expect(
    workloads.map(({ spec }) => spec.template.spec.containers[0].env),
    why,
  ).toEqual([[{ name: 'V3', value: '3' }]]);
  expect(await app.list('batch/v1', 'Job'), why).toEqual([]);
  expect((await app.live(data)).metadata.uid, why).toEqual(claimUid ?? expect.any(String));
  const statuses = await app.statuses();
  expect(statuses.pop(), why).toBe('deployed');
  expect(
    statuses.filter((status) => status !== 'superseded' && status !== 'failed'),
    why,
  ).toEqual([]);
}

describe.concurrent('under faults', () => {
  test.for(Object.keys(OPERATIONS))(
    'a deploy converges after a killed %s',
    { timeout: 280_000 },
    async (name, context) => {
      const [earlier, command, sampling] = OPERATIONS[name];
      const spoiled = await proxied(context, { seed: SEED, rate: 0.1 });

      /** Kills davit as its write number `fatal` is on its way. Gives the number of writes that it sent. */
      async function attempt(fatal) {
        const app = await scene(context);
        for (const tag of earlier) await app.deploy(chartAt(tag), '--no-hooks', '--no-wait');
        const claimUid = name === 'uninstall' ? undefined : (await app.live(data))?.metadata.uid;
        let writes = 0;
        const onRequest = ({ write }) => {
          if (write && ++writes === fatal) running.child.kill('SIGKILL');
          return writes > fatal ? 'stall' : undefined;
        };
        const proxy = await proxied(context, { onRequest });
        const running = app.start([...command(app), ...proxy.flags]);
        await running.done;
        const recover = async () => {
          await app.deploy(chartAt('3'), ...spoiled.flags);
          await expectConverged(context, app, `${name} killed at write ${fatal}, seed ${SEED}`, claimUid);
        };
        return { writes, recover };
      }

      const { writes } = await attempt(Number.POSITIVE_INFINITY);
      const moments = Array.from({ length: writes }, (_, index) => index + 1).filter(
        (fatal) => WIDE_SEED || fatal % sampling === 0,
      );
      context.expect(moments.length).toBeGreaterThan(1);
      await Promise.all(moments.map(async (fatal) => (await attempt(fatal)).recover()));
      context.expect(spoiled.requests.some(({ fault }) => fault)).toBe(true);
    },
  );

  test('every operation rides them out, and makes one revision', { timeout: 280_000 }, async (context) => {
    const lives = Array.from({ length: WIDE_SEED ? 12 : 2 }, async (_, index) => {
      const app = await scene(context);
      const { flags, inject } = await proxied(context, { seed: SEED * 100 + index, rate: 0.2, pageSize: 2 });
      inject('throttle', ({ write }) => write);
      inject('unauthorized', ({ method }) => method === 'PUT');
      inject('partial-discovery', ({ path }) => path === '/apis');
      await app.deploy(chartAt('1'), ...flags);
      const { uid } = (await app.live(data)).metadata;
      await app.deploy(chartAt('3'), ...flags);
      await app.deploy(chartAt('2'), ...flags);
      await app.by('davit', 'rollback', ...flags);
      await expectConverged(context, app, `life ${index}`, uid);
      context.expect(await app.statuses()).toEqual(['superseded', 'superseded', 'superseded', 'deployed']);
      await app.uninstall(...flags);
      context.expect([await app.state(), await app.records(), await app.live(data)]).toEqual([{}, [], undefined]);
    });
    await Promise.all(lives);
  });

  test("an uninstall does not forget the release's own namespace before it is deleted", async (context) => {
    const own = namespaceObject(uniqueName('own'));
    const app = await scene(context, { namespace: own.metadata.name });
    await app.deploy([own, configMap('a')]);
    const proxy = await proxied(context);
    const { stderr } = await app.uninstall('--no-wait', ...proxy.flags);
    const deleted = proxy.requests
      .filter(({ method, write }) => method === 'DELETE' && write)
      .map(({ path }) => path.split('/').at(-1));
    context.expect(deleted.slice(0, 3)).toEqual(['a', app.namespace, 'sh.helm.release.v1.app.v1']);
    context.expect(stderr.match(/deleted +Namespace/g)).toHaveLength(1);
  });
});
