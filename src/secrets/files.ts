import { chmodSync, existsSync, mkdtempSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { DavitError, messageOf } from '../base/errors.ts';

/** Runs `use` on a file that only this user can read, and then removes it with whatever an editor left beside it. */
export async function withPrivateFile<Result>(
  name: string,
  text: string,
  use: (path: string) => Result | Promise<Result>,
): Promise<Result> {
  // Linux keeps the runtime folder in memory.
  const { XDG_RUNTIME_DIR } = process.env;
  const folder = mkdtempSync(
    join(XDG_RUNTIME_DIR && existsSync(XDG_RUNTIME_DIR) ? XDG_RUNTIME_DIR : tmpdir(), 'davit-'),
  );
  try {
    const path = join(folder, name);
    writeFileSync(path, text, { mode: 0o600 });
    return await use(path);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Writes the whole file or nothing. It keeps its mode, and a link to it stays a link. */
export function replaceFile(file: string, text: string): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const temporary = join(dirname(target), `.${basename(target)}.${process.pid}`);
  try {
    writeFileSync(temporary, text, { mode: 0o600, flush: true });
    if (existsSync(target)) chmodSync(temporary, statSync(target).mode);
    renameSync(temporary, target);
  } catch (cause) {
    rmSync(temporary, { force: true });
    throw new DavitError('file', `cannot write ${file}: ${messageOf(cause)}`, { hint: 'check its folder', cause });
  }
}
