import { expect, onTestFinished, test } from 'vitest';
import { refOf } from '../../src/base/object.ts';
import { BUILTIN_KINDS, builtinEndpoint } from '../../src/kube/builtin-kinds.ts';
import { connect } from '../../src/kube/connect.ts';
import { auditedRequests, cluster, eventually, freshNamespace, uniqueName } from '../support/cluster.ts';

const namespace = await freshNamespace('objects');
const manager = { fieldManager: 'test' };
const configMap = (name, data = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data });

async function open(options = {}) {
  const client = await connect(options);
  onTestFinished(client.close);
  return client;
}

test('the built-in kinds are as the server describes them', async () => {
  const discovery = await cluster.discovery();
  for (const [apiVersion, scopes] of Object.entries(BUILTIN_KINDS)) {
    for (const kind of Object.values(scopes).join(' ').split(' ')) {
      expect(discovery.find(apiVersion, kind)).toMatchObject(builtinEndpoint(apiVersion, kind));
    }
  }
  for (const name of ['deploy', 'Deployment', 'deployments.apps', 'deployments.v1.apps']) {
    expect(discovery.findByName(name).kind).toBe('Deployment');
  }
});

test('text and names arrive unchanged', async () => {
  const data = { text: 'é 😀 \x7f \x85 \u2028 \ufeff \0 </a>' };
  expect((await cluster.apply(configMap('text', data), manager)).data).toEqual(data);
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: 'a b?c#d:é', namespace } };
  expect((await cluster.apply(role, manager)).metadata.name).toBe(role.metadata.name);
  expect(await cluster.delete(refOf(configMap('..')))).toBe('gone');
  expect(await cluster.get(refOf(configMap('')))).toBeUndefined();
  await expect(cluster.apply(configMap('../x'), manager)).rejects.toMatchObject({ status: 400 });
});

test('metadata alone keeps its kind, and needs no discovery', async () => {
  const client = await open();
  const [object, options] = [configMap('bare', { a: '1' }), { ...manager, metadataOnly: true }];
  const collection = { ...refOf(object), fieldSelector: 'metadata.name=bare' };
  const results = [
    await client.apply(object, options),
    await client.get(refOf(object), options),
    ...(await client.list(collection, options)),
  ];
  expect(client.requestCount).toBe(3);
  const events = [];
  const watching = client.watch(collection, (event) => events.push(event), {
    ...options,
    signal: new AbortController().signal,
  });
  await eventually(() => events.length === 1);
  expect(await client.delete(refOf(object))).toBe('gone');
  await eventually(() => events.length === 2);
  for (const result of [...results, events[0].objects[0], events[1].object]) {
    expect(result).toEqual({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: expect.objectContaining({ name: 'bare' }),
    });
  }
  client.close();
  await watching;
});

test('a dry-run delete keeps the object, and is audited as no write', async () => {
  const object = await cluster.create(configMap('kept'));
  await cluster.delete(refOf(object), { dryRun: true });
  expect(await cluster.get(refOf(object))).toEqual(object);
  expect(await auditedRequests({ namespace, name: 'kept', verb: 'delete' })).toMatchObject([{ write: false }]);
});

test('a 500 that is a verdict is not tried again', async () => {
  const client = await open();
  await expect(client.apply({ ...configMap('bad'), dta: {} }, manager)).rejects.toThrow(/dta/);
  expect(client.requestCount).toBe(1);
});

test('a new kind is found by one shared refresh', async () => {
  const warnings = [];
  const client = await open({ onWarning: (message) => warnings.push(message) });
  const group = `${uniqueName()}.test`;
  const widget = { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'w', namespace } };
  await client.discovery();
  expect(await Promise.all([client.get(refOf(widget)), client.list(refOf(widget))])).toEqual([undefined, []]);
  expect(client.requestCount).toBe(6);

  const version = { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } };
  const versions = [{ ...version, deprecated: true, deprecationWarning: 'use "v2", please' }];
  const spec = { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions };
  const metadata = { name: `widgets.${group}` };
  const crd = await cluster.create({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata,
    spec,
  });
  const established = ({ type, status }) => type === 'Established' && status === 'True';
  await eventually(async () => (await cluster.get(refOf(crd))).status.conditions?.some(established));
  await client.apply(widget, manager);
  expect(await client.list(refOf(widget))).toMatchObject([widget]);
  expect(warnings).toEqual(['use "v2", please']);
  expect(await cluster.delete(refOf(crd))).toBe('terminating');
});

test('many large objects cross one connection at once', async () => {
  const data = { big: 'x'.repeat(500_000) };
  const options = { ...manager, dryRun: true };
  const results = await Promise.all(
    Array.from({ length: 24 }, (_, n) => cluster.apply(configMap(`big-${n}`, data), options)),
  );
  expect(results.every((result) => result.data.big === data.big)).toBe(true);
});
