import { expect, test } from 'vitest';
import { render } from '../../../src/index.ts';
import { scratch } from '../../support/files.ts';

const versioned = (kind, rest, metadata = {}, annotations = {}) => ({
  apiVersion: kind === 'Job' ? 'batch/v1' : 'v1',
  kind,
  metadata: { name: 'it', ...metadata, annotations: { 'davit.dev/versioned': 'true', ...annotations } },
  ...rest,
});
async function rendered(...objects) {
  const { manifests } = await render({ chart: scratch({ 'a.json': JSON.stringify(objects) }) });
  return manifests.map(({ object }) => object);
}
const nameOf = async (object) => (await rendered(object))[0].metadata.name;

const podUsing = (config, secret) => ({
  imagePullSecrets: [{ name: secret }],
  volumes: [
    { configMap: { name: config } },
    { secret: { secretName: secret } },
    { projected: { sources: [{ configMap: { name: config } }, { secret: { name: secret } }] } },
  ],
  initContainers: [{ name: 'it', envFrom: [{ configMapRef: { name: config } }, { secretRef: { name: secret } }] }],
  containers: [
    { env: [{ valueFrom: { configMapKeyRef: { name: config } } }, { valueFrom: { secretKeyRef: { name: secret } } }] },
  ],
});
const templated = (spec) => ({ template: { spec } });

test.each([
  ['v1', 'Pod', (spec) => spec],
  ['v1', 'ReplicationController', templated],
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => ['apps/v1', kind, templated]),
  ['batch/v1', 'Job', templated],
  ['batch/v1', 'CronJob', (spec) => ({ jobTemplate: { spec: templated(spec) } })],
  ['argoproj.io/v1alpha1', 'Rollout', templated],
])('every reference is rewritten in %s %s, within the namespace', async (apiVersion, kind, wrap) => {
  const user = (namespace) => ({
    apiVersion,
    kind,
    metadata: { name: 'a', namespace },
    spec: wrap(podUsing('it', 'it')),
  });
  const [secret, config, near, far] = await rendered(versioned('Secret'), versioned('ConfigMap'), user(), user('far'));
  expect(config.metadata.name).toMatch(/^it-[0-9a-f]{10}$/);
  expect(near.spec).toEqual(wrap(podUsing(config.metadata.name, secret.metadata.name)));
  expect(far).toEqual(user('far'));
});

test('the name follows the content, not the labels or the order of keys', async () => {
  const name = await nameOf(versioned('ConfigMap', { data: { a: '1', b: '2' } }));
  expect(await nameOf(versioned('ConfigMap', { data: { b: '2', a: '1' } }, { labels: { chart: '2' } }))).toBe(name);
  expect(await nameOf(versioned('ConfigMap', { data: { a: '1', b: '3' } }))).not.toBe(name);
  expect(await nameOf(versioned('Job', {}, { name: 'x'.repeat(63) }))).toHaveLength(63);
});

test.each([
  ['Secret', {}],
  ['ConfigMap', { 'davit.dev/sensitive': 'true' }],
])('a %s %j is salted: at random, or as the chart says', async (kind, annotations) => {
  const random = versioned(kind, {}, {}, annotations);
  expect(await nameOf(random)).not.toBe(await nameOf(random));
  const fixed = versioned(kind, {}, {}, { ...annotations, 'davit.dev/version-salt': 'pepper' });
  expect(await nameOf(fixed)).toBe(await nameOf(fixed));
});

test.each([
  ['Service', {}],
  ['Job', { 'helm.sh/hook': 'pre-install' }],
  ['ConfigMap', { 'davit.dev/inject': 'true' }],
])('a %s %j cannot be versioned', async (kind, annotations) => {
  await expect(rendered(versioned(kind, {}, {}, annotations))).rejects.toThrow(/cannot be versioned/);
});
