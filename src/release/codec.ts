import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import { type JsonObject, stringifyJson } from '../base/json.ts';
import { LARGEST_UNPACKED_RECORD_BYTES } from './limits.ts';

const CHUNK_BYTES = 256 * 1024;
const GZIP_HEADER_BYTES = 10;

function compress(text: string, level?: number): Promise<Buffer> {
  return promisify(gzip)(text, { chunkSize: CHUNK_BYTES, level });
}

/** JSON, then gzip, off the main thread. */
export function pack(value: unknown, level?: number): Promise<Buffer> {
  return compress(stringifyJson(value), level);
}

/**
 * Packs `{...fixed, ...rest}` for one `rest` after another, compressing `fixed` only once, and its members side by side:
 * gzip streams that are joined read as one. Neither may be empty.
 */
export function packerWith(fixed: object): (rest: object) => Promise<Buffer> {
  const head = Object.entries(fixed)
    .filter(([, value]) => value !== undefined)
    .map(([key, value], index) => compress(`${stringifyJson({ [key]: value }).slice(index === 0 ? 0 : 1, -1)},`));
  return (rest) => joinWith(head, rest);
}

async function joinWith(head: readonly (Buffer | Promise<Buffer>)[], rest: object): Promise<Buffer> {
  return Buffer.concat(await Promise.all([...head, compress(stringifyJson(rest).slice(1))]));
}

/** For bytes from `packerWith`: their `rest`, and a packer that keeps their `fixed`. Undefined for any others. */
export function reopen(bytes: Buffer): { rest: JsonObject; packRest: (rest: object) => Promise<Buffer> } | undefined {
  const start = bytes.lastIndexOf(bytes.subarray(0, GZIP_HEADER_BYTES));
  if (start <= 0) return undefined;
  try {
    const rest = JSON.parse(
      `{${gunzipSync(bytes.subarray(start), { maxOutputLength: LARGEST_UNPACKED_RECORD_BYTES })}`,
    );
    return { rest, packRest: (changed) => joinWith([bytes.subarray(0, start)], changed) };
  } catch {
    // What looked like the start of a stream was not.
    return undefined;
  }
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
