import { execFile } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

const RUNS = [
  ['render', 'charts-examples/web', '--namespace', 'default'],
  ['plan', '--help'],
  ['deploy', '--help'],
];

/** Runs the commonest commands with `folder` as their cache, for those whose own cache is empty, as it is in CI. */
export async function writeCodeCache(folder) {
  const env = { DAVIT_CACHE_HOME: resolve(folder) };
  for (const args of RUNS) await promisify(execFile)(process.execPath, ['bin/davit.js', ...args], { env });

  // A cache is private, but this one is for every user of the installation.
  const code = join(folder, 'code');
  chmodSync(code, 0o755);
  for (const name of readdirSync(code)) chmodSync(join(code, name), 0o644);
}
