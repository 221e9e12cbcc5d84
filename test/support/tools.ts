import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const folder =
  process.env.DAVIT_TEST_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'davit-dev', 'tools');

/** The path, or '' if it is missing, in which case its tests are left out. With DAVIT_TEST_ALL none may be. */
function optional(path, what) {
  if (path && existsSync(path)) return resolve(path);
  if (process.env.DAVIT_TEST_ALL) throw new Error(`${what} is missing, and DAVIT_TEST_ALL leaves out no test`);
  return '';
}

export const helm4 = optional(join(folder, 'helm4/bin/helm'), 'Helm 4');
export const helm3 = optional(join(folder, 'helm3/bin/helm'), 'Helm 3');
export const sops = optional(join(folder, 'sops/bin/sops'), 'sops');
export const helmfile = optional(join(folder, 'helmfile/bin/helmfile'), 'helmfile');
export const dockerRegistry = optional('/usr/bin/docker-registry', 'docker-registry');
export const realCharts = optional(process.env.DAVIT_TEST_CHARTS, 'the folder of real charts');
