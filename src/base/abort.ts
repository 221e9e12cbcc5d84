import { DavitError, isDavitError } from './errors.ts';

/** Runs one of the library's verbs, so that an abort is a DavitError like every other failure. */
export async function abortable<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    if (!signal?.aborted || isDavitError(error)) throw error;
    throw new DavitError('aborted', 'the operation was aborted', { cause: signal.reason });
  }
}
