import { DavitError } from '../../base/errors.ts';

/** For all the Eta templates of one render together. */
export const MAX_ETA_MS = 5000;
export const MAX_ETA_MEMORY_MIB = 128;
export const MAX_ETA_STACK_BYTES: number = 256 * 1024;

export function tooSlow(): DavitError {
  return new DavitError('limit', `Eta templates run for longer than ${MAX_ETA_MS / 1000} s`, {
    hint: 'look for a loop that does not end',
  });
}

export function tooLarge(): DavitError {
  return new DavitError('limit', `an Eta template needs more than ${MAX_ETA_MEMORY_MIB} MiB of memory`, {
    hint: 'look for a list or a string that keeps growing',
  });
}

export function tooDeep(): DavitError {
  return new DavitError('limit', 'an Eta template recurses too deeply', {
    hint: 'look for a function or a partial that calls itself, or a value that contains itself',
  });
}
