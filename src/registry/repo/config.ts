import { existsSync } from 'node:fs';
import { DavitError } from '../../base/errors.ts';
import { repositoryConfigPath } from '../../base/helm-home.ts';
import { digObjects, isJsonObject, type JsonObject } from '../../base/json.ts';
import { readUserText } from '../../base/text.ts';
import { readJson } from '../../yaml/read.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import { changeConfigFile } from '../config-file.ts';
import type { AccessOptions } from '../types.ts';

/** A chart repository. One that is only known by its URL has no name. */
export interface Repository {
  name?: string;
  url: string;
  access: AccessOptions;
}

export type NamedRepository = Repository & { name: string };

function readConfig(): JsonObject {
  const file = repositoryConfigPath();
  const config = (existsSync(file) && readJson(readUserText(file), file)) || {};
  if (isJsonObject(config) && Array.isArray(config.repositories ?? [])) return config;
  throw new DavitError('registry', 'this is not a list of chart repositories', {
    at: { file },
    hint: 'it must be a map with the list "repositories"; repair or remove it',
  });
}

export function repositoryFrom(entry: JsonObject): NamedRepository {
  const text = (key: string): string | undefined => String(entry[key] ?? '') || undefined;
  const access = {
    username: text('username'),
    password: text('password'),
    caFile: text('caFile'),
    certFile: text('certFile'),
    keyFile: text('keyFile'),
    insecureSkipTlsVerify: entry.insecure_skip_tls_verify === true,
    passCredentials: entry.pass_credentials_all === true,
  };
  return { name: text('name') ?? '', url: text('url') ?? '', access };
}

export function entryFrom({ name, url, access }: NamedRepository): JsonObject {
  return {
    name,
    url,
    username: access.username ?? '',
    password: access.password ?? '',
    caFile: access.caFile ?? '',
    certFile: access.certFile ?? '',
    keyFile: access.keyFile ?? '',
    insecure_skip_tls_verify: access.insecureSkipTlsVerify ?? false,
    pass_credentials_all: access.passCredentials ?? false,
  };
}

export function readRepositories(): NamedRepository[] {
  return digObjects(readConfig(), 'repositories').map(repositoryFrom);
}

/** Changes the entries as they are stored, so that fields unknown to davit stay. */
export function changeRepositories(change: (entries: JsonObject[]) => JsonObject[]): Promise<void> {
  return changeConfigFile(repositoryConfigPath(), () => {
    const config = readConfig();
    const repositories = change(digObjects(config, 'repositories'));
    return writeJsonAsYaml({ apiVersion: '', generated: '0001-01-01T00:00:00Z', ...config, repositories });
  });
}

/** The repository with the caller's options laid over its stored ones. */
export function withAccess<T extends Repository>(repository: T, given: AccessOptions): T {
  const chosen = Object.entries(given).filter(([, value]) => value);
  return { ...repository, access: { ...repository.access, ...Object.fromEntries(chosen) } };
}

export function repositoryNamed(name: string): NamedRepository {
  const repository = readRepositories().find((candidate) => candidate.name === name);
  if (repository) return repository;
  throw new DavitError('registry', `there is no repository named ${JSON.stringify(name)}`, {
    hint: `add it with: davit repo add ${name} URL`,
  });
}

export function withoutFinalSlash(url: string): string {
  return url.replace(/\/$/, '');
}

/** The configured repository at that URL, whose credentials then apply, or else one with no name. */
export function repositoryAt(url: string): Repository {
  const isThere = (candidate: Repository): boolean => withoutFinalSlash(candidate.url) === withoutFinalSlash(url);
  return readRepositories().find(isThere) ?? { url, access: {} };
}
