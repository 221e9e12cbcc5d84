const MIB = 1024 * 1024;

export const MAX_INDEX_BYTES: number = 400 * MIB;
export const MAX_ARCHIVE_BYTES: number = 100 * MIB;
export const MAX_TAG_PAGES = 1000;
export const MAX_NESTED_MANIFESTS = 16;
export const MAX_PARALLEL_DOWNLOADS = 8;
export const CREDENTIAL_HELPER_MS = 120_000;
/** What the anchors of an index may carry from chart to chart while it is read in sections. */
export const MAX_SHARED_CHARACTERS: number = 16 * MIB;
