// A process of its own, so that the nodes answer while the caller is busy, and so that the programs are stopped
// even when the caller is killed.
import { rmSync } from 'node:fs';
import { isDavitError, messageOf } from '../base/errors.ts';
import { startControlPlane } from './control-plane.ts';
import { SandboxFolder } from './folder.ts';
import type { SupervisorOrder, SupervisorReply } from './types.ts';

function reply(message: SupervisorReply): Promise<void> {
  return new Promise((resolve) => process.send?.(message, () => resolve()));
}

function refusal(error: unknown): SupervisorReply {
  const { hint, details } = isDavitError(error) ? error : { hint: undefined, details: [] };
  return { ready: false, message: messageOf(error), hint, details };
}

async function supervise(order: SupervisorOrder): Promise<void> {
  const folder = new SandboxFolder(order.dir);
  const end = new AbortController();
  const stop = (): void => end.abort();
  const fail = (error: unknown): void => end.abort(error);
  const ended = new Promise<void>((resolve) => end.signal.addEventListener('abort', () => resolve()));
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, stop);
  process.on('uncaughtException', fail);
  if (!process.connected) stop();

  await folder.claim({ pid: process.pid, args: process.argv.slice(2) });
  startControlPlane(order, folder, end).then(() => {
    if (order.detach) process.off('disconnect', stop);
    return end.signal.aborted ? undefined : reply({ ready: true });
  }, fail);

  await ended;
  await folder.clear();
  if (order.temporary) rmSync(order.dir, { recursive: true, force: true });
  throw end.signal.reason;
}

supervise(JSON.parse(process.argv[2] ?? ''))
  .catch((error: unknown) => reply(refusal(error)))
  .finally(() => process.exit());
