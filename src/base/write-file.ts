import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DavitError, messageOf } from './errors.ts';

/** Writes the whole file or nothing, making its folder if need be. A link at that path is replaced, not followed. */
export function writeFileAtomically(path: string, data: string | Uint8Array, mode = 0o644): void {
  const temporary = join(dirname(path), `.davit-${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(temporary, data, { mode, flag: 'wx' });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch (cause) {
    throw new DavitError('file', `cannot write ${path}: ${messageOf(cause)}`, { hint: 'check its folder', cause });
  }
}
