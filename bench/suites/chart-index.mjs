import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { TOOLS } from '../../scripts/test-tools.mjs';
import { measure, medians, takeTurns } from '../measure.mjs';
import { printNote, printTable, seconds, speedUp, times, whole } from '../report.mjs';
import { davitCommand } from '../tools.mjs';

const INDEX_BYTES = 30e6;
const VERSIONS_PER_CHART = 200;

/** About as long, and as nested, as an entry of the large public repositories. */
function entry(name, version, digest) {
  return `  - annotations:
      category: Infrastructure
      images: |
        - name: ${name}
          image: registry.example.com/${name}:${version}
    apiVersion: v2
    appVersion: ${version}
    created: "2024-05-01T10:00:00.123456789Z"
    dependencies:
    - name: common
      repository: oci://registry.example.com/charts
      tags:
      - common
      version: 2.x.x
    description: The ${name} server stores, indexes and serves documents, and scales from
      a single node to a cluster that spans several zones.
    digest: ${digest}
    home: https://example.com/${name}
    keywords:
    - ${name}
    - storage
    maintainers:
    - name: The maintainers
      url: https://example.com/maintainers
    name: ${name}
    sources:
    - https://example.com/source/${name}
    urls:
    - ${name}-${version}.tgz
    version: ${version}
`;
}

function indexFor(archive) {
  const digest = createHash('sha256').update(archive).digest('hex');
  let text = 'apiVersion: v1\nentries:\n';
  for (let chart = 0; text.length < INDEX_BYTES; chart++) {
    text += `  app${chart}:\n`;
    for (let n = VERSIONS_PER_CHART; n > 0; n--) text += entry(`app${chart}`, `${n >> 4}.${n % 16}.0`, digest);
  }
  return Buffer.from(`${text}generated: "2024-05-01T10:00:00Z"\n`);
}

export async function chartIndexSuite({ tools, repeats, env }) {
  const folder = join(env.HOME, 'chart-index');
  mkdirSync(folder);
  await measure([...davitCommand, 'create', join(folder, 'app')], env);
  await measure([...davitCommand, 'package', join(folder, 'app'), '-d', folder], env);
  const archive = readFileSync(join(folder, 'app-0.1.0.tgz'));
  const index = indexFor(archive);
  const server = createServer(({ url }, response) => response.end(url === '/index.yaml' ? index : archive));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const cache = join(folder, 'cache');
  const operations = [
    { name: 'repo add', args: ['repo', 'add', 'big', url, '--force-update'], isCold: true },
    { name: 'search', args: ['search', 'repo', 'app12'] },
    { name: 'search, empty cache', args: ['search', 'repo', 'app12'], isCold: true },
    { name: 'resolve repo/name', args: ['show', 'chart', 'big/app120', '--version', '^3'], isCold: true },
    { name: 'resolve with --repo', args: ['show', 'chart', 'app120', '--repo', url, '--version', '^3'], isCold: true },
  ];
  const rows = [];
  try {
    for (const { name, args, isCold } of operations) {
      const results = await takeTurns(tools, repeats, (tool) => {
        if (isCold && tool.name === 'davit') rmSync(join(cache, 'charts'), { recursive: true, force: true });
        const program = tool.name === 'davit' ? davitCommand : [TOOLS[tool.name].path];
        return measure([...program, ...args], { ...env, DAVIT_CACHE_HOME: cache });
      });
      const byTool = Object.fromEntries(Object.entries(results).map(([tool, samples]) => [tool, medians(samples)]));
      const samples = Object.values(byTool);
      const memory = samples.map(({ megabytes }) => whole(megabytes)).join(' / ');
      rows.push([name, ...samples.map(({ ms }) => seconds(ms)), times(speedUp(byTool)), memory]);
    }
  } finally {
    server.close();
  }
  const header = ['operation', ...tools.map(({ name }) => `${name} s`), 'speed-up', 'peak MB'];
  printTable(`A repository index of ${whole(index.length / 1e6)} MB`, header, rows);
  printNote('Only "search" finds anything in the chart cache of davit; it is emptied before each other run.');
}
