import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DavitError, messageOf } from '../../base/errors.ts';
import type { ChartFile } from '../types.ts';

/** Writes files into a folder that is new or empty. If one of them cannot be written, none is. */
export function writeNewFolder(folder: string, files: readonly ChartFile[]): void {
  const isNew = !existsSync(folder);
  if (!isNew && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0)) {
    throw new DavitError('file', `${folder} already exists`, { hint: 'remove it, or choose another place' });
  }
  const draft = join(isNew ? dirname(folder) : folder, `.davit-${process.pid}`);
  try {
    for (const { name, data } of files) {
      mkdirSync(dirname(join(draft, name)), { recursive: true });
      writeFileSync(join(draft, name), data);
    }
    // An existing folder is kept, as it may be the working directory.
    if (isNew) renameSync(draft, folder);
    else for (const entry of readdirSync(draft)) renameSync(join(draft, entry), join(folder, entry));
  } catch (cause) {
    throw new DavitError('file', `cannot write ${folder}: ${messageOf(cause)}`, { hint: 'check its folder', cause });
  } finally {
    if (existsSync(draft)) rmSync(draft, { recursive: true });
  }
}
