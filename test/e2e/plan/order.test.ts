import { describe, test } from 'vitest';
import { eventually, uniqueName } from '../../support/cluster.ts';
import { annotated, claim, deployment, statefulSet } from '../../support/objects.ts';
import { release } from '../../support/release.ts';

const object = (apiVersion, kind, name, fields = {}) => ({ apiVersion, kind, metadata: { name }, ...fields });
const account = (name, fields = {}) => object('v1', 'ServiceAccount', name, fields);

/** Plans the chart, and tells whether the write of one object waits for that of another. */
async function plannedOrder(app, chart) {
  const graph = (await app.succeed('plan', app.name, app.chart(chart), '--graph', '--take-ownership')).stdout;
  const edges = [...graph.matchAll(/^ *(\w+) -->.* (\w+)$/gm)];
  const stepOf = ({ kind, metadata }) =>
    new RegExp(`(\\w+)\\W+(?:create|update) ${kind} (?:\\S+/)?${metadata.name}"`).exec(graph)[1];
  return (later, earlier) => {
    const reached = new Set([stepOf(earlier)]);
    for (const step of reached) for (const [, from, to] of edges) if (from === step) reached.add(to);
    return reached.has(stepOf(later));
  };
}

describe.concurrent('what the cluster looks for only once comes first:', () => {
  test('an account before the token that it lists', async (context) => {
    const app = await release(context);
    const token = annotated(object('v1', 'Secret', 'token', { type: 'kubernetes.io/service-account-token' }), {
      'kubernetes.io/service-account.name': 'robot',
    });
    const robot = account('robot', { secrets: [{ name: 'token' }] });
    context.expect((await plannedOrder(app, [robot, token]))(token, robot)).toBe(true);
    await app.deploy([robot, token]);
    context.expect(await eventually(async () => (await app.live(token)).data?.token)).not.toBe('');
  });

  test("a pod's account, by its old field or by default", async (context) => {
    const [named, unnamed] = [deployment('named', { pod: { serviceAccount: 'robot' } }), deployment('unnamed')];
    const [robot, fallback] = [account('robot'), account('default', { imagePullSecrets: [{ name: 'pull' }] })];
    const follows = await plannedOrder(await release(context), [named, unnamed, robot, fallback]);
    context.expect([follows(named, robot), follows(unnamed, fallback)]).toEqual([true, true]);
    context.expect(follows(unnamed, robot)).toBe(false);
  });

  test('volumes and default classes before what gets them without naming them', async (context) => {
    const name = uniqueName('order');
    const volume = object('v1', 'PersistentVolume', name, {
      spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, hostPath: { path: '/data' } },
    });
    const storage = object('storage.k8s.io/v1', 'StorageClass', name, { provisioner: 'example.com/disks' });
    const priority = object('scheduling.k8s.io/v1', 'PriorityClass', name, { value: 1, globalDefault: true });
    const routing = object('networking.k8s.io/v1', 'IngressClass', name, { spec: { controller: 'example.com/edge' } });
    const ingress = object('networking.k8s.io/v1', 'Ingress', 'web', { spec: { rules: [{ host: 'example.com' }] } });
    const pairs = [
      [claim('data'), volume],
      [statefulSet('db'), storage],
      [deployment('web'), priority],
      [ingress, routing],
    ];
    const follows = await plannedOrder(await release(context), pairs.flat());
    context.expect(pairs.filter(([later, earlier]) => !follows(later, earlier))).toEqual([]);
  });
});
