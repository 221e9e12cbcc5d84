import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { TOOLS } from '../../scripts/test-tools.mjs';
import { measure, medians, takeTurns } from '../measure.mjs';
import { printNote, printTable, speedUp, times, whole } from '../report.mjs';
import { davitCommand } from '../tools.mjs';

const CHARTS = [
  { name: 'podinfo', dependencies: 2 },
  { name: 'kube-prometheus-stack', dependencies: 10 },
];

/** Publishes the chart in that many versions, and writes a chart that depends on each. Gives both folders. */
async function prepare({ name, dependencies: count }, { folder, url, davit }) {
  const [chart, parent] = [name, `${name}-parent`].map((entry) => join(folder, entry));
  await measure(['tar', 'xzf', join(TOOLS.realCharts.path, `${name}.tgz`), '-C', folder], process.env);
  const dependencies = Array.from({ length: count }, (_, n) => {
    return { name, version: `1.${n}.0`, repository: url, alias: `copy${n}` };
  });
  for (const { version } of dependencies) await davit('package', chart, '--version', version, '-d', folder);
  await davit('repo', 'index', folder);
  mkdirSync(parent);
  const definition = { apiVersion: 'v2', name: 'parent', version: '1.0.0', dependencies };
  writeFileSync(join(parent, 'Chart.yaml'), JSON.stringify(definition));
  await davit('dependency', 'update', parent);
  return { chart, parent };
}

export async function chartCommandsSuite({ tools, repeats, env: shared }) {
  if (!TOOLS.realCharts.path) return printNote('The chart commands are left out, as DAVIT_TEST_CHARTS is not set.');
  // A home of its own, or Helm would refresh the repositories of other suites.
  const folder = join(shared.HOME, 'chart-commands');
  const output = join(folder, 'output');
  const env = {
    ...shared,
    HOME: folder,
    DAVIT_CACHE_HOME: join(folder, 'davit'),
    HELM_CACHE_HOME: join(folder, 'helm'),
  };
  mkdirSync(folder);
  const server = createServer(({ url }, response) => response.end(readFileSync(join(folder, basename(url)))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const davit = (...args) => measure([...davitCommand, ...args], env);

  const rows = [];
  try {
    for (const { name, dependencies } of CHARTS) {
      const { chart, parent } = await prepare({ name, dependencies }, { folder, url, davit });
      await davit('repo', 'add', 'bench', url, '--force-update');
      const operations = {
        lint: ['lint', chart],
        package: ['package', chart, '-d', output],
        'show values': ['show', 'values', chart],
        [`dependency build, ${dependencies} charts`]: ['dependency', 'build', parent],
        pull: ['pull', `bench/${name}`, '-d', output],
      };
      const leftovers = [output, join(parent, 'charts'), join(folder, 'davit/charts'), join(folder, 'helm/content')];
      for (const [operation, args] of Object.entries(operations)) {
        const run = (tool) => {
          for (const path of leftovers) rmSync(path, { recursive: true, force: true });
          mkdirSync(output);
          return tool.name === 'davit' ? davit(...args) : measure([TOOLS[tool.name].path, ...args], env);
        };
        await takeTurns(tools, 1, run);
        const results = await takeTurns(tools, repeats, run);
        const byTool = Object.fromEntries(Object.entries(results).map(([tool, samples]) => [tool, medians(samples)]));
        rows.push([name, operation, ...Object.values(byTool).map(({ ms }) => whole(ms)), times(speedUp(byTool))]);
      }
    }
  } finally {
    server.close();
  }
  printTable('Chart commands', ['chart', 'operation', ...tools.map(({ name }) => `${name} ms`), 'speed-up'], rows);
  printNote('The repository is on loopback. One run is not counted, and no tool has a chart in its cache.');
}
