export const DEFAULT_CONCURRENCY = 64;
export const DEFAULT_BURST = 100;
/** Longer than the 10 s that an admission webhook gets by default. */
export const DEFAULT_STALL_MS = 12_000;
/** How long a call without a signal rides out faults. */
export const PATIENCE_MS = 60_000;
export const PAGE_SIZE = 500;
export const METADATA_PAGE_SIZE = 5000;
/** One reply, after decompression. A list's page that is larger is asked for again in smaller ones. */
export const MAX_REPLY_BYTES: number = 256 * 1024 * 1024;
/** One watch event, or one line of a log, which is cut there. */
export const MAX_LINE_LENGTH: number = 16 * 1024 * 1024;
export const MAX_PLUGIN_OUTPUT_BYTES: number = 1024 * 1024;
