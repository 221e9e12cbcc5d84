import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { medians, takeTurns } from '../measure.mjs';
import { printTable, seconds, speedUp, times, whole } from '../report.mjs';

const RELEASES = 500;
const REVISIONS = 10;

const base64 = (bytes) => Buffer.from(bytes).toString('base64');

const TEMPLATES = join(import.meta.dirname, '../../charts-examples/web/templates');
const templates = readdirSync(TEMPLATES, { withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map(({ name }) => ({ name: `templates/${name}`, data: base64(readFileSync(join(TEMPLATES, name))) }));

/** A revision as Helm stores it: the templates of a small chart, and a manifest of twenty small objects. */
function record(namespace, name, version) {
  const status = version === REVISIONS ? 'deployed' : 'superseded';
  const time = '2025-01-01T00:00:00Z';
  const object = (_, index) => `---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}-${index}\n`;
  const release = {
    name,
    namespace,
    version,
    info: { status, first_deployed: time, last_deployed: time, description: 'Upgrade complete' },
    chart: { metadata: { apiVersion: 'v2', name: 'app', version: '1.0.0', appVersion: '1.0.0' }, templates },
    manifest: Array.from({ length: 20 }, object).join(''),
  };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: {
      name: `sh.helm.release.v1.${name}.v${version}`,
      labels: { owner: 'helm', name, status, version: String(version) },
    },
    data: { release: base64(base64(gzipSync(JSON.stringify(release)))) },
  };
}

export async function listSuite({ testBed, tools, links, repeats }) {
  const bed = await testBed();
  const namespace = await bed.freshNamespace();
  const records = Array.from({ length: RELEASES * REVISIONS }, (_, index) =>
    record(namespace, `app-${index % RELEASES}`, 1 + Math.floor(index / RELEASES)),
  );
  await Promise.all(records.map((one) => bed.admin.apply(one, namespace)));

  const rows = [];
  for (const link of links) {
    const args = ['-n', namespace, '--max', String(RELEASES)];
    const results = await takeTurns(tools, repeats, (tool) => bed.run([...tool.list, ...args], link));
    const byTool = Object.fromEntries(tools.map(({ name }) => [name, medians(results[name])]));
    const samples = Object.values(byTool);
    const memory = samples.map(({ megabytes }) => whole(megabytes)).join(' / ');
    rows.push([link.name, ...samples.map(({ ms }) => seconds(ms)), times(speedUp(byTool)), memory]);
  }
  const header = ['link', ...tools.map(({ name }) => `${name} s`), 'speed-up', 'peak MB'];
  printTable(`list over ${RELEASES} releases of ${REVISIONS} revisions`, header, rows);
}
