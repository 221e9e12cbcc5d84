import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from '../../scripts/test-tools.mjs';
import { medians, takeTurns } from '../measure.mjs';
import { printTable, progress, seconds, speedUp, times, whole } from '../report.mjs';
import { davitCommand } from '../tools.mjs';

const RELEASES = 20;
/** Each of the other releases needs one of these. */
const BACK_ENDS = 4;
const OPERATIONS = ['first deploy', 'no change'];

/** Both tools read this list as it is. */
function releasesIn(namespace, count) {
  return Array.from({ length: count }, (_, index) => ({
    name: `app-${index}`,
    namespace,
    chart: join(import.meta.dirname, '../generated-chart'),
    values: [{ objects: 10 }],
    needs: index < BACK_ENDS ? [] : [`${namespace}/app-${index % BACK_ENDS}`],
  }));
}

const CONTENDERS = [
  { name: 'davit', head: (name) => ({ name }), command: [...davitCommand, 'deploy'] },
  {
    name: 'helmfile',
    head: () => ({ helmDefaults: { wait: true, createNamespace: false }, helmBinary: TOOLS.helm4.path }),
    command: [TOOLS.helmfile.path, 'sync'],
  },
];

async function deployTwice(bed, { name, head, command }, link, count, folder) {
  const namespace = await bed.freshNamespace();
  const file = join(folder, `${namespace}.yaml`);
  const entries = Object.entries({ ...head(namespace), releases: releasesIn(namespace, count) });
  writeFileSync(file, entries.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join(''));
  const samples = [];
  for (const _ of OPERATIONS) samples.push(await bed.run([...command, '--file', file], link));
  progress(`${count} releases, ${link.name}, ${name}: ${samples.map(({ ms }) => whole(ms)).join(', ')} ms`);
  await bed.admin.deleteAll(`/apis/apps/v1/namespaces/${namespace}/deployments`);
  await bed.settle(namespace);
  return samples;
}

export async function stackSuite({ testBed, links, repeats, env }) {
  if (!TOOLS.helmfile.path || !TOOLS.helm4.path) return progress('Left out, as helmfile or Helm 4 is missing: stack');
  const bed = await testBed();
  const rows = [];
  for (const link of links) {
    // Not counted: it fills both tools' caches.
    await takeTurns(CONTENDERS, 1, (tool) => deployTwice(bed, tool, link, 1, env.HOME));
    const results = await takeTurns(CONTENDERS, repeats, (tool) => deployTwice(bed, tool, link, RELEASES, env.HOME));
    for (const [index, operation] of OPERATIONS.entries()) {
      const [davit, helmfile] = CONTENDERS.map(({ name }) => medians(results[name].map((turn) => turn[index])));
      const requests = `${whole(davit.requests)} / ${whole(helmfile.requests)}`;
      rows.push([
        link.name,
        operation,
        seconds(davit.ms),
        seconds(helmfile.ms),
        times(speedUp({ davit, helmfile })),
        requests,
      ]);
    }
  }
  const header = ['link', 'operation', 'davit s', 'helmfile s', 'speed-up', 'requests'];
  printTable(`${RELEASES} releases of 10 objects, beside helmfile sync`, header, rows);
}
