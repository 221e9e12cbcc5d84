import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, uniqueBy } from '../../base/collections.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { sha256 } from '../../base/hash.ts';
import { digObjects, type JsonObject } from '../../base/json.ts';
import { readUserFile } from '../../base/text.ts';
import { writeFileAtomically } from '../../base/write-file.ts';
import { metadataAsJson } from '../../chart/authoring/metadata.ts';
import { loadChartArchive } from '../../chart/load.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import type { AccessOptions } from '../types.ts';
import { newestFirst } from '../versions.ts';
import { withoutFinalSlash } from './config.ts';
import { parseIndex } from './index-file.ts';

export interface IndexOptions extends Pick<AccessOptions, 'onProgress'> {
  /** Where the folder is served. Without it the archives' URLs are relative. */
  url?: string;
  /** An earlier index, whose entries stay unless the folder has the same chart and version. It need not exist. */
  merge?: string;
  /** Write JSON, which is also YAML, and faster to read. */
  json?: boolean;
}

interface Listed {
  name: string;
  version: string;
  entry: JsonObject;
}

/** Writes index.yaml for the archives in a folder and in the folders directly in it. Gives the file's path. */
export async function indexRepository(folder: string, options: IndexOptions = {}): Promise<string> {
  if (!isFolder(folder)) throw new DavitError('file', `there is no folder at ${folder}`, { hint: 'check the path' });
  const { merge } = options;
  const earlier = merge && existsSync(merge) ? parseIndex({ bytes: readUserFile(merge), source: merge }) : {};
  const generated = new Date().toISOString();
  const listed: Listed[] = [];
  for (const file of archivesIn(folder)) listed.push(...(await describe(folder, file, generated, options)));

  const kept = Object.keys(earlier.entries ?? {}).flatMap((name) =>
    digObjects(earlier.entries, name).map((entry) => ({ name, version: String(entry.version), entry })),
  );
  const charts = groupBy([...listed, ...kept], ({ name }) => name);
  const entries = [...charts].map(([name, versions]) => {
    const ordered = uniqueBy([...newestFirst(versions), ...versions], ({ version }) => version);
    return [name, ordered.map(({ entry }) => entry)];
  });
  const index = { ...earlier, apiVersion: 'v1', entries: Object.fromEntries(entries), generated };
  const path = join(folder, 'index.yaml');
  writeFileAtomically(path, options.json ? `${JSON.stringify(index, null, 2)}\n` : writeJsonAsYaml(index));
  return path;
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function archivesIn(folder: string): string[] {
  const entries = readdirSync(folder).sort();
  const nested = entries
    .filter((entry) => isFolder(join(folder, entry)))
    .flatMap((entry) => readdirSync(join(folder, entry)).map((name) => `${entry}/${name}`));
  return [...entries, ...nested].filter((name) => name.endsWith('.tgz'));
}

async function describe(folder: string, file: string, created: string, options: IndexOptions): Promise<Listed[]> {
  const path = join(folder, file);
  try {
    const archive = readUserFile(path);
    const { metadata } = await loadChartArchive(archive, path);
    const relative = encodeURI(file).replace(/[#?:]/g, encodeURIComponent);
    const urls = [options.url ? `${withoutFinalSlash(options.url)}/${relative}` : relative];
    const entry = { ...metadataAsJson(metadata), urls, created, digest: sha256(archive) };
    return [{ name: metadata.name, version: metadata.version, entry }];
  } catch (error) {
    if (!isDavitError(error)) throw error;
    options.onProgress?.({ type: 'warning', message: `${path} is left out: ${error.message}` });
    return [];
  }
}
