import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { DavitError } from '../base/errors.ts';
import { dig, digObjects, digString, isJsonObject, type JsonObject } from '../base/json.ts';
import { readUserText } from '../base/text.ts';

/** A named cluster, user or context. */
export interface Entry {
  name: string;
  /** The file that it came from, against which its paths are resolved. */
  file: string;
  fields: JsonObject;
}

export interface Kubeconfig {
  /** The files that were looked for. */
  searched: readonly string[];
  currentContext: string;
  cluster: Map<string, Entry>;
  user: Map<string, Entry>;
  context: Map<string, Entry>;
}

/** Merges as kubectl does: missing files of a list are skipped, and the first file to set a name wins. */
export function loadKubeconfig(explicit: string | undefined): Kubeconfig {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const searched = explicit ? [explicit] : listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const merged: Kubeconfig = { searched, currentContext: '', cluster: new Map(), user: new Map(), context: new Map() };
  for (const file of explicit ? searched : searched.filter(existsSync)) {
    const document = readKubeconfigFile(file);
    merged.currentContext ||= digString(document, 'current-context') ?? '';
    for (const section of ['cluster', 'user', 'context'] as const) {
      for (const entry of entriesOf(document, section, file)) {
        if (!merged[section].has(entry.name)) merged[section].set(entry.name, entry);
      }
    }
  }
  return merged;
}

/** No field that davit reads is a number, so a context named 2024 is text, unless the file is to be written back. */
export function readKubeconfigFile(file: string, { keepNumbers }: { keepNumbers?: boolean } = {}): JsonObject {
  const text = readUserText(file);
  const { load, FAILSAFE_SCHEMA, YAMLException, types } = require('js-yaml') as JsYaml;
  let document: unknown;
  try {
    const numbers = keepNumbers ? [types.int, types.float] : [];
    const schema = FAILSAFE_SCHEMA.extend({ implicit: [types.null, types.bool, types.merge, ...numbers] });
    document = load(text, { schema, json: true }) ?? {};
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The library's message quotes the lines around the fault, which may hold credentials.
    throw new DavitError('kubeconfig', `the kubeconfig is not valid YAML: ${error.reason}`, {
      at: { file, line: error.mark && error.mark.line + 1 },
    });
  }
  if (isJsonObject(document) && (document.kind ?? 'Config') === 'Config') return document;
  throw new DavitError('kubeconfig', 'the file is not a kubeconfig', {
    at: { file },
    hint: 'a kubeconfig lists clusters, users and contexts',
  });
}

type JsYaml = typeof import('js-yaml') & {
  types: Record<'null' | 'bool' | 'merge' | 'int' | 'float', import('js-yaml').Type>;
};

function entriesOf(document: JsonObject, section: string, file: string): Entry[] {
  const key = `${section}s`;
  if (!Array.isArray(document[key] ?? []))
    throw new DavitError('kubeconfig', `${key} must be a list`, { at: { file } });
  const seen = new Set<string>();
  return digObjects(document, key).map((item) => {
    const name = digString(item, 'name') ?? '';
    if (seen.has(name)) {
      throw new DavitError('kubeconfig', `two ${key} are named "${name}"`, { at: { file }, hint: 'remove one' });
    }
    seen.add(name);
    const fields = dig(item, section);
    return { name, file, fields: isJsonObject(fields) ? fields : {} };
  });
}

/** A text field; an empty one counts as unset. */
export function textOf(entry: Entry | undefined, ...path: readonly string[]): string | undefined {
  return digString(entry?.fields, ...path) || undefined;
}

export function pathOf(entry: Entry | undefined, ...path: readonly string[]): string | undefined {
  const text = textOf(entry, ...path);
  return entry && text && resolve(dirname(entry.file), text);
}

export function textsOf(entry: Entry | undefined, ...path: readonly string[]): string[] {
  const list = dig(entry?.fields, ...path);
  return Array.isArray(list) ? list.map(String) : [];
}
