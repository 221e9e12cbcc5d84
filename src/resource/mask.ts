import { dig, isJsonObject, type Json, type JsonObject, type JsonPathSteps, sameJson, setKey } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { VERSION_SALT } from './annotations.ts';
import { matchPaths } from './json-path.ts';
import { readPolicy } from './policy.ts';
import { MASK, type Redact } from './redact.ts';
import { isKind } from './resource.ts';

/** Two states of one object. Either may be absent. */
export interface Sides {
  before: KubeObject | undefined;
  after: KubeObject | undefined;
}

const MASK_BEFORE = '(hidden, old value)';
const MASK_AFTER = '(hidden, new value)';

/** A tree of the paths to hide; `true` hides all below. */
type Hidden = true | Map<string | number, Hidden>;

function hiddenPaths(object: KubeObject): JsonPathSteps[] {
  const { sensitive, sensitivePaths } = readPolicy(object, 'object');
  const paths: JsonPathSteps[] = sensitivePaths.flatMap((path) => matchPaths(path, object));
  if (isKind(object, 'Secret')) paths.push(['data'], ['stringData'], ['metadata', 'annotations', VERSION_SALT]);
  // Other tools keep a copy of what they last applied in an annotation.
  const copies = Object.entries(object.metadata.annotations ?? {}).filter(([, text]) =>
    /"(data|stringData)":/.test(text),
  );
  if (isKind(object, 'Secret')) paths.push(...copies.map(([name]) => ['metadata', 'annotations', name]));
  if (sensitive) {
    const content = Object.keys(object).filter((field) => !['apiVersion', 'kind', 'metadata'].includes(field));
    paths.push(...[...content.map((field) => [field]), ['metadata', 'annotations'], ['metadata', 'labels']]);
  }
  return paths;
}

function treeOf(paths: readonly JsonPathSteps[]): Hidden {
  const add = (tree: Hidden | undefined, [step, ...rest]: JsonPathSteps): Hidden => {
    if (tree === true || step === undefined) return true;
    const branches = tree ?? new Map<string | number, Hidden>();
    return branches.set(step, add(branches.get(step), rest));
  };
  return paths.reduce<Hidden>(add, new Map());
}

/** The item that stands for the same thing on the other side. */
function counterpart(other: Json | undefined, step: string | number, value: Json | undefined): Json | undefined {
  const name = dig(value, 'name');
  const named = typeof step === 'number' && name !== undefined && Array.isArray(other);
  return named ? other.find((item) => dig(item, 'name') === name) : dig(other, step);
}

function maskSide(
  side: KubeObject,
  otherSide: KubeObject | undefined,
  tree: Hidden,
  changedMask: string,
  redact: Redact,
): KubeObject {
  const visit = (value: Json, other: Json | undefined, hidden: Hidden | undefined): Json => {
    const visitChild = (child: Json, step: string | number): Json =>
      visit(child, counterpart(other, step, child), hidden === true || hidden?.get(step));
    if (Array.isArray(value)) return value.map(visitChild);
    if (isJsonObject(value)) {
      const copy: JsonObject = {};
      for (const [key, child] of Object.entries(value))
        if (child !== undefined) setKey(copy, key, visitChild(child, key));
      return copy;
    }
    const hasChanged = other !== undefined && !sameJson(value, other);
    if (hidden === true) return hasChanged ? changedMask : MASK;
    const shown = redact(String(value));
    // What stands in the place of a secret is likely an earlier or later secret.
    if (hasChanged && typeof other !== 'object' && redact(String(other)) !== String(other)) {
      if (shown === String(value) || shown === redact(String(other))) return changedMask;
    }
    return shown === String(value) ? value : shown;
  };
  return visit(side, otherSide, tree) as KubeObject;
}

/** Copies for display, with secret values hidden in a way that still shows which of them change. */
export function maskSides({ before, after }: Sides, redact: Redact): Sides {
  const tree = treeOf([before, after].flatMap((side) => (side ? hiddenPaths(side) : [])));
  return {
    before: before && maskSide(before, after, tree, MASK_BEFORE, redact),
    after: after && maskSide(after, before, tree, MASK_AFTER, redact),
  };
}

/** The values that an object's annotations call sensitive. */
export function sensitiveValuesOf(object: KubeObject): string[] {
  const leaves = (value: Json | undefined): string[] => {
    if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leaves);
    return typeof value === 'string' ? [value] : [];
  };
  const { sensitive, sensitivePaths } = readPolicy(object, 'object');
  const paths = sensitivePaths.flatMap((path) => matchPaths(path, object));
  return [...(sensitive ? [['data']] : []), ...paths].flatMap((path) => leaves(dig(object, ...path)));
}
