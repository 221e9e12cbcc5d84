import { describe, test } from 'vitest';
import * as davit from '../../../src/index.ts';
import { cluster } from '../../support/cluster.ts';
import { configMap, customKind, deployment, job, secret, service, withPolicy } from '../../support/objects.ts';
import { actionsOf, release } from '../../support/release.ts';

const { createOrUpdate, ensureByHash, inject, injected, manifests, removeInjection } = davit;
const yamlOf = (...objects) => objects.map((object) => JSON.stringify(object)).join('\n---\n');
const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('it succeeded')),
    (error) => error,
  );

describe.concurrent('manifests', () => {
  test('plans, applies, and then writes nothing', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const parent = await app.place(configMap('parent'));
    const head = 'apiVersion: v1\nkind: ConfigMap\n';
    const data = { n: 3_000_000, text: 'grüß' };
    let collected = [];
    const set = manifests(cluster)
      .withYaml('app.yaml', yamlOf(deployment('web'), service('web')))
      .withTemplate('go.yaml', data, `${head}metadata: {name: go}\ndata: {a: "{{ .n }} {{ .text }} é"}`)
      .withTemplate('js.eta', data, `${head}metadata: {name: eta}\ndata: {a: "<%= it.n %> <%= it.text %> é"}`)
      .withNamespace(app.namespace)
      .withOwner(parent)
      .withCollector(
        ({ kind }) => kind === 'Service',
        (objects) => {
          collected = objects;
        },
      )
      .withFilter(({ kind }) => kind !== 'Service');

    const planned = await app.writesDuring(() => set.plan());
    expect(planned.writes).toEqual([]);
    expect(actionsOf(planned.result)).toEqual(['create ConfigMap eta', 'create ConfigMap go', 'create Deployment web']);
    const events = [];
    expect((await set.apply({ onEvent: ({ type }) => events.push(type) })).changed).toBe(true);
    expect(events).toEqual(expect.arrayContaining(['planned', 'step-finished']));
    expect(collected).toEqual([service('web')]);
    const web = await app.live(deployment('web'));
    expect([web.status.readyReplicas, web.metadata.ownerReferences[0].uid]).toEqual([1, parent.metadata.uid]);
    expect(web.metadata.managedFields[0].manager).toBe('davit');
    for (const name of ['go', 'eta']) expect((await app.live(configMap(name))).data.a).toBe('3000000 grüß é');
    expect(await app.writesDuring(() => set.apply())).toMatchObject({ result: { changed: false }, writes: [] });
    expect(await app.records()).toEqual([]);
  });

  test('errors name the file and the document, and nothing is written', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([configMap('released')]);
    const base = manifests(cluster).withNamespace(app.namespace);
    const good = yamlOf(configMap('good'));
    for (const [second, code] of [
      ['a: [', 'yaml'],
      ['replicas: 2', 'manifest'],
      [yamlOf({ ...configMap('typo'), date: {} }), 'rejected'],
      [yamlOf(configMap('released')), 'ownership'],
      [yamlOf(withPolicy(configMap('released'), { inject: true })), 'manifest'],
      [yamlOf(withPolicy(secret('s', { a: '1' }), { versioned: true })), 'manifest'],
    ]) {
      const error = await failureOf(base.withYaml('app.yaml', `${good}\n---\n${second}`).apply());
      expect(error, second).toMatchObject({ name: 'DavitError', code, at: { file: 'app.yaml' } });
      expect(error.details).toContain('in document 2 of app.yaml');
    }
    const template = `{{- /* one\ntwo */ -}}\n${yamlOf({ ...configMap('typo'), date: {} })}`;
    expect((await failureOf(base.withTemplate('t.yaml', {}, template).apply())).at).toEqual({
      file: 't.yaml',
      line: 3,
    });
    expect((await failureOf(base.withYaml('/missing.yaml').plan())).code).toBe('file');
    expect(await app.live(configMap('good'))).toBeUndefined();
  });

  test('applies a kind that is newer than the connection', async (context) => {
    const app = await release(context);
    const kind = customKind();
    context.onTestFinished(() => app.remove(kind.crd()));
    const base = manifests(cluster).withNamespace(app.namespace);
    await base.withYaml('crd.yaml', yamlOf(kind.crd())).apply();
    await base.withYaml('widget.yaml', yamlOf(kind.widget('w'))).apply({ wait: false });
    context.expect((await app.live(kind.widget('w'))).spec).toEqual({ size: 's' });
  });
});

