import { homedir } from 'node:os';
import { join } from 'node:path';

/** A folder in davit's cache. Everything there may vanish at any time. */
export function cacheDir(...parts: readonly string[]): string {
  const { DAVIT_CACHE_HOME, XDG_CACHE_HOME } = process.env;
  return join(DAVIT_CACHE_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'davit'), ...parts);
}
