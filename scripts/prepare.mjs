// Run by npm before it packs the project or installs it from git.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root, setUp } from './set-up.mjs';

setUp();

// For a global install from git, npm prepares a temporary clone by installing it, globally too. That leaves a link
// to the clone where the package is about to be unpacked, and the clone is then deleted.
const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
if (isGitInstall && prefix) {
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (
    existsSync(installed) &&
    lstatSync(installed).isSymbolicLink() &&
    realpathSync(installed) === realpathSync(root)
  ) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
