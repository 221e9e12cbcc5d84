import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { DavitError, type EditSecretOptions } from '../index.ts';
import { reportError } from './report-error.ts';

/** The user's editor. Closing the terminal stops it as an interrupt does, so that the caller can still clean up. */
export function terminalEditor(interrupt: AbortSignal): Pick<EditSecretOptions, 'edit' | 'retry'> {
  const hangUp = new AbortController();
  for (const name of ['SIGHUP', 'SIGQUIT']) process.on(name, () => hangUp.abort());
  const signal = AbortSignal.any([interrupt, hangUp.signal]);
  return { edit: (path) => runEditor(path, signal), retry: (mistake) => askToRetry(mistake, signal) };
}

function runEditor(path: string, signal: AbortSignal): Promise<void> {
  const { SOPS_EDITOR, VISUAL, EDITOR } = process.env;
  const isWindows = process.platform === 'win32';
  const editor = SOPS_EDITOR || VISUAL || EDITOR || (isWindows ? 'notepad' : 'vi');
  // The editor is a command line, such as `code --wait`. The path goes by the environment, so that it stays text.
  const command = isWindows ? `${editor} "%DAVIT_EDITED_FILE%"` : `exec ${editor} "$DAVIT_EDITED_FILE"`;
  const env = { ...process.env, DAVIT_EDITED_FILE: path };
  return new Promise((resolve, reject) => {
    const fail = (): void =>
      reject(
        signal.aborted
          ? new DavitError('aborted', 'the edit was interrupted')
          : new DavitError('secret', `the editor failed: ${editor}`, { hint: 'set EDITOR to an editor that waits' }),
      );
    spawn(command, { shell: true, stdio: 'inherit', env, signal })
      .on('error', fail)
      .on('close', (code) => (code === 0 ? resolve() : fail()));
  });
}

function askToRetry(mistake: DavitError, signal: AbortSignal): Promise<boolean> {
  if (!process.stdin.isTTY) return Promise.resolve(false);
  reportError(mistake);
  const prompt = createInterface({ input: process.stdin, output: process.stderr, signal });
  return new Promise((resolve) => {
    prompt.on('close', () => resolve(false));
    prompt.question('Press Enter to correct it, or Ctrl-C to keep an encrypted draft. ', () => {
      resolve(true);
      prompt.close();
    });
  });
}
