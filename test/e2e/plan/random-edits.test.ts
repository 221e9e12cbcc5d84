import fc from 'fast-check';
import { apply_patch as applyPatch } from 'jsonpatch';
import { test } from 'vitest';
import { deploy, plan } from '../../../src/index.ts';
import { contentOf } from '../../../src/resource/field-diff.ts';
import { cluster } from '../../support/cluster.ts';
import { configMap, deployment, job, secret, service } from '../../support/objects.ts';
import { release } from '../../support/release.ts';

const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const word = fc.constantFrom('x', 'y', 'z');
const strings = fc.dictionary(fc.constantFrom('a', 'b', 'c'), word, { noNullPrototype: true });
const env = strings.map((map) => Object.entries(map).map(([name, value]) => ({ name, value })));
const container = fc.record({
  env: optional(env),
  args: optional(fc.array(word, { maxLength: 2 })),
  ports: optional(fc.subarray([{ containerPort: 80 }, { containerPort: 53, protocol: 'UDP' }, { containerPort: 53 }])),
  resources: optional(fc.constantFrom({}, { limits: { cpu: '1000m' } }, { requests: { memory: '1000M' } })),
  livenessProbe: optional(fc.constantFrom({ httpGet: { port: 80 } }, { tcpSocket: { port: 80 } })),
});
const spec = fc.record({
  replicas: optional(fc.integer({ min: 0, max: 2 })),
  strategy: optional(fc.constantFrom({ type: 'Recreate' }, { rollingUpdate: { maxSurge: 2 } })),
});
const pod = fc.record({ serviceAccountName: optional(fc.constant('default')), nodeSelector: optional(strings) });

const charts = fc
  .tuple(
    optional(fc.tuple(strings, strings).map(([data, labels]) => configMap('config', data, { labels }))),
    optional(strings.map((data) => secret('secret', data))),
    optional(fc.record({ container, spec, pod }).map((options) => deployment('web', options))),
    optional(
      fc
        .subarray([80, 81, 82], { minLength: 1 })
        .map((ports) => service('web', { ports: ports.map((port) => ({ name: `p${port}`, port })) })),
    ),
    optional(word.map((tag) => job('job', { image: `app:${tag}` }))),
  )
  .map((objects) => objects.filter(Boolean));

const inContainer = (fields) => ({ spec: { template: { spec: { containers: [{ name: 'app', ...fields }] } } } });
const handEdits = fc.array(
  fc.oneof(
    strings.map((data) => [configMap('config'), { data }]),
    strings.map((labels) => [configMap('config'), { metadata: { labels } }]),
    fc.constant([configMap('config'), { data: { a: null } }]),
    strings.map((stringData) => [secret('secret'), { stringData }]),
    env.map((variables) => [deployment('web'), inContainer({ env: variables })]),
    word.map((tag) => [deployment('web'), inContainer({ image: `app:${tag}`, args: [tag] })]),
    fc.constant([deployment('web'), { spec: { replicas: 3 } }]),
    fc.constant([service('web'), { spec: { ports: [{ name: 'extra', port: 90 }] } }]),
    fc.constantFrom([configMap('config')], [deployment('web')], [service('web')]),
  ),
  { maxLength: 3 },
);

test.concurrent.for([1, 2, 3, 4])(
  'after random edits of chart and cluster, the cluster equals the plan (seed %d)',
  async (seed, context) => {
    const { expect } = context;
    const app = await release(context);
    for (const [objects, edits] of fc.sample(fc.tuple(charts, handEdits), {
      seed,
      numRuns: Number(process.env.DAVIT_TEST_ROUNDS ?? 15),
    })) {
      for (const [object, patch] of edits) {
        if (await app.live(object)) await (patch ? app.edit(object, patch) : app.remove(object));
      }
      const options = {
        release: 'app',
        namespace: app.namespace,
        chart: app.chart(objects),
        wait: false,
        showSecrets: true,
      };
      const [short, full] = await Promise.all([plan(cluster, options), plan(cluster, { ...options, recheck: true })]);
      const essence = ({ changes }) => changes.map(({ action, kind, name, patch }) => ({ action, kind, name, patch }));
      expect(essence(short)).toEqual(essence(full));

      const before = await Promise.all(short.changes.map((change) => cluster.get(change)));
      await deploy(cluster, options);
      for (const [index, change] of short.changes.entries()) {
        const live = await cluster.get(change);
        if (change.action === 'delete') expect(live).toBeUndefined();
        else if (change.action === 'update')
          expect(contentOf(live)).toEqual(applyPatch(contentOf(before[index]), change.patch));
        else expect([live.kind, live.metadata.uid === before[index]?.metadata.uid]).toEqual([change.kind, false]);
      }
      for (const object of objects.filter(({ kind }) => kind === 'ConfigMap'))
        expect((await app.live(object)).data ?? {}).toMatchObject(object.data);
      expect(await plan(cluster, { ...options, recheck: true })).toMatchObject({ hasChanges: false, changes: [] });
    }
  },
);
