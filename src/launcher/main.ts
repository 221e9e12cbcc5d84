// Runs the command's bundles with V8's code cache, which saves compiling them at every start.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { readCode, writeCode } from './code-cache.ts';

/** V8 compiles a function on its first call, so a run that is this much longer has likely compiled more. */
const REFRESH_FACTOR = 1.25;
const REFRESH_MARGIN_MS = 5;

interface Bundle {
  key: string;
  script: Script;
  module: { exports: unknown };
  /** Undefined if the bundle was compiled afresh. */
  cachedCpuMs: number | undefined;
}

/**
 * A render is over before optimised code pays for its compiling, which costs a third of the time on two cores. With
 * this flag, which only Node 20 has, V8 optimises just what is really hot. Other commands load TLS later, and after a
 * change of flags Node compiles its own modules afresh.
 */
const optimisesLate = process.argv[2] === 'render' && process.version.startsWith('v20.');
if (optimisesLate) (require('node:v8') as typeof import('node:v8')).setFlagsFromString('--interrupt-budget=1500000');

const bundles = new Map<string, Bundle>();
const cpuAtLaunch = process.cpuUsage();

function load(name: string): unknown {
  const loaded = bundles.get(name);
  if (loaded) return loaded.module.exports;

  const filename = join(__dirname, name);
  const source = readFileSync(filename, 'utf8');
  // The build ends each bundle with a comment that holds its hash. V8 rejects code that was cached under other flags.
  const key = source.slice(source.lastIndexOf('//') + 2).trim() + (optimisesLate ? '-late' : '');
  const cached = readCode(key);
  const script = new Script(`(function(exports,require,module,__filename,__dirname){${source}})`, {
    filename,
    cachedData: cached?.data,
  });
  const module = { exports: {} };
  bundles.set(name, { key, script, module, cachedCpuMs: script.cachedDataRejected ? undefined : cached?.cpuMs });
  script.runInThisContext()(module.exports, bundleRequire, module, filename, __dirname);
  return module.exports;
}

const bundleRequire = Object.assign((id: string): unknown => (id.startsWith('./') ? load(id) : require(id)), require);

process.once('exit', () => {
  const { user, system } = process.cpuUsage(cpuAtLaunch);
  const cpuMs = (user + system) / 1000;
  const outdated = [...bundles.values()].filter(
    ({ cachedCpuMs }) => cachedCpuMs === undefined || cpuMs > cachedCpuMs * REFRESH_FACTOR + REFRESH_MARGIN_MS,
  );
  if (outdated.length === 0) return;
  writeCode(outdated.map(({ key, script }) => ({ key, compile: () => ({ data: script.createCachedData(), cpuMs }) })));
});

load('./cli.cjs');
