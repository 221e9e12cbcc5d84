import { cacheDir } from '../../base/cache-dir.ts';
import { sha256 } from '../../base/hash.ts';
import { readCached, writeCached } from '../cache.ts';
import { newestFirst } from '../versions.ts';
import { type IndexFile, readEntries } from './index-file.ts';

export interface CatalogEntry {
  version: string;
  appVersion: string;
  description: string;
  keywords: string;
}

/** What a search needs of an index: each chart's name and versions, newest first. */
export type Catalog = [name: string, versions: CatalogEntry[]][];

/** Reads a whole index, once for each content: the result is kept under the digests of the index and of itself. */
export function catalogOf(repositoryName: string, index: IndexFile): Catalog {
  const path = cacheDir('charts', 'catalogs', sha256(repositoryName));
  const indexDigest = sha256(index.bytes);
  const [stamp, cached = ''] = readCached(path)?.toString().split('\n') ?? [];
  if (stamp === indexDigest + sha256(cached)) return JSON.parse(cached);

  const catalog: Catalog = [...readEntries(index)].map(([name, entries]) => [
    name,
    newestFirst(entries).map(({ url: _url, digest: _digest, ...entry }) => entry),
  ]);
  const json = JSON.stringify(catalog);
  writeCached(path, `${indexDigest}${sha256(json)}\n${json}`);
  return catalog;
}
