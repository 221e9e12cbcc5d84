import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');

/** Installs the libraries if they are missing, and builds. */
export function setUp() {
  // All to stderr, as the output of `npm pack` is the tarball's name.
  const options = { cwd: root, stdio: ['ignore', 2, 2] };
  if (!existsSync(join(root, 'node_modules/esbuild'))) {
    // Within `npm install --global` or `npm pack --dry-run`, this npm would inherit those flags.
    const local = ['--global=false', '--location=project', '--dry-run=false', '--prefix', '.'];
    const args = ['ci', ...local, '--include=dev', '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', args, { ...options, shell: process.platform === 'win32' });
  }
  execFileSync(process.execPath, ['scripts/build.mjs'], options);
}
