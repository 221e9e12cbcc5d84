import { describe, test } from 'vitest';
import {
  autoscaler,
  claim,
  configMap,
  customKind,
  deployment,
  hook,
  job,
  service,
  statefulSet,
  withPolicy,
} from '../../support/objects.ts';
import { actionsOf, containerOf, release } from '../../support/release.ts';

describe.concurrent('before the first write', () => {
  test.for([
    ['a port out of range', service('web', { ports: [{ port: 99999 }] }), /Service .*web[\s\S]*99999/],
    ['a misspelt field', deployment('web', { container: { resource: {} } }), /Deployment .*web[\s\S]*resource/],
    ['an invalid hook', hook(job('j', { image: '' }), 'post-install'), /Job .*j[\s\S]*image/],
    ['a kind that nothing defines', customKind().widget('w'), /no kind Widget/],
    ['a removed API', { ...deployment('web'), apiVersion: 'apps/v1beta1' }, /serves it as apps\/v1/],
    [
      'a namespace that is missing',
      configMap('b', {}, { namespace: 'absent-namespace' }),
      /absent-namespace.* not found/,
    ],
    [
      'a label that is a number',
      configMap('b', {}, { labels: { build: 123 } }),
      /labels\.build must be a string[\s\S]*templates\/1\.yaml/,
    ],
    ['two objects of one name', configMap('a', { a: '2' }), /templates\/0\.yaml and app\/templates\/1\.yaml/],
    ['a List without dashes', { apiVersion: 'v1', kind: 'List', items: configMap('b') }, /must be a list of objects/],
    ['a bad policy', withPolicy(configMap('b'), { weight: 'heavy' }), /davit\.dev\/weight[\s\S]*templates\/1\.yaml/],
    [
      'a misspelt policy',
      withPolicy(configMap('b'), { wieght: 1 }),
      /davit\.dev\/wieght[\s\S]*did you mean davit\.dev\/weight/,
    ],
    [
      'a dependency on nothing',
      withPolicy(configMap('b'), { 'deploy-dependency-db': 'state=ready,name=db' }),
      /matches no object/,
    ],
  ])('plan and deploy find %s', async ([, object, message], context) => {
    const app = await release(context);
    context
      .expect(await app.tryPlan([configMap('a'), object]))
      .toMatchObject({ code: 1, stderr: context.expect.stringMatching(message) });
    context.expect(await app.refused([configMap('a'), object])).toMatch(message);
  });

  test('faults that only the objects together have are found', async (context) => {
    const { crd, widget } = customKind();
    const app = await release(context);
    const onPort = (name) => service(name, { type: 'NodePort', ports: [{ port: 80, nodePort: 30001 }] });
    const error = await app.refused([crd(), widget('w', { sise: 's', size: 1 }), onPort('a'), onPort('b')]);
    for (const text of ['spec.sise: field not declared', 'spec.size: must be of type string', 'node port 30001'])
      context.expect(error).toContain(text);
  });

  test('the plan of a recreation shows what is lost with the old object, and keeps scaled replicas', async (context) => {
    const app = await release(context);
    await app.deploy([deployment('web'), autoscaler('web')], '--no-wait');
    await app.edit(deployment('web'), { metadata: { labels: { theirs: 'x' } }, spec: { replicas: 3 } });
    const next = [{ ...relabelled, spec: { ...relabelled.spec, replicas: 1 } }, autoscaler('web')];
    const [{ patch }] = (await app.plan(next, '--recreate-immutable')).changes;
    context
      .expect(patch.map(({ path }) => path).sort())
      .toEqual(['/metadata/labels/theirs', '/spec/selector/matchLabels/tier', '/spec/template/metadata/labels/tier']);
    await app.deploy(next, '--recreate-immutable', '--no-wait');
    context.expect((await app.live(relabelled)).spec.replicas).toBe(3);
  });

  test('a cycle is printed', async (context) => {
    const app = await release(context);
    const behind = (name, other) =>
      withPolicy(configMap(name), { 'deploy-dependency-x': `state=present,name=${other}` });
    const error = await app.refused([behind('a', 'b'), behind('b', 'c'), behind('c', 'a')]);
    context
      .expect(error)
      .toMatch(/cycle[\s\S]*\/a comes after .*\/b[\s\S]*\/b comes after .*\/c[\s\S]*\/c comes after .*\/a/);
  });

  const relabelled = deployment('web');
  relabelled.spec.selector.matchLabels.tier = relabelled.spec.template.metadata.labels.tier = 'x';
  const database = (storage) => statefulSet('db', { spec: { volumeClaimTemplates: [claim('data', storage)] } });
  const binding = (name) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata: { name: 'b' },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
  });
  const frozen = (a) => ({ ...configMap('f', { a }), immutable: true });

  test.for([
    ['spec.selector', deployment('web'), relabelled],
    ['spec.volumeClaimTemplates[0].spec.resources.requests.storage', database('1Gi'), database('2Gi')],
    ['spec.clusterIP', service('web'), service('web', { clusterIP: 'None' })],
    ['roleRef.name', binding('view'), binding('edit')],
    ['data.a', frozen('1'), frozen('2')],
  ])('the immutable field %s is named, and recreation is offered', async ([field, before, after], context) => {
    const app = await release(context);
    await app.deploy([configMap('a'), before]);
    const { uid } = (await app.live(before)).metadata;
    const error = await app.refused([configMap('a', { a: '2' }), after]);
    context.expect(error).toContain(field);
    context.expect(error).toContain('--recreate-immutable');
    context.expect(error.length).toBeLessThan(700);
    await app.deploy([configMap('a'), after], '--recreate-immutable');
    context.expect((await app.live(before)).metadata.uid).not.toBe(uid);
    context.expect((await app.plan([configMap('a'), after], '--recheck')).hasChanges).toBe(false);
  });

  test('a Job is recreated, but not for a replacement that is invalid', async (context) => {
    const app = await release(context);
    await app.deploy([job('j')]);
    context
      .expect(await app.refused([job('j', { image: 'app:2', container: { name: 'Bad Name' } })]))
      .toContain('Bad Name');
    context
      .expect((await app.plan([job('j', { image: 'app:2' })])).changes)
      .toMatchObject([{ action: 'recreate', reason: context.expect.stringContaining('image') }]);
    await app.deploy([job('j', { image: 'app:2' })]);
    context.expect(containerOf(await app.live(job('j'))).image).toBe('app:2');
  });
});

