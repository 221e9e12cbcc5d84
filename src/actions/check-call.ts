import { DavitError } from '../base/errors.ts';
import { checkOptions, type Misnomers } from '../base/options.ts';
import type { Cluster } from '../kube/types.ts';

const MISNOMERS: Misnomers = [
  [['dryRun'], 'call plan, planRollback or planUninstall, which write nothing'],
  [['context', 'kubeContext', 'kubeconfig'], 'give connect() a context or kubeconfig'],
  [['version', 'repo', 'devel', 'verify'], 'put it in source, as in source: { version: "1.2.3" }'],
  [['atomic'], 'use rollbackOnFailure'],
  [['timeout'], 'use timeoutMs'],
  [['noWait'], 'use wait: false'],
  [['noHooks'], 'use hooks: false'],
  [['patch'], 'use patches'],
  [['valueFiles', 'valuesFiles', 'valuesFile'], 'use values'],
];

/** Callers in plain JavaScript have no compiler to tell them, and an ignored `dryRun` would be a real deploy. */
export function checkCall(cluster: Cluster, options: object): void {
  if (typeof cluster?.discovery !== 'function') {
    throw new DavitError('usage', 'the first argument must be a cluster', { hint: 'get one with await connect()' });
  }
  checkOptions(options, MISNOMERS, ['only', 'skip', 'patches']);
}

export function checkRenderOptions(options: object): void {
  const misnomers = MISNOMERS.filter(([names]) => !names.includes('noHooks') && !names.includes('dryRun'));
  checkOptions(options, misnomers, ['patches', 'apiVersions', 'showOnly']);
}
