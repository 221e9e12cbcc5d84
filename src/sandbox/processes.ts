import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError } from '../base/errors.ts';
import { STOP_TIMEOUT_MS } from './limits.ts';

/** A process that a sandbox started. Ids are reused, so its arguments, which name the sandbox's folder, go with it. */
export interface OwnProcess {
  pid: number;
  args: readonly string[];
}

function commandLineOf(pid: number): string {
  try {
    return process.platform === 'linux'
      ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim()
      : execFileSync('ps', ['-ww', '-o', 'command=', '-p', String(pid)], { encoding: 'utf8' }).trim();
  } catch {
    return '';
  }
}

export function isRunning({ pid, args }: OwnProcess): boolean {
  return commandLineOf(pid).endsWith(` ${args.join(' ').trim()}`);
}

/** Kills those that still run, and waits until they are gone. Their data is thrown away, so none needs a clean exit. */
export async function killAll(processes: readonly OwnProcess[]): Promise<void> {
  for (const { pid } of processes.filter(isRunning)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It ended meanwhile, or it is another user's and is reported below.
    }
  }
  const deadline = Date.now() + STOP_TIMEOUT_MS;
  for (let left = processes.find(isRunning); left; left = processes.find(isRunning)) {
    if (Date.now() > deadline) {
      throw new DavitError('sandbox', `cannot end the sandbox's process ${left.pid}`, {
        hint: 'run this as the user who started the sandbox',
      });
    }
    await sleep(10);
  }
}
