/** As `promise`, but rejects with the signal's reason as soon as it aborts. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const forget = onAbort(signal, () => reject(signal.reason));
    promise.then(resolve, reject).finally(forget);
  });
}

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

function tellListeners(this: AbortSignal): void {
  for (const each of listeners.get(this) ?? []) each();
}

/** Returns a function that stops listening. Thousands of calls share a signal, and its own list of listeners is linear. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  if (!signal || signal.aborted) return () => {};
  const all = listeners.get(signal) ?? new Set();
  if (all.size === 0) signal.addEventListener('abort', tellListeners);
  listeners.set(signal, all.add(listener));
  return () => {
    all.delete(listener);
    // Node keeps a signal from `AbortSignal.any` alive for as long as it has a listener.
    if (all.size === 0) signal.removeEventListener('abort', tellListeners);
  };
}

export async function sleep(ms: number, ...signals: readonly (AbortSignal | undefined)[]): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  await signals.reduce(unlessAborted<void>, elapsed).finally(() => clearTimeout(timer));
}

/** The pause after that many failures in a row: from 25 ms up to 2 s, spread so that callers do not return together. */
export function backoff(failures: number): number {
  return Math.min(2000, 25 * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}
