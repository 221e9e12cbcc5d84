import { describe, test } from 'vitest';
import { auditedRequests, auditMark, cluster, eventually } from '../../support/cluster.ts';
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

  // With a limit of 2, each dry run is refused too.
  test.for(['2', '3'])(
    'of %s may have room after a deletion that cascades, but not after any Job',
    async (hard, context) => {
      const app = await limited(context, 'services', hard);
      await app.deploy([configMap('owner')]);
      const { apiVersion, kind, metadata } = await app.live(configMap('owner'));
      const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
      for (const name of ['a', 'b']) await app.place({ ...service(name), metadata: { name, ownerReferences } });
      await counted(app, 'services', '2');
      await app.refused([configMap('owner'), hook(job('migrate'), 'pre-upgrade'), service('c'), service('d')]);
      await app.deploy(['c', 'd'].map((name) => hook(service(name), 'post-upgrade')));
    },
  );

  test.for([
    ['the record', '2', '2', []],
    ['the record and a Secret', '3', '2', [secret('a', { a: '1' })]],
  ])('that the history fills has room for %s, as old revisions go first', async ([, hard, max, added], context) => {
    const app = await limited(context, 'secrets', hard);
    for (let count = 0; count < Number(hard); count++) await app.deploy([configMap('a')], '--always');
    await counted(app, 'secrets', hard);
    await app.deploy([configMap('b'), ...added], '--history-max', max);
    context.expect(await app.statuses()).toEqual(['superseded', 'deployed']);
  });

  test('that the history fills costs a failed revision, but never the deployed one', async (context) => {
    const app = await limited(context, 'secrets', '2');
    const doomed = (name) => [configMap(name), job(name, { image: 'sandbox/crash-loop' })];
    await app.deploy([configMap('a')]);
    await app.tryDeploy(doomed('b'));
    await counted(app, 'secrets', '2');
    await app.tryDeploy(doomed('c'), '--history-max', '2');
    context.expect((await app.records()).map(({ version }) => version)).toEqual([1, 3]);
    await app.deploy([configMap('a')], '--history-max', '2');
    context.expect((await app.records()).map(({ version }) => version)).toEqual([1, 4]);
    context.expect(await app.live(configMap('c'))).toBeUndefined();
  });

  test('keeps the only record of an object if its going would not be enough', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('a')]);
    await app.tryDeploy([configMap('b'), job('b', { image: 'sandbox/crash-loop' })]);
    await app.place(quota({ secrets: '1' }));
    await counted(app, 'secrets', '2');
    const { code, stderr } = await app.tryDeploy([configMap('c')], '--history-max', '2', '--timeout', '1s');
    context.expect([code, stderr]).toEqual([1, context.expect.stringMatching(/waiting for room.*exceeded quota/s)]);
    context.expect(await app.statuses()).toEqual(['deployed', 'failed']);
  });

  test('refuses a claim that can never fit, before its workload is touched', async (context) => {
    const app = await limited(context, 'requests.storage', '10Gi');
    await app.deploy([deployment('web'), configMap('dropped')]);
    const next = [deployment('web', { image: 'app:2' }), hook(claim('data', '100Gi'), 'post-upgrade')];
    context.expect(await app.refused(next)).toContain('exceeded quota');
  });

  test('has room for a post hook from dropped objects, though deletions otherwise come last', async (context) => {
    const app = await limited(context, 'services', '1');
    await app.deploy([service('a')]);
    await counted(app, 'services', '1');
    await app.deploy([hook(service('b'), 'post-upgrade')], '--rollback-on-failure');
    context.expect(await app.live(service('a'))).toBeUndefined();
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
  const releases = (base, app, needs = ['base']) => [
    { name: 'base', ...objects(...base) },
    { name: 'app', needs, ...objects(...app) },
  ];

  /** `base` has two load balancers, and then becomes `next`, while `app` adds two. */
  async function change(context, hard, next, needs?) {
    const stack = await scene(context);
    // The server may miss what is created together with a quota.
    for (const filled of [[], FILLED]) {
      stack.write(releases([limit(hard), ...filled], []));
      context.expect((await stack.run('deploy --no-wait')).code).toBe(0);
      const used = async () => (await stack.get('ResourceQuota', 'limits')).status?.used?.[NAME];
      await eventually(async () => (await used()) === String(filled.length));
    }
    stack.write(releases(next, [balancer('c'), balancer('d')], needs));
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

  test.for([2, 3])('has room from a release that is not in needs (limit %i)', async (hard, context) => {
    const { code, stderr } = await change(context, hard, [limit(hard)], []);
    context.expect(code, stderr).toBe(0);
  });

  test('has none if the other releases free nothing', async (context) => {
    const { stderr } = await change(context, 3, [limit(3), ...FILLED, configMap('more')], []);
    context.expect(stderr).toContain('together would exceed');
  });
});

describe.concurrent('a node port in a davit.yaml', () => {
  const exposed = (name, nodePort) => service(name, { type: 'NodePort', ports: [{ port: 80, nodePort }] });

  // The server gives out the lowest ports last, so no other test gets one of these.
  let unusedPort = 30_010;

  /** `base` has a port that its chart does not name, and `app` then asks for it. */
  async function handOver(context, next, app, more = []) {
    const stack = await scene(context);
    stack.write([{ name: 'base', ...objects(exposed('old'), configMap('moved')) }]);
    await stack.run('deploy');
    const nodePort = unusedPort++;
    const ref = (name) => ({ apiVersion: 'v1', kind: 'Service', namespace: stack.namespace, name });
    context.onTestFinished(() => Promise.all(['old', 'new'].map((name) => cluster.delete(ref(name)))));
    await cluster.patch(ref('old'), 'json', [{ op: 'replace', path: '/spec/ports/0/nodePort', value: nodePort }]);
    stack.write([
      { name: 'base', ...objects(...next) },
      { name: 'app', ...app, ...objects(exposed('new', nodePort), ...more) },
      { name: 'last', needs: ['app'] },
    ]);
    return stack.run('deploy');
  }

  test.for([
    ['that it needs deletes its Service', [], ['base']],
    ['that it does not need changes its Service', [service('old')], []],
  ])('is free once a release %s', async ([, next, needs], context) => {
    const { code, stderr } = await handOver(context, next, { needs });
    context.expect(code, stderr).toBe(0);
  });

  test('is awaited by a release that also adopts an object of the one that frees it', async (context) => {
    const { code, stderr } = await handOver(context, [], { takeOwnership: true }, [configMap('moved')]);
    context.expect(code, stderr).toBe(0);
    context.expect(stderr).not.toMatch(/(delet|creat)\w+ ConfigMap \S*moved/i);
  });
});
