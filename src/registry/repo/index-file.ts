import { once } from '../../base/collections.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { dig, digObjects, isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import { decodeText } from '../../base/text.ts';
import { readJson } from '../../yaml/read.ts';
import { parseLinkedSections } from './index-anchors.ts';
import { type IndexSections, splitIndex } from './index-sections.ts';

/** A repository's index.yaml, unparsed. `source` names it in errors. */
export interface IndexFile {
  bytes: Buffer;
  source: string;
}

/** What davit uses of one version of a chart. A missing field is empty. */
export interface IndexEntry {
  version: string;
  appVersion: string;
  description: string;
  keywords: string;
  url: string;
  digest: string;
}

type Entries = Map<string, IndexEntry[]>;

/** What takes a pass over the whole index is done once, however many charts are looked up in it. */
const passes = new WeakMap<IndexFile, { sections: IndexSections | undefined; whole: () => Entries }>();

/** The versions of each chart, or only of the one named. */
export function readEntries(index: IndexFile, only?: string): Entries {
  const { sections, whole } = passes.get(index) ?? {
    sections: splitIndex(index.bytes),
    whole: once(() => entriesIn(parseIndex(index).entries)),
  };
  passes.set(index, { sections, whole });
  // A real mistake is found again in the whole, with its true line.
  return (sections && unlessInvalid(() => readBySection(sections, index.source, only))) ?? whole();
}

function readBySection(
  { frame, charts }: IndexSections,
  source: string,
  only: string | undefined,
): Entries | undefined {
  const parse = (section: Buffer): Json => readJson(decodeText(section, source), source);
  if (dig(checked(parse(frame), source), 'entries') !== null) return undefined;
  const isWanted = (name: string): boolean => only === undefined || name === only;
  const entries: Entries = new Map();
  const add = (parsed: Json): void => {
    for (const [name, versions] of entriesIn(parsed)) entries.set(name, versions);
  };
  const isRead = unlessInvalid(() => {
    for (const [name, section] of charts) if (isWanted(name)) add(parse(section));
    return true;
  });
  return isRead || parseLinkedSections(charts, isWanted, parse, add) ? entries : undefined;
}

function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isDavitError(error, 'yaml')) return undefined;
    throw error;
  }
}

/** The whole index, which may be YAML or JSON. */
export function parseIndex({ bytes, source }: IndexFile): JsonObject {
  const text = decodeText(bytes, source);
  if (/^\s*</.test(text)) throw notAnIndex(source, 'it is a web page');
  return checked(asJson(text) ?? readJson(text, source), source);
}

function asJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function checked(index: Json, source: string): JsonObject {
  if (!isJsonObject(index) || !index.apiVersion) throw notAnIndex(source, 'it has no apiVersion');
  if (!isJsonObject(index.entries ?? {})) throw notAnIndex(source, 'its entries are not a map');
  return index;
}

function notAnIndex(source: string, reason: string): DavitError {
  return new DavitError('registry', `${source} is not the index of a chart repository: ${reason}`, {
    hint: "a repository's URL is that of the folder that holds its index.yaml",
  });
}

function entriesIn(charts: Json | undefined): Entries {
  return new Map(Object.keys(charts ?? {}).map((name) => [name, digObjects(charts, name).map(entryFrom)]));
}

function entryFrom(entry: JsonObject): IndexEntry {
  return {
    version: String(entry.version ?? ''),
    appVersion: String(entry.appVersion ?? ''),
    description: String(entry.description ?? '').replace(/\s/g, ' '),
    keywords: Array.isArray(entry.keywords) ? entry.keywords.join(' ') : '',
    url: String(dig(entry, 'urls', 0) ?? ''),
    digest: String(entry.digest ?? ''),
  };
}
