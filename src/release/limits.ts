/** A Secret or ConfigMap holds 1 MiB, and a record is stored in base64. Some room is left for its last update. */
export const LARGEST_PACKED_RECORD_BYTES: number = 760 * 1024;

export const LARGEST_UNPACKED_RECORD_BYTES: number = 256 * 1024 * 1024;

export const MOST_RECORD_PARTS = 64;

/** So many records are held at a time when many are read, as each can be megabytes. */
export const RECORDS_AT_ONCE = 32;

export const HEARTBEAT_MS = 4000;

/** A holder whose last renewal began this long ago stops writing. */
export const LEASE_MS = 15_000;

/** A heartbeat that has not moved for this long, by the waiter's clock, is dead. */
export const DEAD_AFTER_MS = 20_000;
