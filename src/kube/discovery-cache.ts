import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cacheDir } from '../base/cache-dir.ts';

/** A reply, good only once the server has confirmed its ETag. */
export interface CachedDocument {
  etag: string;
  body: unknown;
}

function digest(text: string): string {
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  return createHash('sha256').update(text).digest('hex');
}

function fileOf(url: string): string {
  return cacheDir('discovery', digest(url).slice(0, 32));
}

export function readCachedDocument(url: string): CachedDocument | undefined {
  try {
    const [checksum, json = ''] = readFileSync(fileOf(url), 'utf8').split('\n');
    return checksum === digest(json) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

export function writeCachedDocument(url: string, document: CachedDocument): void {
  const file = fileOf(url);
  const json = JSON.stringify(document);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, `${digest(json)}\n${json}`);
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // A home that cannot be written costs only speed.
  }
}
