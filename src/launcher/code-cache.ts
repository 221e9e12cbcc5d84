import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { cacheDir } from '../base/cache-dir.ts';

/** A checksum, which V8 lacks, and then `cpuMs`. */
const HEADER_BYTES = 8;
const KEEP_MS = 14 * 24 * 3_600_000;

/** What V8 compiled of one bundle. */
export interface CompiledCode {
  data: Buffer;
  /** The processor time of the longest run that went into it. */
  cpuMs: number;
}

function nameOf(key: string): string {
  return `${key}-${process.version}-${process.arch}`;
}

/** The entry in the user's cache, or else the one that the build left for a first run. */
export function readCode(key: string): CompiledCode | undefined {
  const name = nameOf(key);
  return readEntry(() => cacheDir('code', name), process.geteuid?.()) ?? readEntry(() => join(__dirname, 'code', name));
}

/** Undefined if the entry is missing, damaged or not that owner's. `path` throws for a user with no home folder. */
function readEntry(path: () => string, owner?: number): CompiledCode | undefined {
  let file: number | undefined;
  try {
    file = openSync(path(), 'r');
    if (owner !== undefined && fstatSync(file).uid !== owner) return undefined;
    const bytes = readFileSync(file);
    if (bytes.readUInt32LE(0) !== crc32(bytes.subarray(4))) return undefined;
    return { cpuMs: bytes.readUInt32LE(4), data: bytes.subarray(HEADER_BYTES) };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Saves the entries, and drops those that no run has written for long. `compile` runs only if there is a cache. */
export function writeCode(entries: readonly { key: string; compile: () => CompiledCode }[]): void {
  try {
    const folder = cacheDir('code');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const { key, compile } of entries) {
      const { data, cpuMs } = compile();
      const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), data]);
      bytes.writeUInt32LE(Math.round(cpuMs), 4);
      bytes.writeUInt32LE(crc32(bytes.subarray(4)), 0);
      const path = join(folder, nameOf(key));
      const draft = `${path}.${process.pid}`;
      writeFileSync(draft, bytes, { mode: 0o600, flag: 'wx' });
      renameSync(draft, path);
    }
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      if (Date.now() - statSync(path).mtimeMs > KEEP_MS) rmSync(path);
    }
  } catch {
    // Without a cache the next start is a little slower, and that is all.
  }
}
