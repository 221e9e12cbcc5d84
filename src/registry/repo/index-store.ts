import { existsSync } from 'node:fs';
import { cacheDir } from '../../base/cache-dir.ts';
import { DavitError } from '../../base/errors.ts';
import { sha256 } from '../../base/hash.ts';
import { repositoryCachePath } from '../../base/helm-home.ts';
import { isOk } from '../../base/http/request.ts';
import { redact } from '../../base/http/url.ts';
import { readUserFile } from '../../base/text.ts';
import { writeFileAtomically } from '../../base/write-file.ts';
import { readCached, writeCached } from '../cache.ts';
import { MAX_INDEX_BYTES } from '../limits.ts';
import { accessKey, share } from '../share.ts';
import { catalogOf } from './catalog.ts';
import type { NamedRepository, Repository } from './config.ts';
import { downloadError, get, urlIn } from './http.ts';
import type { IndexFile } from './index-file.ts';

const downloads = new Map<string, Promise<IndexFile>>();

/** Helm's files for a repository: its index, and its charts' names for shell completion. */
export function cacheFilesOf(name: string): { index: string; names: string } {
  if (/[/\\]/.test(name)) throw new DavitError('usage', `a repository's name cannot hold a slash: ${name}`);
  return { index: repositoryCachePath(`${name}-index.yaml`), names: repositoryCachePath(`${name}-charts.txt`) };
}

/** The index as `repo update` last saved it. One that was never saved is fetched now. */
export async function savedIndex(repository: NamedRepository): Promise<IndexFile> {
  const path = cacheFilesOf(repository.name).index;
  if (existsSync(path)) return { bytes: readUserFile(path), source: path };
  const index = await downloadIndex(repository);
  prepareToSave(repository.name, index)();
  return index;
}

/** Reads the whole index first, so that a broken one never replaces a good one. The result writes Helm's files. */
export function prepareToSave(name: string, index: IndexFile): () => void {
  const files = cacheFilesOf(name);
  const names = catalogOf(name, index).map(([chart]) => `${chart}\n`);
  return () => {
    writeFileAtomically(files.index, index.bytes);
    writeFileAtomically(files.names, names.join(''));
  };
}

/** The index that the server has now. With `hasCopy`, a failing server is given up quickly. */
export function downloadIndex(repository: Repository, hasCopy = false): Promise<IndexFile> {
  return share(downloads, [repository.url, accessKey(repository.access), hasCopy], async () => {
    const url = urlIn(repository, 'index.yaml');
    const source = redact(url);
    const copy = readCopy(url);
    const response = await get(repository, {
      url,
      headers: copy?.etag ? { 'if-none-match': copy.etag } : {},
      maxBytes: MAX_INDEX_BYTES,
      compressible: true,
      progressAs: source,
      hasCopy,
    });
    if (response.status === 304 && copy) return { bytes: copy.bytes, source };
    if (!isOk(response))
      throw downloadError(repository, url, response, 'check that the URL is that of a chart repository');
    const { etag } = response.headers;
    if (etag)
      writeCached(copyPath(url), Buffer.concat([Buffer.from(`${sha256(response.body)}${etag}\n`), response.body]));
    return { bytes: response.body, source };
  });
}

function copyPath(url: URL): string {
  return cacheDir('charts', 'indexes', sha256(url.href));
}

/** A copy saves the download of an unchanged index. Its first line holds the SHA-256 of the rest, and then the ETag. */
function readCopy(url: URL): { etag: string; bytes: Buffer } | undefined {
  const file = readCached(copyPath(url)) ?? Buffer.alloc(0);
  const lineEnd = file.indexOf('\n');
  const bytes = file.subarray(lineEnd + 1);
  const digest = sha256(bytes);
  const stamp = file.toString('utf8', 0, lineEnd);
  return stamp.startsWith(digest) ? { etag: stamp.slice(digest.length), bytes } : undefined;
}
