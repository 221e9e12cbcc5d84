/** A manifest, a token, a page of tags, a provenance file or an error page. */
export const MAX_DOCUMENT_BYTES: number = 4 * 2 ** 20;
export const MAX_REDIRECTS = 10;
export const MAX_RETRIES = 2;
export const MAX_RETRY_DELAY_MS = 10_000;
/** How long a server may stay silent. */
export const SILENCE_MS = 120_000;
/** The same, when a cached copy can stand in for the answer. */
export const SILENCE_WITH_COPY_MS = 2000;
