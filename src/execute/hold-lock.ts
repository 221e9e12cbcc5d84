import { messageOf } from '../base/errors.ts';
import type { ReleaseLock } from '../release/lock.ts';
import type { RunOptions } from './run.ts';
import type { Lease } from './run-steps.ts';
import { requestWithGrace } from './within-time.ts';

const LONGEST_DESCRIPTION = 500;

/** A failure is often an outage, and the lock expires by itself. */
const FAILURE_NOTE_MS = 10_000;

export function leaseOf(lock: ReleaseLock): Lease {
  return { guard: (signal, write) => lock.guard(signal, write), lost: lock.lost };
}

export function describeFailure(operation: string, error: unknown): string {
  const text = `${operation.charAt(0).toUpperCase()}${operation.slice(1)} failed: ${messageOf(error)}`;
  return text.slice(0, LONGEST_DESCRIPTION);
}

/** Frees the lock with a record of the failure, even after an interrupt. */
export async function recordFailure(
  lock: ReleaseLock,
  { emit, signal }: RunOptions,
  write: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  try {
    if (!lock.lost.aborted)
      await requestWithGrace({ timeoutMs: FAILURE_NOTE_MS, signal }, 'writing the release record', write);
  } catch (error) {
    const message = `the revision could not be marked failed, which the next deploy will do: ${messageOf(error)}`;
    emit({ type: 'warning', message });
  } finally {
    await lock.stop();
  }
}

/** Frees the lock after a success, if it is still held. */
export async function recordSuccess(
  lock: ReleaseLock,
  options: RunOptions,
  write: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  try {
    await requestWithGrace(options, 'writing the release record', async (signal) => {
      await lock.guard(signal, async () => {});
      await write(signal);
    });
  } finally {
    await lock.stop();
  }
}

/** Awaits changes to old revisions. The release is sound without them, so a failure is only a warning. */
export async function tidyHistory({ emit }: RunOptions, changes: readonly Promise<void>[]): Promise<void> {
  const failure = (await Promise.allSettled(changes)).find((result) => result.status === 'rejected');
  if (failure) emit({ type: 'warning', message: `the history could not be tidied: ${messageOf(failure.reason)}` });
}