describe.concurrent('createOrUpdate', () => {
  test('creates, updates, and writes nothing for no change', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const set = (password) =>
      createOrUpdate(
        cluster,
        secret('s'),
        (object) => {
          object.stringData = { password };
        },
        { namespace: app.namespace },
      );
    expect((await set('one')).outcome).toBe('created');
    expect(await set('two')).toMatchObject({ outcome: 'updated', object: { data: { password: btoa('two') } } });
    expect(await app.writesDuring(() => set('two'))).toMatchObject({ result: { outcome: 'unchanged' }, writes: [] });
  });

  test('loses no update among rivals', async (context) => {
    const { namespace, live } = await release(context);
    const count = (object) => ({ ...object, data: { n: String(Number(object.data.n) + 1) } });
    const counter = configMap('counter', { n: '0' }, { namespace });
    const results = await Promise.all(Array.from({ length: 8 }, () => createOrUpdate(cluster, counter, count)));
    context.expect(results.filter(({ outcome }) => outcome === 'created')).toHaveLength(1);
    context.expect((await live(counter)).data.n).toBe('8');
  });

  test('errors carry the operation and the key', async (context) => {
    const { expect } = context;
    const { namespace } = await release(context);
    const fail = (mutate) => failureOf(createOrUpdate(cluster, configMap('a'), mutate, { namespace }));
    const key = `ConfigMap/${namespace}/a`;
    const renamed = await fail((object) => {
      object.metadata.name = 'b';
    });
    expect(renamed).toBeInstanceOf(davit.ObjectError);
    expect(renamed).toMatchObject({ code: 'usage', operation: 'mutate', key });
    expect(await fail((object) => ({ ...object, data: { 'bad key': '' } }))).toMatchObject({
      operation: 'create',
      key,
      cause: { status: 422 },
    });
  });
});

describe.concurrent('ensureByHash', () => {
  const labels = { role: 'task' };
  const generated = (object) => ({ ...object, metadata: { generateName: 'task-', labels } });

  test('applies each content once, and deletes the others only after it', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const { namespace } = app;
    const ensure = (object) => ensureByHash(cluster, labels, generated(object), { namespace });
    const names = async () =>
      (await cluster.list({ apiVersion: 'batch/v1', kind: 'Job', namespace })).map(({ metadata }) => metadata.name);
    const first = await ensure(job('task'));
    expect(await app.writesDuring(() => ensure(job('task')))).toMatchObject({ result: { ref: first.ref }, writes: [] });
    expect((await failureOf(ensure(job('task', { image: '' })))).code).toBe('rejected');
    expect(await names()).toEqual([first.ref.name]);
    const second = await ensure(job('task', { image: 'app:2' }));
    expect(await names()).toEqual([second.ref.name]);
  });

  test("salts a Secret's hash, updates a named one in place, and spares what is not its own", async (context) => {
    const { expect } = context;
    const [app, other] = await Promise.all([release(context), release(context)]);
    await app.deploy([secret('released', {}, { labels })]);
    const ensure = ({ namespace }, a) =>
      ensureByHash(cluster, 'role=task', secret('s', { a }, { labels }), { namespace });
    await Promise.all([ensure(app, '1'), ensure(other, '1')]);
    const hashIn = async (place) => (await place.live(secret('s'))).metadata.annotations['davit.dev/content-hash'];
    expect(await hashIn(app)).not.toBe(await hashIn(other));
    expect((await ensure(app, '1')).changed).toBe(false);
    expect(actionsOf((await ensure(app, '2')).plan)).toEqual(['update Secret s']);
    expect(await app.live(secret('released'))).toBeDefined();
  });

  test.for(['', {}, '!role2', 'role=other'])('refuses the selector %j', async (selector, { expect }) => {
    expect((await failureOf(ensureByHash(cluster, selector, generated(job('task'))))).code).toBe('usage');
  });
});

describe.concurrent('the other verbs', () => {
  test('inject, injected and removeInjection', async (context) => {
    const { expect } = context;
    const { namespace, place, live } = await release(context);
    const [options, ref] = [
      { release: 'operator', namespace },
      { apiVersion: 'v1', kind: 'ConfigMap', name: 'a' },
    ];
    expect((await failureOf(inject(cluster, configMap('a'), options))).code).toBe('rejected');
    expect((await removeInjection(cluster, ref, options)).changed).toBe(false);
    const theirs = await place(configMap('a', { a: '1' }));
    expect((await failureOf(inject(cluster, configMap('a', { a: '2' }), options))).code).toBe('conflict');
    await inject(cluster, configMap('a', { b: '2' }), options);
    expect(await injected(cluster, ref, options)).toEqual([{ release: 'operator', namespace, fields: ['data.b'] }]);
    await removeInjection(cluster, ref, options);
    expect([(await live(theirs)).data, await injected(cluster, ref, options)]).toEqual([{ a: '1' }, []]);
    expect((await removeInjection(cluster, ref, options)).changed).toBe(false);
  });

  test('an abort is a DavitError, before the start and during a wait', async (context) => {
    const app = await release(context);
    const slow = (name) => deployment(name, { image: 'sandbox/never-ready' });
    const options = { release: app.name, namespace: app.namespace, chart: app.chart([slow('a')]) };
    const early = { ...options, signal: AbortSignal.abort() };
    const midway = () => {
      const controller = new AbortController();
      const onEvent = ({ action }) => action === 'wait' && controller.abort('enough');
      return { ...options, signal: controller.signal, onEvent };
    };
    const set = manifests(cluster)
      .withNamespace(app.namespace)
      .withYaml('b.yaml', yamlOf(slow('b')));
    const calls = [
      davit.render(early),
      ...[davit.plan, davit.deploy, davit.rollback, davit.uninstall].map((verb) => verb(cluster, early)),
      set.plan(early),
      createOrUpdate(cluster, configMap('a'), () => {}, early),
      inject(cluster, configMap('a'), early),
      davit.deploy(cluster, midway()),
      set.apply(midway()),
    ];
    for (const error of await Promise.all(calls.map(failureOf)))
      context.expect(error).toMatchObject({ name: 'DavitError', code: 'aborted' });
  });
});
