// Runs the command's bundles with V8's code cache, which saves compiling them at every start.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { memoize } from '../base/collections.ts';
import { readCode, writeCode } from './code-cache.ts';
import { setTuned, withUsualFlags } from './v8-flags.ts';

/** V8 compiles a function on its first call, so a run that is this much longer has likely compiled more. */
const REFRESH_FACTOR = 1.25;
const REFRESH_MARGIN_MS = 5;

interface Bundle {
  key: string;
  script: Script;
  /** Undefined if the bundle was compiled afresh. */
  cachedCpuMs: number | undefined;
}

const bundles: Bundle[] = [];
const cpuAtLaunch = process.cpuUsage();

function load(name: string): unknown {
  const filename = join(__dirname, name);
  const source = readFileSync(filename, 'utf8');
  // The build ends each bundle with a comment that holds its hash.
  const key = source.slice(source.lastIndexOf('//') + 2).trim();
  const cached = readCode(key);
  const script = new Script(`(function(exports,require,module,__filename,__dirname){${source}})`, {
    filename,
    cachedData: cached?.data,
  });
  bundles.push({ key, script, cachedCpuMs: script.cachedDataRejected ? undefined : cached?.cpuMs });
  const module = { exports: {} };
  script.runInThisContext()(module.exports, bundleRequire, module, filename, __dirname);
  return module.exports;
}

const loadOnce = memoize((id: string): unknown => withUsualFlags(() => (id.startsWith('./') ? load(id) : require(id))));

const bundleRequire = Object.assign((id: string): unknown => {
  const loaded = loadOnce(id);
  if (id.startsWith('./command-')) setTuned(true);
  return loaded;
}, require);

function refreshCache(): void {
  const { user, system } = process.cpuUsage(cpuAtLaunch);
  const cpuMs = (user + system) / 1000;
  const isCold = bundles.some(({ cachedCpuMs }) => cachedCpuMs === undefined);
  const didMore = bundles.some(({ cachedCpuMs = 0 }) => cpuMs > cachedCpuMs * REFRESH_FACTOR + REFRESH_MARGIN_MS);
  if (!isCold && !didMore) return;
  // All are written, as a library that is new to the cache was called by code that is new to it too.
  const entries = bundles.map(({ key, script, cachedCpuMs = 0 }) => ({
    key,
    // A cold run's time is mostly compiling, so later runs cannot be measured by it.
    compile: () => ({ data: script.createCachedData(), cpuMs: isCold ? 0 : Math.max(cpuMs, cachedCpuMs) }),
  }));
  withUsualFlags(() => writeCode(entries));
}

process.once('exit', refreshCache);
// With nothing left to do, Node would still wait for V8's background work, and free the heap piece by piece.
process.once('beforeExit', () => process.exit());
load('./cli.cjs');
