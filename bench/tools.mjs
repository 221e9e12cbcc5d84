import { join } from 'node:path';
import { root } from '../scripts/set-up.mjs';
import { TOOLS } from '../scripts/test-tools.mjs';

export const davitCommand = [process.execPath, join(root, 'bin/davit.js')];

function helm(name, path) {
  const deploy = [path, 'upgrade', '--install', '--wait', '--wait-for-jobs'];
  return {
    name,
    isPresent: Boolean(path),
    deploy,
    plan: [...deploy, '--dry-run=server'],
    uninstall: [path, 'uninstall', '--wait'],
    render: [path, 'template'],
    list: [path, 'list'],
  };
}

/** The contenders, each with its command for each verb. All take the same arguments after that. */
export const CONTENDERS = [
  {
    name: 'davit',
    isPresent: true,
    ...Object.fromEntries(
      ['deploy', 'plan', 'uninstall', 'render', 'list'].map((verb) => [verb, [...davitCommand, verb]]),
    ),
  },
  helm('helm4', TOOLS.helm4.path),
  helm('helm3', TOOLS.helm3.path),
];

/** An environment with none of the user's settings, and with caches in that folder. */
export function environment(home) {
  return { PATH: process.env.PATH, HOME: home, KUBECONFIG: join(home, 'no-kubeconfig') };
}
