import { existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pause } from '../base/deadline.ts';
import { DavitError, messageOf } from '../base/errors.ts';
import { writeFileAtomically } from '../base/write-file.ts';

/** A lock is held for one read and one write, so an older one was left by a process that died. */
const STALE_LOCK_MS = 10_000;

/**
 * Replaces a file that holds credentials with the text that `change` gives, unless that is undefined. No other davit
 * changes the file while `change` reads it.
 */
export async function changeConfigFile(path: string, change: () => string | undefined): Promise<void> {
  // People keep these files as links into a folder of dotfiles.
  const target = existsSync(path) ? realpathSync(path) : path;
  const lock = `${target}.davit-lock`;
  while (!tryLock(lock)) await pause(5 + Math.random() * 20);
  try {
    const text = change();
    if (text !== undefined) writeFileAtomically(target, text, 0o600);
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

function tryLock(lock: string): boolean {
  try {
    mkdirSync(dirname(lock), { recursive: true, mode: 0o700 });
    mkdirSync(lock);
    return true;
  } catch (cause) {
    const { code, path } = cause as NodeJS.ErrnoException;
    if (code !== 'EEXIST' || path !== lock) {
      throw new DavitError('file', `cannot write in ${dirname(lock)}: ${messageOf(cause)}`, { cause });
    }
    const held = statSync(lock, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
    return false;
  }
}
