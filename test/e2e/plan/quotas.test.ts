import { describe, test } from 'vitest';
import { auditedRequests, auditMark, eventually } from '../../support/cluster.ts';
import { claim, configMap, deployment, hook, secret, service } from '../../support/objects.ts';
import { release } from '../../support/release.ts';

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
