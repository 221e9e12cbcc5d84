import { describe, test } from 'vitest';
import { writeJsonAsYaml } from '../../../src/yaml/write.ts';
import { auditedRequests, auditMark } from '../../support/cluster.ts';
import { configMap, customKind, deployment, hook, job } from '../../support/objects.ts';
import { actionsOf, release } from '../../support/release.ts';

/** What davit asked about those resources of the release while `action` ran, as sorted `verb resource` lines. */
async function requestsDuring({ namespace }, resources, action) {
  const since = auditMark();
  await action();
  const isOwn = (request) =>
    request.namespace === namespace && request.userAgent?.startsWith('davit') && resources.includes(request.resource);
  return (await auditedRequests(isOwn, { since })).map(({ verb, resource }) => `${verb} ${resource}`).sort();
}

describe.concurrent('short cuts', () => {
  test('an unchanged object is read once and not tried', async (context) => {
    const app = await release(context);
    const { spec } = deployment('agent');
    const daemonSet = { ...deployment('agent'), kind: 'DaemonSet', spec: { ...spec, replicas: undefined } };
    const chart = [configMap('a'), deployment('web'), daemonSet];
    await app.deploy(chart);
    context
      .expect(await requestsDuring(app, ['configmaps', 'daemonsets', 'deployments'], () => app.deploy(chart)))
      .toEqual(['get configmaps', 'get daemonsets', 'get deployments']);
  });

  test('many Secrets are read by list, and one that has lost its mark by itself', async (context) => {
    const app = await release(context);
    const secrets = (password) =>
      Array.from({ length: 70 }, (_, index) => ({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: `login-${index}` },
        stringData: { password },
      }));
    await app.deploy(secrets('first'));
    await app.edit(secrets('first')[3], { metadata: { labels: null } });
    let plan = { changes: [] };
    const requests = await requestsDuring(app, ['secrets'], async () => {
      plan = await app.plan(secrets('second'));
    });
    context.expect(requests.filter((request) => request === 'get secrets')).toHaveLength(1);
    context.expect(plan.changes.filter(({ action, before }) => action === 'update' && before.data)).toHaveLength(70);
  });

  test('a few workloads are watched by name, and more by kind', async (context) => {
    const app = await release(context);
    const selectorsFor = async (names) => {
      const since = auditMark();
      await app.deploy(names.map((name) => deployment(name)));
      const watches = await auditedRequests({ verb: 'watch', namespace: app.namespace }, { since });
      const own = watches.filter(({ resource, userAgent }) => resource === 'deployments' && /^davit/.test(userAgent));
      return new Set(own.map(({ name }) => name));
    };
    context.expect(await selectorsFor(['a', 'b'])).toEqual(new Set(['a', 'b']));
    context.expect(await selectorsFor(['a', 'b', 'c', 'd', 'e', 'f'])).toEqual(new Set([undefined]));
  });

  test('a hook Job that is deleted on success has run, and is gone', async (context) => {
    const app = await release(context);
    const migrate = hook(job('migrate'), 'pre-install', { deletePolicy: 'hook-succeeded' });
    const { stderr } = await app.deploy([configMap('a'), migrate]);
    context.expect(stderr).toContain('migrate');
    context.expect(await app.live(migrate)).toBeUndefined();
    context.expect((await app.records())[0].hooks[0].last_run.phase).toBe('Succeeded');
  });

  test.for(['crds', 'templates'])(
    'a schema in %s/ is checked whenever it or its CRD changes',
    async (folder, context) => {
      const { expect } = context;
      const app = await release(context);
      const { crd, crdName } = customKind();
      context.onTestFinished(() => app.remove(crd()));
      const text = writeJsonAsYaml(crd(['size']));
      const chart = (yaml) => ({ [`${folder}/crd.yaml`]: yaml, 'templates/a.yaml': configMap('a') });
      const update = [`update CustomResourceDefinition ${crdName}`];

      expect(await app.refused(chart(text.replace('type: string', 'type: strung')))).toContain('strung');
      await app.deploy(chart(text));
      expect(actionsOf(await app.plan(chart(text)))).toEqual([]);
      expect(actionsOf(await app.plan(chart(writeJsonAsYaml(crd(['size', 'colour'])))))).toEqual(update);
      expect(await app.refused(chart(text.replace('type: string', 'type: a: b')))).toContain(`${folder}/crd.yaml`);
      await app.place(crd(['size', 'colour']));
      expect(actionsOf(await app.plan(chart(text)))).toEqual(update);
    },
  );
});
