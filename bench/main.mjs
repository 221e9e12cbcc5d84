import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { OPERATIONS } from './life-cycle.mjs';
import { progress } from './report.mjs';
import { chartCommandsSuite } from './suites/chart-commands.mjs';
import { chartIndexSuite } from './suites/chart-index.mjs';
import { commandsSuite } from './suites/commands.mjs';
import { deploySuite } from './suites/deploy.mjs';
import { floorSuite } from './suites/floor.mjs';
import { librarySuite } from './suites/library.mjs';
import { listSuite } from './suites/list.mjs';
import { renderSuite } from './suites/render.mjs';
import { scaleSuite } from './suites/scale.mjs';
import { stackSuite } from './suites/stack.mjs';
import { startUpSuite } from './suites/start-up.mjs';
import { LINKS, startTestBed } from './test-bed.mjs';
import { CONTENDERS, environment } from './tools.mjs';
import { WORKLOADS } from './workloads.mjs';

/** Those without a cluster come first, so that no control plane competes with them. */
const SUITES = [
  { name: 'start-up', run: startUpSuite },
  { name: 'render', run: renderSuite },
  { name: 'chart-index', run: chartIndexSuite },
  { name: 'chart-commands', run: chartCommandsSuite },
  { name: 'deploy', run: deploySuite },
  { name: 'floor', run: floorSuite },
  { name: 'scale', run: scaleSuite },
  { name: 'stack', run: stackSuite },
  { name: 'commands', run: commandsSuite },
  { name: 'library', run: librarySuite },
  { name: 'list', run: listSuite },
];

const CHOICES = { suite: SUITES, tool: CONTENDERS, workload: WORKLOADS, operation: OPERATIONS, link: LINKS };
const namesOf = (choices) => choices.map(({ name }) => name);

const USAGE = `Usage: npm run bench -- [options]

Each of these takes a list, and defaults to all:
${Object.entries(CHOICES)
  .map(([flag, choices]) => `  --${flag.padEnd(10)} ${namesOf(choices).join(',')}`)
  .join('\n')}
  --chart      the charts of the render suite

  --repeats    runs behind each median (default: 3)

Helm comes from scripts/install-tools.sh, and the real charts from the folder that DAVIT_TEST_CHARTS names.`;

function choose(flag, list) {
  const wanted = list?.split(',') ?? namesOf(CHOICES[flag]);
  const unknown = wanted.find((name) => !namesOf(CHOICES[flag]).includes(name));
  if (unknown !== undefined) throw new Error(`there is no ${flag} named "${unknown}"\n\n${USAGE}`);
  const chosen = CHOICES[flag].filter(({ name }) => wanted.includes(name));
  const absent = chosen.filter(({ isPresent }) => isPresent === false);
  if (absent.length > 0) progress(`Left out, as not installed (see --help): ${namesOf(absent).join(', ')}`);
  if (absent.length === chosen.length) throw new Error(`no ${flag} is left`);
  return chosen.filter((choice) => !absent.includes(choice));
}

async function main() {
  const lists = [...Object.keys(CHOICES), 'chart'].map((flag) => [flag, { type: 'string' }]);
  const { values } = parseArgs({
    options: { ...Object.fromEntries(lists), repeats: { type: 'string', default: '3' }, help: { type: 'boolean' } },
  });
  if (values.help) return console.log(USAGE);
  if (!/^[1-9]\d*$/.test(values.repeats)) throw new Error('--repeats must be a whole number above 0');
  const [suites, tools, workloads, operations, links] = Object.keys(CHOICES).map((flag) => choose(flag, values[flag]));
  const repeats = Number(values.repeats);

  const home = mkdtempSync(join(tmpdir(), 'davit-bench-'));
  const env = environment(home);
  let bed;
  const testBed = async () => (bed ??= await startTestBed(env));
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}. Medians of ${repeats}.`);
  try {
    const settings = { tools, workloads, operations, links, repeats, charts: values.chart?.split(',') };
    for (const { run } of suites) await run({ ...settings, env, testBed });
  } finally {
    await bed?.stop();
    rmSync(home, { recursive: true });
  }
}

await main().catch((error) => {
  console.error(`bench: ${error.message}`);
  process.exit(1);
});
