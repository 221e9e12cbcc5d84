import { eitherSignal, withDeadline } from '../base/deadline.ts';
import { formatDuration } from '../base/duration.ts';
import { DavitError } from '../base/errors.ts';
import type { Permit } from '../release/lock.ts';
import type { Run } from './run.ts';

/** A short timeout is meant for rollouts, and should not fail a request that is merely queued. */
const SHORTEST_REQUEST_LIMIT_MS = 10_000;

/** The server's caches take a moment to learn of a new CRD, account or policy. */
export const SETTLING_MS = 10_000;

/** The quota controller counts nothing for up to 30 s when the cluster's kinds change, as when a CRD is deleted. */
export const QUOTA_SETTLING_MS = 40_000;

/** How long writes under way may go on after a failure or an interrupt. */
const GRACE_MS = 3000;

function timedOut(ms: number, doing: string, hint: string): DavitError {
  return new DavitError('timeout', `timed out after ${formatDuration(ms)} ${doing}`, { hint });
}

/** Bounds requests and their retries. `doing` completes "timed out after 5m". */
export function requestWithin<T>(
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal | undefined },
  doing: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const ms = Math.max(timeoutMs, SHORTEST_REQUEST_LIMIT_MS);
  return withDeadline(
    { ms, signal, expired: () => timedOut(ms, doing, 'check that the API server is healthy, or raise --timeout') },
    work,
  );
}

/** Runs `work` with a signal that aborts a little later than `stopping` does. */
export async function withGrace<T>(
  stopping: AbortSignal | undefined,
  work: (stopped: AbortSignal) => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const start = (): void => {
    timer = setTimeout(() => over.abort(stopping?.reason), GRACE_MS);
  };
  if (stopping?.aborted) start();
  stopping?.addEventListener('abort', start);
  try {
    return await work(eitherSignal(over.signal));
  } finally {
    stopping?.removeEventListener('abort', start);
    clearTimeout(timer);
  }
}

/** For taking and freeing the lock, where breaking off at once would leave a record that nobody renews. */
export const requestWithGrace: typeof requestWithin = ({ timeoutMs, signal }, doing, work) =>
  withGrace(signal, (stopped) => requestWithin({ timeoutMs, signal: stopped }, doing, work));

/** A write that counts only while the release's lock is held. */
export function writeWithin<T>(run: Run, doing: string, write: (permit: Permit) => Promise<T>): Promise<T> {
  return requestWithin({ timeoutMs: run.timeoutMs, signal: run.stopped }, doing, (signal) => run.guard(signal, write));
}

export function waitWithin<T>(
  run: Run,
  awaited: string,
  wait: (signal: AbortSignal) => Promise<T>,
  ms: number = run.timeoutMs,
): Promise<T> {
  const expired = (): Error => timedOut(ms, `waiting for ${awaited}`, 'mend the cause, or raise --timeout');
  return withDeadline({ ms, signal: run.stopping, expired }, wait);
}
