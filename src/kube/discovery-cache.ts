import { readFileSync } from 'node:fs';
import { cacheDir } from '../base/cache-dir.ts';
import { sha256 } from '../base/hash.ts';
import { writeFileAtomically } from '../base/write-file.ts';

/** A reply, good only once the server has confirmed its ETag. */
export interface CachedDocument {
  etag: string;
  body: unknown;
}

function fileOf(url: string): string {
  return cacheDir('discovery', sha256(url).slice(0, 32));
}

export function readCachedDocument(url: string): CachedDocument | undefined {
  try {
    const [checksum, json = ''] = readFileSync(fileOf(url), 'utf8').split('\n');
    return checksum === sha256(json) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

export function writeCachedDocument(url: string, document: CachedDocument): void {
  const json = JSON.stringify(document);
  try {
    writeFileAtomically(fileOf(url), `${sha256(json)}\n${json}`, 0o600);
  } catch {
    // A home that cannot be written costs only speed.
  }
}
