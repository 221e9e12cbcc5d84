import { readFileSync } from 'node:fs';
import { cacheDir } from '../base/cache-dir.ts';
import { writeFileAtomically } from '../base/write-file.ts';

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
  const json = JSON.stringify(document);
  try {
    writeFileAtomically(fileOf(url), `${digest(json)}\n${json}`, 0o600);
  } catch {
    // A home that cannot be written costs only speed.
  }
}
