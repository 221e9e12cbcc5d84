import { DavitError, formatPosition, isDavitError } from '../../base/errors.ts';
import { digObjects, digString, isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import { readJsonDocuments } from '../../yaml/read.ts';
import { readBoundedText, StackDocument } from '../file/document.ts';
import { DEFAULT_FILE, stackOf } from '../file/load.ts';
import type { ImportOptions, ImportResult } from '../types.ts';
import { Converter } from './helmfile-settings.ts';
import { stackText, writeNewFiles } from './output.ts';

const READ = [
  'repositories',
  'helmDefaults',
  'commonLabels',
  'namespace',
  'kubeContext',
  'environments',
  'templates',
  'releases',
];
/** What `helmfile build` adds about its own run. */
const NEEDLESS = ['filepath', 'helmBinary', 'kustomizeBinary', 'renderedvalues'];
const PLAIN_ONLY = 'let helmfile run the templates first: helmfile build > plain.yaml';

function mapOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** The documents as one: lists add up, and maps merge by their keys. */
function readState(helmfile: string): JsonObject {
  const text = readBoundedText(helmfile);
  const notPlain = (line?: number): DavitError =>
    new DavitError('stack', 'the helmfile is a template, not plain YAML', {
      at: { file: helmfile, line },
      hint: PLAIN_ONLY,
    });
  const action = text.split('\n').findIndex((line) => /^\s*(- +)?([\w."-]+: +)?\{\{/.test(line));
  if (helmfile.endsWith('.gotmpl') || action >= 0) throw notPlain(action + 1 || undefined);

  const state = new Map<string, Json | undefined>();
  for (const [key, value] of readJsonDocuments(text, helmfile).flatMap((document) => Object.entries(mapOf(document)))) {
    const earlier = state.get(key);
    if (Array.isArray(earlier) && Array.isArray(value)) state.set(key, [...earlier, ...value]);
    else state.set(key, isJsonObject(earlier) ? { ...earlier, ...mapOf(value) } : value);
  }
  return Object.fromEntries(state);
}

/** A release with what it inherits from `templates`. */
function withInherited(state: JsonObject, { inherit, ...own }: JsonObject): JsonObject {
  const inherited = digObjects(inherit).map(({ template, except }) => {
    const entries = Object.entries(mapOf(mapOf(state.templates)[String(template)]));
    return Object.fromEntries(entries.filter(([key]) => !(Array.isArray(except) && except.includes(key))));
  });
  return [...inherited, own].reduce((earlier, layer) => {
    const joined = Object.entries(layer).map(([key, value]) => {
      const before = earlier[key];
      if (Array.isArray(before) && Array.isArray(value)) return [key, [...before, ...value]];
      return [key, isJsonObject(before) ? { ...before, ...mapOf(value) } : value];
    });
    return Object.fromEntries([...Object.entries(earlier), ...joined]);
  });
}

function environmentsOf(state: JsonObject, converter: Converter): JsonObject {
  const environments = Object.entries(mapOf(state.environments)).map(([name, environment]) => {
    const why =
      "helmfile gives those to its templates, not to charts; set chart values under the environment's releases";
    for (const key of Object.keys(mapOf(environment)).filter((other) => other !== 'kubeContext'))
      converter.skip(`environment ${name}`, key, key === 'values' || key === 'secrets' ? why : '');
    return [name, { context: digString(environment, 'kubeContext') }];
  });
  return Object.fromEntries(environments);
}

function mistakeIn(file: string, text: string): string[] {
  try {
    stackOf(new StackDocument(file, text));
    return [];
  } catch (error) {
    if (!isDavitError(error)) throw error;
    return [`${formatPosition(error.at ?? { file })} needs mending: ${error.message}`];
  }
}

export function importFromHelmfile(helmfile: string, { file = DEFAULT_FILE }: ImportOptions): ImportResult {
  const state = readState(helmfile);
  const given = digObjects(state, 'releases').map((release) => withInherited(state, release));
  if (given.length === 0) {
    throw new DavitError('stack', 'the helmfile lists no release', {
      at: { file: helmfile },
      hint: state.helmfiles || state.bases ? 'import each file that it includes' : 'name a helmfile.yaml with releases',
    });
  }
  const converter = new Converter(helmfile, file, state);
  for (const key of Object.keys(state)) if (![...READ, ...NEEDLESS].includes(key)) converter.skip('the helmfile', key);

  // helmfile creates namespaces unless told not to, and its own namespace and context win over a release's.
  const shared = { createNamespace: true, ...mapOf(state.helmDefaults), labels: state.commonLabels ?? null };
  const forced = Object.fromEntries(
    ['namespace', 'kubeContext'].flatMap((key) => (state[key] ? [[key, state[key]]] : [])),
  );
  const defaults = converter.convert('helmDefaults', shared);
  const environments = environmentsOf(state, converter);
  const releases = given.map((release) => converter.convert(`release ${release.name}`, { ...release, ...forced }));
  const text = stackText({ defaults, environments }, releases);
  const notes = [...converter.notes, ...mistakeIn(file, text)];
  if (defaults.wait === undefined)
    notes.push('unlike helmfile, davit waits until a release is ready; wait: false turns that off');
  return { releases: releases.length, written: writeNewFiles(file, text, []), notes };
}
