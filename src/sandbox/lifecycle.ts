import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { cacheDir } from '../base/cache-dir.ts';
import { DavitError } from '../base/errors.ts';
import { SandboxFolder } from './folder.ts';
import { findPrograms } from './programs/find.ts';
import type { Sandbox, SandboxOptions, SupervisorOrder, SupervisorReply } from './types.ts';

function lastingDir(dir: string | undefined): string {
  return resolve(dir ?? cacheDir('sandbox', 'default'));
}

export async function start(options: SandboxOptions): Promise<Sandbox> {
  const { webhooks = false, audit = false, detach = false, signal } = options;
  const programs = await findPrograms(options);
  signal?.throwIfAborted();
  const temporary = options.dir === undefined && !detach;
  const dir = temporary ? resolve(mkdtempSync(join(tmpdir(), 'davit-sandbox-'))) : lastingDir(options.dir);
  const order: SupervisorOrder = { dir, temporary, programs, webhooks, audit, detach };

  // In a session of its own, so that Ctrl-C reaches the caller first and the sandbox outlasts its cleaning up.
  const supervisor = spawn(process.execPath, [require.resolve('#supervisor'), JSON.stringify(order)], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const exited = once(supervisor, 'close');
  const folder = new SandboxFolder(dir);
  const giveUp = (): void => void supervisor.kill();
  signal?.addEventListener('abort', giveUp);
  const [reply]: (SupervisorReply | undefined)[] = await Promise.race([
    once(supervisor, 'message'),
    exited.then(() => []),
  ]);
  signal?.removeEventListener('abort', giveUp);

  async function stop(): Promise<void> {
    supervisor.ref();
    supervisor.channel?.ref();
    supervisor.kill();
    await exited;
    // A supervisor that was killed outright left its programs behind.
    if (supervisor.signalCode && folder.supervisor?.pid === supervisor.pid) await folder.clear();
  }

  if (!reply?.ready || signal?.aborted) {
    await stop();
    signal?.throwIfAborted();
    throw reply?.ready === false
      ? new DavitError('sandbox', `cannot start the sandbox: ${reply.message}`, reply)
      : new DavitError('sandbox', "the sandbox's supervisor ended while starting");
  }
  // The sandbox does not keep its caller alive.
  supervisor.unref();
  supervisor.channel?.unref();
  return { dir, kubeconfig: folder.kubeconfig, auditLog: audit ? folder.auditLog : undefined, stop };
}

export async function stopIn(dir: string | undefined): Promise<boolean> {
  const folder = new SandboxFolder(lastingDir(dir));
  const found = folder.isClaimed;
  await folder.clear();
  return found;
}
