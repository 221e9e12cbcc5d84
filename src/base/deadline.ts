import { setMaxListeners } from 'node:events';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A signal that aborts with the first of the given ones, and that any number of calls may share. */
export function eitherSignal(...signals: readonly (AbortSignal | undefined)[]): AbortSignal {
  const signal = AbortSignal.any(signals.filter((candidate) => candidate !== undefined));
  setMaxListeners(0, signal);
  return signal;
}

/** Runs `work` with a signal that also aborts, with the error from `expired`, after `ms`. */
export async function withDeadline<T>(
  limit: { ms: number; signal?: AbortSignal; expired: () => Error },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(limit.expired()), Math.min(limit.ms, LONGEST_TIMER_MS));
  try {
    return await work(eitherSignal(limit.signal, controller.signal));
  } finally {
    clearTimeout(timer);
  }
}

/** Waits, and rejects with the signal's own reason if it aborts first. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', stop);
      resolve();
    }, ms);
    function stop(): void {
      clearTimeout(timer);
      reject(signal?.reason);
    }
    signal?.addEventListener('abort', stop, { once: true });
  });
}
