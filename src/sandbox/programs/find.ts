import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { cacheDir } from '../../base/cache-dir.ts';
import { DavitError, isDavitError, messageOf } from '../../base/errors.ts';
import type { ProgramName, Programs, SandboxOptions } from '../types.ts';
import { installWithConda } from './conda.ts';
import { downloadReleases } from './download.ts';
import { KUBERNETES_PROGRAMS, KUBERNETES_VERSION } from './versions.ts';

type FindOptions = Pick<SandboxOptions, 'signal' | 'onProgress'>;

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function which(name: string, folders: readonly string[]): string | undefined {
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

/** Each program from KUBEBUILDER_ASSETS, else PATH, else the cache, which is filled on first need. */
export async function findPrograms(options: FindOptions = {}): Promise<Programs> {
  if (process.platform === 'win32') {
    throw new DavitError('sandbox', 'the sandbox does not run on Windows', { hint: 'run it in WSL' });
  }
  const { KUBEBUILDER_ASSETS = '', PATH = '' } = process.env;
  const path = PATH.split(delimiter).filter(Boolean);
  const installed = cacheDir('sandbox', `kubernetes-${KUBERNETES_VERSION}`);
  const folders = [KUBEBUILDER_ASSETS, ...path, join(installed, 'bin')].filter(Boolean);

  const names: readonly ProgramName[] = ['etcd', ...KUBERNETES_PROGRAMS];
  const isComplete = (): boolean => names.every((name) => which(name, folders));
  if (!isComplete()) {
    const conda = ['micromamba', 'mamba', 'conda'].map((name) => which(name, path)).find(Boolean);
    const source = conda ? 'conda-forge' : "their makers' releases";
    options.onProgress?.(`Installing etcd and Kubernetes ${KUBERNETES_VERSION} from ${source} into ${installed}, once`);
    try {
      await fill(installed, isComplete, (prefix) =>
        conda ? installWithConda(conda, prefix, options.signal) : downloadReleases(prefix, options.signal),
      );
    } catch (cause) {
      options.signal?.throwIfAborted();
      throw new DavitError('sandbox', `cannot install the sandbox's programs: ${messageOf(cause)}`, {
        details: isDavitError(cause) ? cause.details : [],
        hint: `try again, or put ${names.join(', ')} on PATH or in the folder that KUBEBUILDER_ASSETS names`,
        cause,
      });
    }
  }
  return Object.fromEntries(names.map((name) => [name, which(name, folders) ?? name])) as Programs;
}

/** Installs beside the folder and renames, so that an install that is cut short is never taken for a whole one. */
async function fill(
  folder: string,
  isComplete: () => boolean,
  install: (prefix: string) => Promise<void>,
): Promise<void> {
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    await install(join(draft, 'prefix'));
    // Another process may have finished first.
    if (isComplete()) return;
    if (existsSync(folder)) renameSync(folder, join(draft, 'damaged'));
    renameSync(join(draft, 'prefix'), folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
