// Runs the command's bundles with V8's code cache, which saves compiling them at every start.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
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

const bundles = new Map<string, Bundle>();
const modules = new Map<string, unknown>();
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
  bundles.set(name, { key, script, cachedCpuMs: script.cachedDataRejected ? undefined : cached?.cpuMs });
  const module = { exports: {} };
  script.runInThisContext()(module.exports, bundleRequire, module, filename, __dirname);
  return module.exports;
}

const bundleRequire = Object.assign((id: string): unknown => {
  if (!modules.has(id))
    modules.set(
      id,
      withUsualFlags(() => (id.startsWith('./') ? load(id) : require(id))),
    );
  if (id.startsWith('./command-')) setTuned(true);
  return modules.get(id);
}, require);

function refreshCache(): void {
  const { user, system } = process.cpuUsage(cpuAtLaunch);
  const cpuMs = (user + system) / 1000;
  const isOutdated = ({ cachedCpuMs }: Bundle): boolean =>
    cachedCpuMs === undefined || cpuMs > cachedCpuMs * REFRESH_FACTOR + REFRESH_MARGIN_MS;
  const loaded = [...bundles.values()];
  if (!loaded.some(isOutdated)) return;
  // All of them: a library that is new to the cache was called by code that is new to it too.
  withUsualFlags(() =>
    writeCode(
      loaded.map(({ key, script, cachedCpuMs = 0 }) => ({
        key,
        compile: () => ({ data: script.createCachedData(), cpuMs: Math.max(cpuMs, cachedCpuMs) }),
      })),
    ),
  );
}

process.once('exit', refreshCache);
// With nothing left to do, Node would still wait for V8's background work, and free the heap piece by piece.
process.once('beforeExit', () => process.exit());
load('./cli.cjs');
