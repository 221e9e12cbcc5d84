import { spawn } from 'node:child_process';
import { join } from 'node:path';

export const davitBin = join(import.meta.dirname, '../../bin/davit.js');

/** Starts a program. `done` gives its exit code and output. It never sees the user's kubeconfig. */
export function start(program, args, { env = {}, cwd = undefined, input = '' } = {}) {
  const { NODE_EXTRA_CA_CERTS: _slowsNodeDown, ...inherited } = process.env;
  const child = spawn(program, args, { cwd, env: { ...inherited, KUBECONFIG: '/nonexistent', NO_COLOR: '1', ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output }));
  });
  return { child, output, done };
}

export const run = (program, args, options?) => start(program, args, options).done;
export const startDavit = (args, options?) => start(process.execPath, [davitBin, ...args], options);
/** Runs the built command. */
export const davit = (args, options?) => startDavit(args, options).done;
