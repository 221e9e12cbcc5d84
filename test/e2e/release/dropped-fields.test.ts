import { describe, test } from 'vitest';
import { plan } from '../../../src/actions/deploy.ts';
import { connect } from '../../../src/kube/connect.ts';
import { cluster, kubeconfig } from '../../support/cluster.ts';
import { configMap, customKind, deployment, service } from '../../support/objects.ts';
import { actionsOf, containerOf, release } from '../../support/release.ts';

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
