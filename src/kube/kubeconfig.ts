import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { DavitError } from '../base/errors.ts';
import { dig, digObjects, isJsonObject, type JsonObject } from '../base/json.ts';
import { readUserText } from '../base/text.ts';

// kubectl reads YAML 1.1.
const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;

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
  const listed = process.env.KUBECONFIG ? process.env.KUBECONFIG.split(delimiter).filter(Boolean) : undefined;
  const searched = explicit ? [explicit] : (listed ?? [join(homedir(), '.kube', 'config')]);
  const merged: Kubeconfig = { searched, currentContext: '', cluster: new Map(), user: new Map(), context: new Map() };
  for (const file of explicit ? searched : searched.filter(existsSync)) {
    const [document] = readKubeconfigFile(file);
    merged.currentContext ||= textIn(file, document, ['current-context']) ?? '';
    for (const section of ['cluster', 'user', 'context'] as const) {
      for (const entry of entriesOf(document, section, file)) {
        if (!merged[section].has(entry.name)) merged[section].set(entry.name, entry);
      }
    }
  }
  return merged;
}

/**
 * The file's documents, of which only the first counts, as with kubectl. No field that davit reads is a number, so a
 * context named 2024 is text, unless the file is to be written back.
 */
export function readKubeconfigFile(
  file: string,
  { keepNumbers }: { keepNumbers?: boolean } = {},
): [JsonObject, ...unknown[]] {
  const text = readUserText(file);
  const { loadAll, FAILSAFE_SCHEMA, Type, YAMLException, types } = require('js-yaml') as JsYaml;
  const bool = new Type('tag:yaml.org,2002:bool', {
    kind: 'scalar',
    resolve: (word: string) => TRUE.test(word) || FALSE.test(word),
    construct: (word: string) => TRUE.test(word),
  });
  let documents: unknown[];
  try {
    const numbers = keepNumbers ? [types.int, types.float] : [];
    const schema = FAILSAFE_SCHEMA.extend({ implicit: [types.null, bool, types.merge, ...numbers] });
    documents = loadAll(text, null, { schema, json: true });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The library's message quotes the lines around the fault, which may hold credentials.
    throw new DavitError('kubeconfig', `the kubeconfig is not valid YAML: ${error.reason}`, {
      at: { file, line: error.mark && error.mark.line + 1 },
    });
  }
  const document = documents[0] ?? {};
  if (isJsonObject(document) && (document.kind ?? 'Config') === 'Config') return [document, ...documents.slice(1)];
  throw new DavitError('kubeconfig', 'the file is not a kubeconfig', {
    at: { file },
    hint: 'a kubeconfig lists clusters, users and contexts',
  });
}

type JsYaml = typeof import('js-yaml') & {
  types: Record<'null' | 'merge' | 'int' | 'float', import('js-yaml').Type>;
};

function entriesOf(document: JsonObject, section: string, file: string): Entry[] {
  const key = `${section}s`;
  if (!Array.isArray(document[key] ?? []))
    throw new DavitError('kubeconfig', `${key} must be a list`, { at: { file } });
  const seen = new Set<string>();
  return digObjects(document, key).map((item) => {
    const name = textIn(file, item, ['name']) ?? '';
    if (seen.has(name)) {
      throw new DavitError('kubeconfig', `two ${key} are named "${name}"`, { at: { file }, hint: 'remove one' });
    }
    seen.add(name);
    const fields = dig(item, section);
    return { name, file, fields: isJsonObject(fields) ? fields : {} };
  });
}

/** To take a field of another type for unset would choose another cluster or namespace. */
function textIn(file: string, fields: JsonObject, path: readonly string[]): string | undefined {
  const value = dig(fields, ...path) ?? undefined;
  if (value === undefined || typeof value === 'string') return value;
  throw new DavitError('kubeconfig', `${path.join('.')} must be text`, { at: { file }, hint: 'put it in quotes' });
}

/** A text field; an empty one counts as unset. */
export function textOf(entry: Entry | undefined, ...path: readonly string[]): string | undefined {
  return (entry && textIn(entry.file, entry.fields, path)) || undefined;
}

export function pathOf(entry: Entry | undefined, ...path: readonly string[]): string | undefined {
  const text = textOf(entry, ...path);
  return entry && text && resolve(dirname(entry.file), text);
}

export function textsOf(entry: Entry | undefined, ...path: readonly string[]): string[] {
  const list = dig(entry?.fields, ...path);
  return Array.isArray(list) ? list.map(String) : [];
}
