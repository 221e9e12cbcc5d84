import { chmodSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DavitError, messageOf } from './errors.ts';

function swapIn(path: string, write: (temporary: string) => void): void {
  const temporary = join(dirname(path), `.davit-${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      write(temporary);
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch (cause) {
    throw new DavitError('file', `cannot write ${path}: ${messageOf(cause)}`, { hint: 'check its folder', cause });
  }
}

/** Writes the whole file or nothing, making its folder if need be. A link at that path is replaced, not followed. */
export function writeFileAtomically(path: string, data: string | Uint8Array, mode = 0o644): void {
  swapIn(path, (temporary) => writeFileSync(temporary, data, { mode, flag: 'wx' }));
}

/** As `writeFileAtomically`, for a file of the user's: it keeps its mode, and a link to it stays a link. */
export function replaceFile(path: string, text: string): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  swapIn(target, (temporary) => {
    writeFileSync(temporary, text, { mode: 0o600, flag: 'wx', flush: true });
    if (existsSync(target)) chmodSync(temporary, statSync(target).mode);
  });
}
