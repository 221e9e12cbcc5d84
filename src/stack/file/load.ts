import { existsSync } from 'node:fs';
import { groupBy, memoize } from '../../base/collections.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { findCycle, sortGraph } from '../../base/graph.ts';
import type { JsonPathSteps } from '../../base/json.ts';
import { resolveNamespace } from '../../kube/target.ts';
import type { ConnectOptions } from '../../kube/types.ts';
import { checkReleaseName } from '../../release/record.ts';
import type { StackMember, StackSelection } from '../types.ts';
import { readBoundedText, StackDocument } from './document.ts';
import { type Layer, Layers } from './layers.ts';
import { LABEL_RULE, LABEL_VALUE, type StackData } from './schema.ts';
import { didYouMean, validate } from './validate.ts';
import { refuseForeignReferences, resolveVariables } from './variables.ts';

export const DEFAULT_FILE = 'davit.yaml';
export const DEFAULT_ENVIRONMENT = 'default';

/** A release of the file, in the chosen environment. */
export interface Entry {
  member: StackMember;
  path: JsonPathSteps;
  settings: Layers;
  needs: Entry[];
}

export interface Stack {
  document: StackDocument;
  name: string | undefined;
  environment: string | undefined;
  /** Each after those that it needs. */
  entries: Entry[];
  /** The context of a release that names none, if the file gives one. */
  context: string | undefined;
}

type Shared = Partial<Record<'defaults' | 'environment', Layer>>;

export function idOf({ name, namespace, context }: Omit<StackMember, 'id'>, withContext: boolean): string {
  return `${withContext && context ? `${context}/` : ''}${namespace}/${name}`;
}

function chooseEnvironment(document: StackDocument, data: StackData, wanted: string | undefined): string | undefined {
  const names = Object.keys(data.environments ?? {});
  if (names.includes(wanted ?? DEFAULT_ENVIRONMENT)) return wanted ?? DEFAULT_ENVIRONMENT;
  if (wanted === undefined || wanted === DEFAULT_ENVIRONMENT) return undefined;
  throw document.mistake(['environments'], `there is no environment ${JSON.stringify(wanted)}`, {
    hint: names.length > 0 ? `choose one of ${names.join(', ')}` : 'add it under environments',
  });
}

/** Finds releases by NAME, NAMESPACE/NAME or CONTEXT/NAMESPACE/NAME. */
function finder(document: StackDocument, entries: readonly Entry[]): (name: string, path: JsonPathSteps) => Entry[] {
  const names = entries.flatMap((entry) =>
    [...new Set([entry.member.name, idOf(entry.member, false), idOf(entry.member, true)])].map((name) => ({
      name,
      entry,
    })),
  );
  const byName = groupBy(names, ({ name }) => name);
  return (name, path) => {
    const found = byName.get(name)?.map(({ entry }) => entry);
    if (found) return found;
    throw document.mistake(path, `there is no release ${name} in the file`, {
      hint: didYouMean(name, [...byName.keys()]) ?? 'write NAME or NAMESPACE/NAME of one of its releases',
    });
  };
}

function entriesOf(document: StackDocument, data: StackData, shared: Shared, connection: ConnectOptions): Entry[] {
  const namespaceOf = memoize((context: string | undefined) =>
    resolveNamespace({ ...connection, context: context ?? connection.context }),
  );
  const entryOf = (index: number, override?: Layer): Entry => {
    const path = ['releases', index];
    const release = data.releases[index] as StackData['releases'][number];
    const settings = new Layers(document, { ...shared, release: { data: release, path }, override });
    const context = settings.get('context');
    const member = {
      id: '',
      name: release.name,
      namespace: settings.get('namespace') ?? namespaceOf(context),
      context,
    };
    return { member, path, settings, needs: [] };
  };

  const plain = data.releases.map((_, index) => entryOf(index));
  const find = finder(document, plain);
  const overrides = new Map<Entry, Layer>();
  for (const [name, override] of Object.entries(shared.environment?.data.releases ?? {})) {
    const path = [...(shared.environment?.path ?? []), 'releases', name];
    for (const entry of find(name, path)) {
      if (overrides.has(entry)) throw document.mistake(path, `the environment names ${entry.member.name} twice`);
      overrides.set(entry, { data: override ?? {}, path });
    }
  }
  const entries = plain.map((entry, index) => (overrides.has(entry) ? entryOf(index, overrides.get(entry)) : entry));
  const hasContexts = new Set(entries.map(({ member }) => member.context)).size > 1;
  for (const { member } of entries) member.id = idOf(member, hasContexts);
  return entries;
}

