import { DavitError } from '../base/errors.ts';

export interface SopsCall {
  args: readonly string[];
  /** The user's file, for messages. */
  file: string;
  /** The kinds of key that davit cannot use itself. */
  keyTypes: readonly string[];
  /** Lets sops use the terminal, as its editor must. */
  isInteractive?: boolean;
}

/** sops's exit code when an edit changed nothing. */
const UNCHANGED = 200;

/** Runs the installed sops, and gives its output; undefined if it says that nothing changed. */
export function runSops({ args, file, keyTypes, isInteractive }: SopsCall): string | undefined {
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const stdio = isInteractive ? 'inherit' : 'pipe';
  const { error, status, stdout, stderr } = spawnSync('sops', args, { stdio, encoding: 'utf8', maxBuffer: Infinity });
  const keys = `${[...new Set(keyTypes)].join(', ')} keys`;
  if (error) {
    throw new DavitError('secret', `${keys} need the sops program, which is not installed`, {
      at: { file },
      hint: 'put sops on your PATH, or use an age key',
      cause: error,
    });
  }
  if (status === UNCHANGED) return undefined;
  if (status === 0) return stdout ?? '';
  throw new DavitError('secret', `sops failed to use the file's ${keys}`, {
    at: { file },
    details: stderr?.split('\n').filter((line) => line.trim()),
    hint: 'check that you have access to one of the keys',
  });
}