describe.concurrent('what the plan itself provides', () => {
  test.for(['crds', 'templates'])(
    'a CRD in %s/ works with its object, and gains a field that the object uses',
    async (folder, context) => {
      const { expect } = context;
      const { crd, widget, crdName } = customKind();
      const app = await release(context);
      const first = { [`${folder}/crd.yaml`]: crd(), 'templates/w.yaml': widget('w') };
      expect(actionsOf(await app.plan(first))).toEqual([
        `create CustomResourceDefinition ${crdName}`,
        'create Widget w',
      ]);
      await app.deploy(first);
      expect((await app.plan(first, '--recheck')).hasChanges).toBe(false);

      const second = {
        [`${folder}/crd.yaml`]: crd(['size', 'colour']),
        'templates/w.yaml': widget('w', { size: 's', colour: 'red' }),
      };
      expect((await app.plan(second)).changes[1]).toMatchObject({
        action: 'apply',
        reason: expect.stringContaining(crdName),
      });
      await app.deploy(second);
      expect((await app.live(widget('w'))).spec.colour).toBe('red');
      await app.remove(crd());
    },
  );

  test('templates see the kinds of crds/ at install', async (context) => {
    const { crd, apiVersion } = customKind();
    const app = await release(context);
    const chart = {
      'crds/crd.yaml': crd(),
      'templates/a.yaml': configMap('a', {
        has: `{{ .Capabilities.APIVersions.Has \`${apiVersion}/Widget\` }}`,
        found: `{{ (lookup \`${crd().apiVersion}\` \`${crd().kind}\` \`\` \`${crd().metadata.name}\`).spec.names.kind }}`,
        count: `{{ len (lookup \`${apiVersion}\` \`Widget\` \`\` \`\`).items }}`,
      }),
    };
    await app.deploy(chart);
    context.expect((await app.live(configMap('a'))).data).toEqual({ has: 'true', found: 'Widget', count: '0' });
    await app.remove(crd());
  });

  test("a Pod's account comes first", async (context) => {
    const app = await release(context);
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'p' },
      spec: { serviceAccountName: 'runner', containers: [{ name: 'a', image: 'app:1' }] },
    };
    await app.deploy([pod, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'runner' } }]);
    context.expect((await app.live(pod)).status.phase).toBe('Running');
  });

  test('a renamed Service takes over its node port', async (context) => {
    const app = await release(context);
    await app.deploy([service('old', { type: 'NodePort' })]);
    const { ports } = (await app.live(service('old'))).spec;
    const withPort = (name) => service(name, { type: 'NodePort', ports });
    await app.deploy([withPort('old')], '--always');
    await app.deploy([withPort('new')]);
    context.expect((await app.live(service('new'))).spec.ports[0].nodePort).toBe(ports[0].nodePort);
  });
});
