import type { JsonObject } from '../base/json.ts';
import type { Value, ValueMap } from '../base/value.ts';
import { valueFromJson, valueToJson } from '../base/value-json.ts';
import type { RecordExtras, ReleaseRecord } from './record.ts';

type Integers = NonNullable<RecordExtras['integers']>;
type Path = (string | number)[];

/** From here on, a float prints in another form than an integer. */
const PRINTS_WITH_EXPONENT = 1e6;

function leavesOf(value: Value, path: Path = []): [Path, Value][] {
  if (value instanceof Map) return [...value].flatMap(([key, child]) => leavesOf(child, [...path, key]));
  return Array.isArray(value) ? value.flatMap((item, index) => leavesOf(item, [...path, index])) : [[path, value]];
}

export function valuesToRecord(values: ValueMap): { config: JsonObject; integers: Integers } {
  const integers = leavesOf(values).flatMap(
    ([path, leaf]): Integers => (typeof leaf === 'bigint' ? [[path, String(leaf)]] : []),
  );
  return { config: valueToJson(values) as JsonObject, integers };
}

/** Helm does not note which numbers were integers, but a large one shows in the manifest which way it printed. */
function inferIntegers(values: ValueMap, manifest: string): Integers {
  return leavesOf(values).flatMap(([path, leaf]): Integers => {
    if (typeof leaf !== 'number' || !Number.isSafeInteger(leaf) || Math.abs(leaf) < PRINTS_WITH_EXPONENT) return [];
    const asFloat = leaf.toExponential().replace(/e\+(\d)$/, 'e+0$1');
    return manifest.includes(String(leaf)) && !manifest.includes(asFloat) ? [[path, String(leaf)]] : [];
  });
}

/** The user's values of a revision, with the types that they were rendered with. */
export function valuesFromRecord({ config, davit, manifest = '' }: ReleaseRecord): ValueMap {
  const values = valueFromJson(config ?? {}, 'float64') as ValueMap;
  const childOf = (parent: Value | undefined, step: string | number): Value | undefined =>
    parent instanceof Map ? parent.get(String(step)) : Array.isArray(parent) ? parent[Number(step)] : undefined;
  for (const [path, digits] of davit?.integers ?? inferIntegers(values, manifest)) {
    const parent = path.slice(0, -1).reduce(childOf, values);
    if (parent instanceof Map) parent.set(String(path.at(-1)), BigInt(digits));
    else if (Array.isArray(parent)) parent[Number(path.at(-1))] = BigInt(digits);
  }
  return values;
}

/** The dotted paths of the values in `earlier` that `current` does not have. */
export function droppedValues(earlier: Value, current: Value | undefined, path: readonly string[] = []): string[] {
  if (!(earlier instanceof Map) || (earlier.size === 0 && path.length > 0))
    return current === undefined ? [path.join('.')] : [];
  if (current !== undefined && !(current instanceof Map)) return [];
  return [...earlier].flatMap(([key, child]) => droppedValues(child, current?.get(key), [...path, key]));
}
