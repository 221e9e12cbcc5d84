// The process that the library suite starts. It works in a namespace, and writes its figures to a file.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { median } from '../measure.mjs';

const CALLS = 5;
const AT_ONCE = 50;

const [namespace, file] = process.argv.slice(2);
const figures = {};

async function time(name, call, count = CALLS) {
  const durations = [];
  let result;
  for (let index = 0; index < count; index++) {
    const started = performance.now();
    result = await call(index);
    durations.push(performance.now() - started);
  }
  figures[name] = median(durations);
  return result;
}

function heapMegabytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

const chart = join(import.meta.dirname, '../generated-chart');
const release = (note = 'first') => ({ release: 'rel', chart, values: [{ objects: 10, note }] });
const configMap = (name, rest) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, ...rest });

const davit = await time('load', () => createRequire(import.meta.url)('../../dist/index.cjs'), 1);
await time('render, the first time', () => davit.render(release()), 1);
await time('render', () => davit.render(release()));

const cluster = await time('connect', () => davit.connect({ namespace }), 1);
await time('deploy, the install', () => davit.deploy(cluster, release()), 1);
await time('deploy, no change', () => davit.deploy(cluster, release()));
await time('plan, a small change', () => davit.plan(cluster, release('second')));
await time('deploy, a small change', (index) => davit.deploy(cluster, release(`note-${index}`)));
await time('releaseStatus', () => davit.releaseStatus(cluster, { release: 'rel' }));

const apply = (value) =>
  davit
    .manifests(cluster)
    .withYaml('settings', JSON.stringify(configMap('settings', { data: { value } })))
    .apply();
await time('manifests().apply, a change', (index) => apply(`value-${index}`));
await time('createOrUpdate, a change', (index) =>
  davit.createOrUpdate(cluster, configMap('counter'), (object) => ({ ...object, data: { count: String(index) } })),
);

const planMany = async () => {
  await Promise.all(Array.from({ length: AT_ONCE }, () => davit.plan(cluster, release('second'))));
};
await planMany();
const before = heapMegabytes();
await time(`${AT_ONCE} plans at once`, planMany, 2);
figures[`heap growth over ${2 * AT_ONCE} plans, MB`] = heapMegabytes() - before;

await time('uninstall', () => davit.uninstall(cluster, { release: 'rel' }), 1);
cluster.close();
writeFileSync(file, JSON.stringify(figures));
