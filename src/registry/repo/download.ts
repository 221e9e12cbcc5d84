import { memoize, once } from '../../base/collections.ts';
import { DavitError } from '../../base/errors.ts';
import { isOk } from '../../base/http/request.ts';
import { fileNameIn, parseHttpUrl, redact } from '../../base/http/url.ts';
import { fetchByDigest, fetchByName, rememberAs } from '../cache.ts';
import { MAX_ARCHIVE_BYTES } from '../limits.ts';
import { downloadFromRegistry } from '../oci/download.ts';
import type { AccessOptions, Download } from '../types.ts';
import { chooseVersion, constraintFor, isExactVersion, newestFirst, type VersionWish } from '../versions.ts';
import { type NamedRepository, type Repository, readRepositories, withAccess, withoutFinalSlash } from './config.ts';
import { downloadError, get, urlIn } from './http.ts';
import { type IndexEntry, type IndexFile, readEntries } from './index-file.ts';
import { downloadIndex, savedIndex } from './index-store.ts';

/** Downloads charts of one repository, and gets its index once for all of them. */
export type Downloader = (name: string, wish: VersionWish) => Promise<Download>;

/** By the index that `repo update` last saved. */
export function bySavedIndex(repository: NamedRepository): Downloader {
  const index = once(() => savedIndex(repository));
  return async (name, wish) => {
    const entry = entryIn(repository, await index(), name, wish);
    // The same version by URL, as Chart.lock names it, then needs no server either.
    rememberAs(entryName(repository, name, entry.version), Buffer.from(JSON.stringify(entry)));
    return downloadEntry(repository, entry);
  };
}

/** By the index that the server has now, or for an exact version by its last entry if the server is down. */
export function byCurrentIndex(repository: Repository): Downloader {
  const index = memoize((hasCopy: boolean) => downloadIndex(repository, hasCopy));
  return async (name, wish) => {
    const fetch = async (hasCopy: boolean): Promise<Buffer> =>
      Buffer.from(JSON.stringify(entryIn(repository, await index(hasCopy), name, wish)));
    const data = await (isExactVersion(wish.version)
      ? fetchByName(entryName(repository, name, wish.version), repository.access, fetch)
      : fetch(false));
    const entry: IndexEntry = JSON.parse(data.toString());
    rememberAs(entryName(repository, name, entry.version), data);
    return downloadEntry(repository, entry);
  };
}

function entryName(repository: Repository, name: string, version: string): string {
  return `${urlIn(repository, 'index.yaml')} ${name} ${version}`;
}

function refreshAdvice({ name }: Repository): string {
  return name ? `, or run: davit repo update ${name}` : '';
}

/** The version of a chart that fits best. */
function entryIn(repository: Repository, index: IndexFile, name: string, wish: VersionWish): IndexEntry {
  const where = repository.name ?? redact(repository.url);
  const entries = readEntries(index, name).get(name);
  if (!entries) {
    throw new DavitError('registry', `the repository ${where} has no chart named ${JSON.stringify(name)}`, {
      hint: `check the name${refreshAdvice(repository)}`,
    });
  }
  const entry = chooseVersion(`${name} in ${where}`, entries, wish, refreshAdvice(repository));
  if (entry.url) return entry;
  // A withdrawn version may stay listed without a URL.
  const offered = newestFirst(entries, constraintFor(wish)).find(({ url }) => url);
  if (offered) return offered;
  throw new DavitError('registry', `the index of ${where} has no URL for ${name} ${entry.version}`);
}

async function downloadEntry(repository: Repository, entry: IndexEntry): Promise<Download> {
  return { ...(await downloadListed(repository, entry)), version: entry.version };
}

async function downloadListed(repository: Repository, entry: IndexEntry): Promise<Download> {
  // Some repositories, such as Bitnami's, only point into an OCI registry.
  if (entry.url.startsWith('oci://')) {
    return downloadFromRegistry(entry.url, { ...accessBeyond(repository, entry.url), version: entry.version });
  }

  const url = urlIn(repository, entry.url);
  const digest = /^(?:sha256:)?([0-9a-f]+)$/.exec(entry.digest.toLowerCase())?.[1];
  if (!digest) return downloadUnchecked(repository, url, true);
  const hint = `it was changed after the index was written; tell those who publish it${refreshAdvice(repository)}`;
  const expected = { digest: `sha256:${digest}`, source: redact(url), hint };
  const archive = await fetchByDigest(expected, () => fetchArchive(repository, url, false));
  return downloadOf(repository, url, archive);
}

function accessBeyond({ url, access }: Repository, reference: string): AccessOptions {
  const isTrusted = access.passCredentials || reference.startsWith(`oci://${new URL(url).host}/`);
  return isTrusted ? access : { ...access, username: undefined, password: undefined };
}

/** An archive by its URL. Below a configured repository's URL, that repository's settings apply. */
export function downloadFromUrl(reference: string, access: AccessOptions): Promise<Download> {
  const url = parseHttpUrl(reference);
  const owner = readRepositories()
    .filter((repository) => url.href.startsWith(`${withoutFinalSlash(repository.url)}/`))
    .sort((a, b) => b.url.length - a.url.length)[0];
  const version = /-(v?\d+\.\d+\.\d+.*)\.tgz$/.exec(fileNameIn(url))?.[1];
  return downloadUnchecked(withAccess(owner ?? { url: url.href, access: {} }, access), url, isExactVersion(version));
}

async function downloadUnchecked(repository: Repository, url: URL, isPinned: boolean): Promise<Download> {
  const fetch = (hasCopy: boolean): Promise<Buffer> => fetchArchive(repository, url, hasCopy);
  return downloadOf(repository, url, await (isPinned ? fetchByName(url.href, repository.access, fetch) : fetch(false)));
}

async function fetchArchive(repository: Repository, url: URL, hasCopy: boolean): Promise<Buffer> {
  const response = await get(repository, {
    url,
    headers: { accept: 'application/gzip,application/octet-stream' },
    maxBytes: MAX_ARCHIVE_BYTES,
    progressAs: fileNameIn(url),
    hasCopy,
  });
  const advice = repository.name ? `run: davit repo update ${repository.name}` : 'check the address';
  if (!isOk(response)) throw downloadError(repository, url, response, advice);
  // Checked here, so that a sign-in page never replaces a cached copy.
  if (response.body[0] === 0x1f && response.body[1] === 0x8b) return response.body;
  throw new DavitError('registry', `${redact(url)} is not a chart archive`, {
    hint: 'check the address and the credentials; the server may have sent a sign-in page or a Git LFS pointer',
  });
}

function downloadOf(repository: Repository, archiveUrl: URL, archive: Buffer): Download {
  const url = new URL(archiveUrl);
  url.pathname += '.prov';
  const provenance = (): Promise<Buffer | undefined> =>
    fetchByName(url.href, repository.access, async (hasCopy) => {
      const response = await get(repository, { url, hasCopy });
      if (isOk(response)) return response.body;
      if (response.status === 404) return undefined;
      throw downloadError(repository, url, response, 'check that the chart is signed');
    });
  return { archive, fileName: fileNameIn(archiveUrl), provenance };
}
