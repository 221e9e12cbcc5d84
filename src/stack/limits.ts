export const MAX_FILE_BYTES: number = 5 * 1024 * 1024;
export const MAX_RELEASES = 1000;
/** Each release that runs holds a lock and a few watches open. */
export const DEFAULT_PARALLEL = 32;
