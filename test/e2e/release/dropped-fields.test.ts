import { describe, test } from 'vitest';
import { plan } from '../../../src/actions/deploy.ts';
import { connect } from '../../../src/kube/connect.ts';
import { cluster, kubeconfig } from '../../support/cluster.ts';
import { claim, configMap, customKind, deployment, hook, job, service } from '../../support/objects.ts';
import { actionsOf, containerOf, release } from '../../support/release.ts';
import { proxied } from './scene.ts';

const idle = (options) => deployment('web', { ...options, spec: { replicas: 0 } });
const withEnv = (...names) => idle({ container: { env: names.map((name) => ({ name, value: '1' })) } });

/** Deploys, and expects that to have settled the matter. */
async function settle({ expect }, app, contents) {
  await app.deploy(contents);
  expect(actionsOf(await app.plan(contents, '--recheck'))).toEqual([]);
}

describe.concurrent('the chart wins', () => {
  test('over a port whose number was edited', async (context) => {
    const app = await release(context);
    const [web, workload] = [service('web'), idle({ container: { ports: [{ name: 'http', containerPort: 80 }] } })];
    await app.deploy([web, workload]);
    const renumber = ({ apiVersion, kind }, path) => {
      const ref = { apiVersion, kind, name: 'web', namespace: app.namespace };
      return cluster.patch(ref, 'json', [{ op: 'replace', path, value: 81 }], { fieldManager: 'kubectl-edit' });
    };
    await renumber(web, '/spec/ports/0/port');
    await renumber(workload, '/spec/template/spec/containers/0/ports/0/containerPort');
    await settle(context, app, [web, workload]);
    context.expect((await app.live(web)).spec.ports).toMatchObject([{ port: 80 }]);
    context.expect(containerOf(await app.live(workload)).ports).toMatchObject([{ containerPort: 80 }]);
  });

  test('when it empties a map', async (context) => {
    const app = await release(context);
    const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] } };
    await app.deploy([idle({ container: { securityContext: { runAsUser: 1 } }, pod: { affinity } })]);
    const emptied = idle({ container: { securityContext: {} }, pod: { affinity: {} } });
    await settle(context, app, [emptied]);
    const live = await app.live(emptied);
    context.expect([containerOf(live).securityContext, live.spec.template.spec.affinity]).toEqual([{}, {}]);
  });

  test('when it drops a list item of an object that has lost its managedFields', async (context) => {
    const app = await release(context);
    await app.deploy([withEnv('A', 'B')]);
    await app.edit(idle(), { spec: { template: withEnv('BY_HAND').spec.template } });
    await app.edit(idle(), { metadata: { managedFields: [{}] } });
    await settle(context, app, [withEnv('A')]);
    const names = containerOf(await app.live(idle())).env.map(({ name }) => name);
    context.expect(names.sort()).toEqual(['A', 'BY_HAND']);
  });

  test('when it drops a value that was edited, and what was added by hand stays', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('a', { x: '1', z: '1' })]);
    await app.edit(configMap('a'), { data: { z: '2', added: '2' } });
    await settle(context, app, [configMap('a', { x: '1' })]);
    context.expect((await app.live(configMap('a'))).data).toEqual({ x: '1', added: '2' });
  });

  test('when it drops a block that would be invalid with only what was added by hand', async (context) => {
    const app = await release(context);
    const probed = (livenessProbe) => idle({ container: { livenessProbe } });
    const noted = (object, annotations) => ({
      spec: { template: { ...object.spec.template, metadata: { annotations } } },
    });
    const before = probed({ tcpSocket: { port: 80 } });
    Object.assign(before.spec.template.metadata, { annotations: { dropped: '1' } });
    await app.deploy([before]);
    await app.edit(idle(), noted(probed({ timeoutSeconds: 9 }), { added: '1' }));
    await settle(context, app, [idle()]);
    const live = await app.live(idle());
    context.expect(containerOf(live).livenessProbe).toBeUndefined();
    context.expect(live.spec.template.metadata.annotations).toEqual({ added: '1' });
  });

  test("with the directives of Helm 3's patch in it", async (context) => {
    const app = await release(context);
    await app.deploy([withEnv('A')]);
    const variable = { name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
    const directed = ($patch) => {
      const workload = idle({ container: { env: [{ ...variable, $patch }] } });
      return [{ ...workload, spec: { ...workload.spec, strategy: { $retainKeys: ['type'], type: 'Recreate' } } }];
    };
    const refusal = await app.refused(directed('delete'));
    context.expect(refusal).toContain('$patch');
    context.expect(refusal).not.toContain('resourceVersion');
    await settle(context, app, directed('replace'));
    context.expect(containerOf(await app.live(idle())).env).toMatchObject([variable]);
  });
});

test('a server that does not take an apply gets a create, and then a patch', async (context) => {
  const onRequest = ({ headers }) => (headers['content-type']?.includes('apply-patch') ? 'unknown-media' : undefined);
  const [app, { flags }] = [await release(context), await proxied(context, { onRequest })];
  await app.deploy([configMap('a', { x: '1', y: '1' })], ...flags);
  const after = [configMap('a', { x: '2' })];
  await app.deploy(after, ...flags);
  context.expect((await app.live(after[0])).data).toEqual({ x: '2' });
  context.expect(actionsOf(await app.plan(after, '--recheck', ...flags))).toEqual([]);
});

