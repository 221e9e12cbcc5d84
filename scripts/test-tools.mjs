// What some tests and the benchmark need beside the project.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

const { DAVIT_TEST_TOOLS, DAVIT_TEST_CHARTS, XDG_CACHE_HOME } = process.env;
const folder = DAVIT_TEST_TOOLS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'davit-dev', 'tools');

const tool = (what, path, remedy) => ({ what, remedy, path: path && existsSync(path) ? resolve(path) : '' });
const condaTool = (what, path) => tool(what, join(folder, path), 'run scripts/install-tools.sh');
const debianTool = (what, name) => {
  const paths = (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name));
  return tool(what, paths.find(existsSync), `install Debian's ${name}`);
};

/** `path` is empty for one that is missing. */
export const TOOLS = {
  helm4: condaTool('Helm 4', 'helm4/bin/helm'),
  helm3: condaTool('Helm 3', 'helm3/bin/helm'),
  sops: condaTool('sops', 'sops/bin/sops'),
  helmfile: condaTool('helmfile', 'helmfile/bin/helmfile'),
  dockerRegistry: debianTool('an OCI registry', 'docker-registry'),
  zsh: debianTool('zsh', 'zsh'),
  fish: debianTool('fish', 'fish'),
  realCharts: tool('a folder of real charts', DAVIT_TEST_CHARTS, 'name it in DAVIT_TEST_CHARTS'),
};

export const missingTools = () => Object.values(TOOLS).filter(({ path }) => !path);
