/** A start takes about five seconds on an idle machine. */
export const START_TIMEOUT_MS: number = 120_000;
export const STOP_TIMEOUT_MS: number = 10_000;
export const DOWNLOAD_TIMEOUT_MS: number = 30 * 60_000;
