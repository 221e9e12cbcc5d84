import { execFile } from 'node:child_process';
import { DavitError } from '../../base/errors.ts';
import { KUBERNETES_VERSION } from './versions.ts';

/** micromamba, mamba and conda all take these arguments. */
export function installWithConda(conda: string, prefix: string, signal: AbortSignal | undefined): Promise<void> {
  const args = ['create', '--quiet', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  return new Promise((resolve, reject) => {
    execFile(conda, [...args, `kubernetes-server=${KUBERNETES_VERSION}`, 'etcd'], { signal }, (error, out, err) => {
      if (!error) return resolve();
      reject(new DavitError('sandbox', `${conda} failed`, { details: `${out}${err}`.trim().split('\n').slice(-10) }));
    });
  });
}
