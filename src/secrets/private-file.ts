import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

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
