/** Levels of lists and maps, in reading and in writing. */
export const MAX_DEPTH = 500;
/** Values that aliases may add to one text. */
export const MAX_ALIASED_VALUES = 1_000_000;
/** Characters that aliases may add to one text. */
export const MAX_ALIASED_CHARACTERS = 100_000_000;
/** Characters in one written document. */
export const MAX_WRITTEN_CHARACTERS = 50_000_000;
