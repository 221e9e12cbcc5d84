import { DavitError, messageOf, type Position } from '../../base/errors.ts';
import { digString, isJsonObject, type Json, type JsonPathSteps } from '../../base/json.ts';
import { readUserText } from '../../base/text.ts';
import { type LabelTest, parseLabelSelector } from '../../resource/label-selector.ts';
import { locate } from '../../yaml/locate.ts';
import { readJsonDocuments } from '../../yaml/read.ts';

/** An operation of RFC 6902. */
export type JsonPatchOperation = {
  op: 'add' | 'remove' | 'replace' | 'move' | 'copy' | 'test';
  path: string;
  from?: string;
  value?: Json;
};

/** Operations, and the objects that they apply to: those that match every field of `target`. */
export type Patch = {
  target: { kind?: string; name?: string; namespace?: string; labelSelector?: string };
  patch: JsonPatchOperation[];
};

export interface LoadedPatch extends Patch {
  matchesLabels: LabelTest;
  /** Where a part of it is written. */
  positionOf(...path: JsonPathSteps): Position;
}

const TARGET_FIELDS = ['kind', 'name', 'namespace', 'labelSelector'];
const REQUIRED_FIELD = new Map([
  ['add', 'value'],
  ['replace', 'value'],
  ['test', 'value'],
  ['move', 'from'],
  ['copy', 'from'],
  ['remove', 'path'],
]);
const HINT = 'write a list of {target: {kind, name, namespace, labelSelector}, patch: [{op, path, value}]}';

function operationProblem(operation: Json): string | undefined {
  const required = REQUIRED_FIELD.get(digString(operation, 'op') ?? '');
  if (!isJsonObject(operation) || !required) return `op must be one of ${[...REQUIRED_FIELD.keys()].join(', ')}`;
  if (operation[required] === undefined) return `${operation.op} needs ${required}`;
  const pointer = ['path', ...(required === 'from' ? ['from'] : [])].find(
    (field) => !/^(\/|$)/.test(digString(operation, field) ?? '?'),
  );
  return pointer && `${pointer} must be a JSON pointer, such as /spec/replicas`;
}

function check(entry: Json, positionOf: LoadedPatch['positionOf']): LoadedPatch {
  const fail = (message: string, ...path: JsonPathSteps): never => {
    throw new DavitError('manifest', message, { at: positionOf(...path), hint: HINT });
  };
  if (!isJsonObject(entry)) return fail('a patch must be a map');
  const { target, patch } = entry;
  for (const key of Object.keys(entry)) if (key !== 'target' && key !== 'patch') fail(`a patch has no key ${key}`, key);
  if (!isJsonObject(target) || Object.keys(target).length === 0) return fail('a patch needs a target', 'target');
  for (const [key, value] of Object.entries(target)) {
    if (!TARGET_FIELDS.includes(key)) fail(`a target has no key ${key}`, 'target', key);
    if (typeof value !== 'string') fail(`the target's ${key} must be a string`, 'target', key);
  }
  if (!Array.isArray(patch) || patch.length === 0) return fail('patch must be a list of operations', 'patch');
  patch.forEach((operation, index) => {
    const problem = operationProblem(operation);
    if (problem) fail(problem, 'patch', index);
  });

  const checked = entry as Patch;
  const { labelSelector } = checked.target;
  try {
    return {
      ...checked,
      positionOf,
      matchesLabels: labelSelector === undefined ? () => true : parseLabelSelector(labelSelector),
    };
  } catch (error) {
    return fail(messageOf(error), 'target', 'labelSelector');
  }
}

function readPatchFile(file: string): LoadedPatch[] {
  const text = readUserText(file);
  const documents = readJsonDocuments(text, file);
  // An empty file is what a failed export leaves, and would undo every patch.
  if (documents.every((list) => list === null))
    throw new DavitError('manifest', 'the patch file is empty', { at: { file }, hint: 'for no patches, write []' });
  return documents.flatMap((list, document) => {
    if (list === null) return [];
    if (!Array.isArray(list))
      throw new DavitError('manifest', 'a patch file must hold a list', { at: { file }, hint: HINT });
    return list.map((entry, index) =>
      check(entry, (...path) => (document === 0 ? locate(text, [index, ...path], file) : { file })),
    );
  });
}

/** Reads and checks patches: files, or patches given as they are. */
export function loadPatches(sources: readonly (string | Patch)[] = []): LoadedPatch[] {
  return sources.flatMap((source, index) =>
    typeof source === 'string' ? readPatchFile(source) : [check(source, () => ({ file: `patch ${index + 1}` }))],
  );
}