describe.concurrent('what the cluster has filled in', () => {
  test('stays if it is a class for which Helm 4 applied null', async (context) => {
    const app = await release(context);
    const data = { ...claim('data'), spec: { ...claim('data').spec, storageClassName: null } };
    await app.place(data, 'helm');
    await app.deploy([data], '--take-ownership');
    await settle(context, app, [claim('data', '2Gi')]);
    context.expect((await app.live(data)).spec.storageClassName).toBe('standard');
  });

  test("stays if it is a controller's key in a Service's selector, but not if it was added by hand", async (context) => {
    const app = await release(context);
    const web = (selector) => service('web', { selector });
    const selector = async () => (await app.live(web({}))).spec.selector;
    await app.deploy([web({ app: 'web', tier: 'front' })]);
    await app.edit(web({}), { spec: { selector: { hash: 'abc' } } }, { fieldManager: 'rollouts-controller' });
    await settle(context, app, [web({ app: 'web' })]);
    context.expect(await selector()).toEqual({ app: 'web', hash: 'abc' });
    await app.edit(web({}), { spec: { selector: { hash: 'mine' } } });
    await settle(context, app, [web({ app: 'web' })]);
    context.expect(await selector()).toEqual({ app: 'web' });
  });

  test('stays if a hook touches an object that its receipt showed to be unchanged', async (context) => {
    const app = await release(context);
    const web = service('web', { selector: { app: 'web' } });
    await app.deploy([web]);
    await app.edit(web, { spec: { selector: { hash: 'abc' } } }, { fieldManager: 'rollouts-controller' });
    await app.deploy([web], '--always');
    const onRequest = async ({ write, path }) => {
      if (write && path.includes('/jobs'))
        await app.edit(web, { metadata: { labels: { seen: 'yes' } } }, { fieldManager: 'migration' });
    };
    const { flags } = await proxied(context, { onRequest });
    await app.deploy([web, hook(job('migrate'), 'pre-upgrade')], ...flags);
    const { metadata, spec } = await app.live(web);
    context.expect([metadata.labels.seen, spec.selector]).toEqual(['yes', { app: 'web', hash: 'abc' }]);
  });

  test('is not the selector of the release that held a Service meanwhile', async (context) => {
    const blue = await release(context, { name: 'blue' });
    const green = await release(context, { name: 'green', namespace: blue.namespace });
    const web = (selector) => service('web', { selector });
    await blue.deploy([web({ blue: 'yes' })]);
    await green.deploy([web({ green: 'yes' })], '--take-ownership');
    await blue.deploy([web({ blue: 'yes' })], '--take-ownership');
    context.expect((await blue.live(web({}))).spec.selector).toEqual({ blue: 'yes' });
  });
});

describe.concurrent('a custom resource is upgraded after its CRD has', () => {
  const text = { type: 'string' };
  // The fields of each version, of which the last is stored; and the object's new spec.
  const cases = {
    'dropped the version at which a controller wrote it': [{ v2: { size: text } }, { size: 'm' }],
    'gained a version with a new field': [{ v1: { size: text }, v2: { size: text, tier: text } }, { tier: 'a' }],
    'changed the type of a field': [{ v2: { size: { type: 'array', items: text } } }, { size: ['m'] }],
  };
  test.for(Object.keys(cases))('%s', async (name, context) => {
    const [app, kind, [fields, spec]] = [await release(context), customKind(), cases[name]];
    const definition = (versions) => {
      const all = Object.entries(versions).map(([version, properties]) => ({
        ...kind.definition({ spec: { type: 'object', properties } }, [version]).spec.versions[0],
        storage: version === 'v2',
      }));
      return { ...kind.crd(), spec: { ...kind.crd().spec, versions: all } };
    };
    const atV2 = (widget) => ({ ...widget, apiVersion: kind.apiVersion.replace(/v1$/, 'v2') });
    context.onTestFinished(() => app.remove(kind.crd()));
    await app.deploy([definition({ v1: { size: text }, v2: { size: text } }), kind.widget('w')], '--no-wait');
    await app.place({ ...kind.widget('w'), metadata: { name: 'w', labels: { seen: 'yes' } }, spec: undefined });
    const after = [definition(fields), atV2(kind.widget('w', spec))];
    await app.deploy(after, '--no-wait', '--allow-data-loss', '--timeout', '30s');
    const live = await app.live(after[1]);
    context.expect([live.spec, live.metadata.labels.seen]).toEqual([spec, 'yes']);
    context.expect(actionsOf(await app.plan(after, '--recheck', '--timeout', '30s'))).toEqual([]);
  });
});

test.for(['a plan', 'another call'])('a connection that served %s learns of new kinds', async (use, context) => {
  const [app, kind, client] = [await release(context), customKind(), await connect({ kubeconfig })];
  context.onTestFinished(() => client.close());
  const options = { release: 'app', namespace: app.namespace, chart: app.chart([kind.widget('a')]) };
  if (use === 'a plan') await context.expect(plan(client, options)).rejects.toThrow('no kind Widget');
  else await client.discovery();
  const crd = await cluster.create(kind.crd());
  context.onTestFinished(() => app.remove(crd));
  await app.place(kind.widget('probe'));
  context.expect(actionsOf(await plan(client, options))).toEqual(['create Widget a']);
});
