import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import { stringifyJson } from '../base/json.ts';
import { LARGEST_UNPACKED_RECORD_BYTES } from './limits.ts';

const CHUNK_BYTES = 256 * 1024;

function compress(text: string, level?: number): Promise<Buffer> {
  return promisify(gzip)(text, { chunkSize: CHUNK_BYTES, level });
}

/** JSON, then gzip, off the main thread. */
export function pack(value: unknown, level?: number): Promise<Buffer> {
  return compress(stringifyJson(value), level);
}

/**
 * Packs `{...fixed, ...rest}` for one `rest` after another, compressing `fixed` only once: gzip streams that are
 * joined read as one. Neither may be empty.
 */
export function packerWith(fixed: object): (rest: object) => Promise<Buffer> {
  const head = compress(`${stringifyJson(fixed).slice(0, -1)},`);
  return async (rest) => Buffer.concat(await Promise.all([head, compress(stringifyJson(rest).slice(1))]));
}

/** Helm also reads a record that is not compressed. */
export function unpack(bytes: Buffer): unknown {
  const isCompressed = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const options = {
    chunkSize: Math.min(CHUNK_BYTES, 1024 + bytes.length * 8),
    maxOutputLength: LARGEST_UNPACKED_RECORD_BYTES,
  };
  return JSON.parse((isCompressed ? gunzipSync(bytes, options) : bytes).toString());
}