function checkEntry(document: StackDocument, { member, path, settings }: Entry): void {
  try {
    checkReleaseName(member.name);
  } catch (error) {
    throw isDavitError(error) ? document.mistake([...path, 'name'], error.message, { hint: error.hint }) : error;
  }
  if (/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(member.namespace)) return;
  throw document.mistake(settings.pathOf('namespace'), `${JSON.stringify(member.namespace)} is not a valid namespace`, {
    hint: 'use up to 63 lower-case letters, digits and -; a variable is written {$env: NAME}',
  });
}

/** `keyOf` tells releases apart. */
export function refuseDuplicates(
  document: StackDocument,
  entries: readonly Entry[],
  keyOf: (entry: Entry) => string,
): void {
  for (const [first, second] of groupBy(entries, keyOf).values()) {
    if (!first || !second) continue;
    throw document.mistake(second.path, `release ${second.member.id} is listed twice`, {
      details: [`it is also on line ${document.at(first.path).line}`],
      hint: 'give one another name or namespace, or use environments for what differs',
    });
  }
}

function linkNeeds(document: StackDocument, data: StackData, entries: readonly Entry[]): void {
  const find = finder(document, entries);
  entries.forEach((entry, index) => {
    const needs = (data.releases[index]?.needs ?? []).map((name, place) => {
      const path = [...entry.path, 'needs', place];
      const all = find(name, path);
      const nearby = all.filter((other) => other !== entry && other.member.context === entry.member.context);
      const beside = nearby.filter(({ member }) => member.namespace === entry.member.namespace);
      const [only] = [all, nearby, beside].find((matches) => matches.length === 1) ?? [];
      if (only) return only;
      throw document.mistake(path, `more than one release is named ${name}`, {
        hint: `write one of ${all.map(({ member }) => member.id).join(', ')}`,
      });
    });
    entry.needs = [...new Set(needs)];
  });
  const cycle = findCycle(entries, ({ needs }) => needs);
  if (!cycle?.[0]) return;
  const names = [...cycle, cycle[0]].map(({ member }) => member.id);
  throw document.mistake([...cycle[0].path, 'needs'], `the needs form a cycle: ${names.join(' needs ')}`, {
    hint: 'remove one of them',
  });
}

export function stackOf(document: StackDocument, selection: StackSelection = {}): Stack {
  const data = validate(document);
  refuseForeignReferences(document, document.data, []);
  const name = data.name === undefined ? undefined : (resolveVariables(document, data.name, ['name']) as string);
  if (name !== undefined && (!LABEL_VALUE.test(name) || name === 'null'))
    throw document.mistake(['name'], `name must be ${LABEL_RULE}`);

  const environment = chooseEnvironment(document, data, selection.environment);
  const shared: Shared = { defaults: { data: data.defaults ?? {}, path: ['defaults'] } };
  if (environment)
    shared.environment = { data: data.environments?.[environment] ?? {}, path: ['environments', environment] };
  const entries = entriesOf(document, data, shared, selection.connection ?? {});
  for (const entry of entries) checkEntry(document, entry);
  refuseDuplicates(document, entries, ({ member }) => member.id);
  linkNeeds(document, data, entries);
  const context = entries.length === 0 ? new Layers(document, shared).get('context') : undefined;
  return { document, name, environment, context, entries: sortGraph(entries, ({ needs }) => needs) };
}

/** Reads and checks a davit.yaml. It needs no cluster, and reads no chart or values file. */
export function loadStack(selection: StackSelection): Stack {
  const file = selection.file ?? DEFAULT_FILE;
  if (selection.file === undefined && !existsSync(file)) {
    const helmfile = existsSync('helmfile.yaml') ? '; davit import helmfile.yaml writes one' : '';
    throw new DavitError('usage', `no release is named, and there is no ${DEFAULT_FILE} here`, {
      hint: `give NAME and CHART, or name a file with --file${helmfile}`,
    });
  }
  return stackOf(new StackDocument(file, readBoundedText(file)), selection);
}
