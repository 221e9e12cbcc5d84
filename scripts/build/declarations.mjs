import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

/** Writes the declarations of the public API, and of nothing that it does not mention. */
export async function writeDeclarations(folder) {
  const flags = ['--noEmit', 'false', '--noCheck', '--emitDeclarationOnly', '--rootDir', 'src', '--outDir', folder];
  await promisify(execFile)(process.execPath, ['node_modules/typescript/bin/tsc', ...flags]).catch((error) => {
    throw new Error(`tsc failed:\n${error.stdout}`);
  });

  const reached = new Set([join(folder, 'index.d.ts')]);
  for (const file of reached) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()['"](\.[^'"]*)\.ts['"]/g)) {
      reached.add(join(dirname(file), `${path}.d.ts`));
    }
  }
  for (const file of readdirSync(folder, { recursive: true }).map((name) => join(folder, name))) {
    if (file.endsWith('.d.ts') && !reached.has(file)) rmSync(file);
  }
}
