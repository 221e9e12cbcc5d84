import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { redact } from '../../base/http/url.ts';
import { MAX_PARALLEL_DOWNLOADS } from '../limits.ts';
import type { AccessOptions } from '../types.ts';
import {
  changeRepositories,
  entryFrom,
  type NamedRepository,
  readRepositories,
  repositoryFrom,
  repositoryNamed,
  withAccess,
  withoutFinalSlash,
} from './config.ts';
import { cacheFilesOf, downloadIndex, prepareToSave } from './index-store.ts';

export interface AddRepositoryOptions extends AccessOptions {
  /** Replace a repository of that name that has other settings. */
  forceUpdate?: boolean;
}

export interface RepositoryUpdate {
  name: string;
  /** Why its index could not be updated. The earlier one then stays. */
  error?: DavitError;
}

/** The configured repositories, without their credentials. */
export function listRepositories(): { name: string; url: string }[] {
  return readRepositories().map(({ name, url }) => ({ name, url: redact(url) }));
}

/** Stores a repository once its index has been read. Gives false if it was there already with the same settings. */
export async function addRepository(name: string, url: string, options: AddRepositoryOptions = {}): Promise<boolean> {
  if (name === '') throw new DavitError('usage', 'the repository needs a name');
  if (url.startsWith('oci://')) {
    throw new DavitError('usage', 'an OCI registry has no index, and is not added as a repository', {
      hint: `use its charts directly, as ${withoutFinalSlash(redact(url))}/NAME`,
    });
  }
  const [caFile, certFile, keyFile] = [options.caFile, options.certFile, options.keyFile].map((f) => f && resolve(f));
  const repository = { name, url, access: { ...options, caFile, certFile, keyFile } };
  if (isAlreadyAdded(repository, readRepositories()) && !options.forceUpdate) return false;

  const save = prepareToSave(name, await downloadIndex(repository));
  await changeRepositories((entries) => {
    isAlreadyAdded(repository, entries.map(repositoryFrom));
    save();
    const place = entries.findIndex((entry) => repositoryFrom(entry).name === name);
    if (place < 0) return [...entries, entryFrom(repository)];
    return entries.with(place, { ...entries[place], ...entryFrom(repository) });
  });
  return true;
}

/** Throws if the name is taken by other settings that may not be replaced. */
function isAlreadyAdded(
  added: NamedRepository & { access: AddRepositoryOptions },
  repositories: readonly NamedRepository[],
): boolean {
  const existing = repositories.find(({ name }) => name === added.name);
  if (!existing) return false;
  const [before, after] = [existing, added].map((one) => entryFrom({ ...one, url: withoutFinalSlash(one.url) }));
  if (added.access.forceUpdate || isDeepStrictEqual(before, after)) return true;
  throw new DavitError('registry', `the repository ${added.name} already exists, with other settings`, {
    hint: 'choose another name, or replace it with --force-update',
  });
}

export function configuredRepositories(): NamedRepository[] {
  const repositories = readRepositories();
  if (repositories.length > 0) return repositories;
  throw new DavitError('registry', 'no repositories are configured', { hint: 'add one with: davit repo add NAME URL' });
}

/** Fetches the indexes of those repositories, or of all. One that fails does not stop the others. */
export async function updateRepositories(
  names: readonly string[] = [],
  options: Pick<AccessOptions, 'signal' | 'onProgress'> = {},
): Promise<RepositoryUpdate[]> {
  const repositories = names.length > 0 ? names.map(repositoryNamed) : configuredRepositories();
  return pLimit(MAX_PARALLEL_DOWNLOADS).map(repositories, async (repository) => {
    const { name } = repository;
    try {
      prepareToSave(name, await downloadIndex(withAccess(repository, options)))();
      return { name };
    } catch (error) {
      if (!isDavitError(error) || error.code === 'aborted') throw error;
      return { name, error };
    }
  });
}

/** Removes all of those repositories or, if one is unknown, none. */
export async function removeRepositories(names: readonly string[]): Promise<void> {
  const known = listRepositories().map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new DavitError('registry', `there is no repository named ${JSON.stringify(unknown)}`, {
      hint: 'see: davit repo list',
    });
  }
  const files = names.flatMap((name) => Object.values(cacheFilesOf(name)));
  await changeRepositories((entries) => entries.filter((entry) => !names.includes(repositoryFrom(entry).name)));
  for (const file of files) rmSync(file, { force: true });
}
