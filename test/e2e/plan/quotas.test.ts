import { describe, test } from 'vitest';
import { auditedRequests, auditMark, eventually } from '../../support/cluster.ts';
import { claim, configMap, deployment, hook, job, secret, service } from '../../support/objects.ts';
import { release } from '../../support/release.ts';
import { objects, scene } from '../stack/scene.ts';

const quota = (hard) => ({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'limits' }, spec: { hard } });
const counted = (app, name, used) => eventually(async () => (await app.live(quota({}))).status?.used?.[name] === used);
const balancer = (name) => service(name, { type: 'LoadBalancer' });
const standard = (name, size) => {
  const object = claim(name, size);
  return { ...object, spec: { ...object.spec, storageClassName: 'standard' } };
};

async function limited(context, name, hard) {
  const app = await release(context);
  await app.place(quota({ [name]: hard }));
  await counted(app, name, '0');
  return app;
}

describe.concurrent('a quota', () => {
  test.for([
    ['count/deployments.apps', '2', deployment],
    ['services', '2', service],
    ['services.loadbalancers', '2', balancer],
    ['services.nodeports', '2', balancer],
    ['requests.storage', '3Gi', (name) => claim(name, '1.5Gi')],
    ['standard.storageclass.storage.k8s.io/requests.storage', '2200M', (name) => standard(name, '1.1G')],
    // The release's record is one too.
    ['secrets', '3', (name) => secret(name, { a: '1' })],
  ])('of %s stops a deploy that exceeds it, and none that fills it', async ([name, hard, make], context) => {
    const app = await limited(context, name, hard);
    const error = await app.refused(['a', 'b', 'c'].map((each) => make(each)));
    context.expect(error).toContain(`together would exceed ResourceQuota ${app.namespace}/limits`);
    context.expect(error).toContain(`${name}: 0 of ${hard} used`);
    await app.deploy([make('a'), make('b')], '--no-wait');
  });

  test('has room again once hooks are deleted, but not before dropped objects are', async (context) => {
    const app = await limited(context, 'services', '3');
    const fleeting = (name) => hook(service(name), 'pre-install', { deletePolicy: 'hook-succeeded' });
    await app.plan([fleeting('x'), fleeting('y'), service('a'), service('b')]);
    await app.deploy([service('a'), service('b')]);
    await counted(app, 'services', '2');
    context.expect(await app.refused([service('c'), service('d')])).toContain('Service c, Service d');
  });

  test('may have room once a Job has run, which can delete what the chart drops', async (context) => {
    const app = await limited(context, 'services', '3');
    await app.deploy([service('a'), service('b')]);
    await counted(app, 'services', '2');
    await app.plan([hook(job('tidy'), 'pre-upgrade'), service('c'), service('d')]);
  });

  test('is passed over if the plan raises it', async (context) => {
    const app = await release(context);
    await app.deploy([quota({ services: '1' })]);
    await counted(app, 'services', '0');
    context.expect((await app.plan([quota({ services: '2' }), service('a'), service('b')])).changes).toHaveLength(3);
  });

  test('is read only for several new objects of a kind', async (context) => {
    const app = await release(context);
    const fleeting = hook(secret('token', { a: '1' }), 'pre-upgrade', { deletePolicy: 'hook-succeeded' });
    async function readsIn(chart) {
      const since = auditMark();
      await app.deploy([...chart, fleeting]);
      const requests = await auditedRequests({ namespace: app.namespace, resource: 'resourcequotas' }, { since });
      return requests.length;
    }
    context.expect(await readsIn([configMap('a'), configMap('b')])).toBe(1);
    context.expect(await readsIn([configMap('a', { a: '2' }), configMap('b', { a: '2' }), service('c')])).toBe(0);
  });
});

describe.concurrent('a quota in a davit.yaml', () => {
  const [NAME, FILLED] = ['services.loadbalancers', [balancer('a'), balancer('b')]];
  const limit = (count) => quota({ [NAME]: String(count) });
  const releases = (base, app) => [
    { name: 'base', ...objects(...base) },
    { name: 'app', needs: ['base'], ...objects(...app) },
  ];

  /** `base` has two load balancers, and then becomes `next`, while `app` adds two. */
  async function change(context, hard, next) {
    const stack = await scene(context);
    // The server may miss what is created together with a quota.
    for (const filled of [[], FILLED]) {
      stack.write(releases([limit(hard), ...filled], []));
      context.expect((await stack.run('deploy --no-wait')).code).toBe(0);
      const used = async () => (await stack.get('ResourceQuota', 'limits')).status?.used?.[NAME];
      await eventually(async () => (await used()) === String(filled.length));
    }
    stack.write(releases(next, [balancer('c'), balancer('d')]));
    return stack.run('deploy --no-wait');
  }

  // With a limit of 2, each dry run is refused too.
  test.for(
    [2, 3].flatMap((hard) => [
      ['deletes objects', hard, [limit(hard)]],
      ['changes objects', hard, [limit(hard), service('a'), service('b')]],
      ['raises it', hard, [limit(4), ...FILLED]],
      ['deletes it', hard, FILLED],
    ]),
  )('has room if an earlier release %s (limit %i)', async ([, hard, next], context) => {
    const { code, stderr } = await change(context, hard, next);
    context.expect(code, stderr).toBe(0);
  });

  test('has none if an earlier release takes what it frees', async (context) => {
    const { stderr } = await change(context, 3, [limit(3), balancer('a'), balancer('e')]);
    context.expect(stderr).toContain('together would exceed');
  });
});
