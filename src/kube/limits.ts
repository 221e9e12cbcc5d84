export const DEFAULT_CONCURRENCY = 64;
export const DEFAULT_BURST = 100;
/** Longer than the 10 s that an admission webhook gets by default. */
export const DEFAULT_STALL_MS = 12_000;
/** How long a call without a signal rides out faults. */
export const PATIENCE_MS = 60_000;
export const PAGE_SIZE = 500;
/** One reply, after decompression. A full page of the largest objects is split before it gets here. */
export const MAX_REPLY_BYTES: number = 256 * 1024 * 1024;
/** One watch event, or one line of a log, which is cut there. */
export const MAX_LINE_LENGTH: number = 16 * 1024 * 1024;
export const MAX_PLUGIN_OUTPUT_BYTES: number = 1024 * 1024;
