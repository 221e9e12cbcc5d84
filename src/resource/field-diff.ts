import {
  dig,
  digString,
  isJsonObject,
  type Json,
  type JsonObject,
  type JsonPathSteps,
  sameJson,
  withPath,
} from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';

/** One difference. In their order they form a patch, and each path but an added item's index exists in `before`. */
export interface FieldChange {
  path: JsonPathSteps;
  before: Json | undefined;
  after: Json | undefined;
}

/** An operation of RFC 6902. */
export type PatchOperation = { op: 'add' | 'replace'; path: string; value: Json } | { op: 'remove'; path: string };

const BOOKKEEPING: readonly JsonPathSteps[] = [
  ['status'],
  ...['managedFields', 'resourceVersion', 'generation', 'uid', 'creationTimestamp', 'selfLink'].map((field) => [
    'metadata',
    field,
  ]),
  ...[
    'kubectl.kubernetes.io/last-applied-configuration',
    'deployment.kubernetes.io/revision',
    'deprecated.daemonset.template.generation',
  ].map((name) => ['metadata', 'annotations', name]),
];

/** The object without what the server and other tools note on it for themselves. */
export function contentOf(object: KubeObject): KubeObject {
  return BOOKKEEPING.reduce((rest, path) => withPath(rest, path, undefined), object);
}

/** For each item of `before`, the index of its counterpart in `after`, in rising order. */
function pairItems(before: readonly Json[], after: readonly Json[]): (number | undefined)[] {
  const positions = new Map(after.map((item, index) => [digString(item, 'name'), index]));
  const allNamed = positions.size === after.length && !positions.has(undefined);
  if (allNamed) {
    let last = -1;
    return before.map((item) => {
      const index = positions.get(digString(item, 'name'));
      if (index === undefined || index <= last) return undefined;
      last = index;
      return index;
    });
  }
  let tail = 0;
  while (tail < Math.min(before.length, after.length) && sameJson(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  return before.map((_, index) => {
    if (index >= before.length - tail) return index + after.length - before.length;
    return index < after.length - tail ? index : undefined;
  });
}

function diffLists(before: Json[], after: Json[], path: JsonPathSteps, changes: FieldChange[]): void {
  const pairs = pairItems(before, after);
  pairs.forEach((counterpart, index) => {
    if (counterpart !== undefined) diffValues(before[index], after[counterpart], [...path, index], changes);
  });
  for (let index = before.length - 1; index >= 0; index--) {
    if (pairs[index] === undefined) changes.push({ path: [...path, index], before: before[index], after: undefined });
  }
  const paired = new Set(pairs);
  after.forEach((item, index) => {
    if (!paired.has(index)) changes.push({ path: [...path, index], before: undefined, after: item });
  });
}

function diffValues(
  before: Json | undefined,
  after: Json | undefined,
  path: JsonPathSteps,
  changes: FieldChange[],
): void {
  if (Array.isArray(before) && Array.isArray(after)) {
    if (!sameJson(before, after)) diffLists(before, after, path, changes);
  } else if (isJsonObject(before) && isJsonObject(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      diffValues(dig(before, key), dig(after, key), [...path, key], changes);
    }
  } else if (before !== after) {
    changes.push({ path, before, after });
  }
}

export function diffFields(before: JsonObject, after: JsonObject): FieldChange[] {
  const changes: FieldChange[] = [];
  diffValues(before, after, [], changes);
  return changes;
}

export function toPatch(changes: readonly FieldChange[]): PatchOperation[] {
  return changes.map(({ path: steps, before, after }) => {
    const path = steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
    if (after === undefined) return { op: 'remove', path };
    return { op: before === undefined ? 'add' : 'replace', path, value: after };
  });
}

/** `spec.containers[name=web].image`, with list items named where `root` names them. */
export function describePath(path: JsonPathSteps, root: Json | undefined): string {
  const steps = path.map((step, index) => {
    if (typeof step === 'string') return /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
    const name = digString(root, ...path.slice(0, index + 1), 'name');
    return name === undefined ? `[${step}]` : `[name=${name}]`;
  });
  return steps.join('').replace(/^\./, '');
}

/** The path of a change in `root`, where an added list item goes by its own name. */
export function describeChange({ path, before, after }: FieldChange, root: JsonObject): string {
  const addsItem = before === undefined && typeof path.at(-1) === 'number';
  return describePath(path, addsItem ? withPath(root, path, after) : root);
}
