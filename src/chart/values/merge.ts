import type { Value, ValueMap } from '../../base/value.ts';

export function isTable(value: Value | undefined): value is ValueMap {
  return value instanceof Map;
}

/** As for several `-f` files: maps merge, and anything else in `over` replaces, a null too. Neither is changed. */
export function mergeValues(base: ValueMap, over: ValueMap): ValueMap {
  const merged: ValueMap = new Map(base);
  for (const [key, value] of over) {
    const earlier = merged.get(key);
    merged.set(key, isTable(earlier) && isTable(value) ? mergeValues(earlier, value) : value);
  }
  return merged;
}

/** The value at a path with dots, such as `redis.enabled`. */
export function valueAt(values: ValueMap, path: string): Value | undefined {
  let found: Value | undefined = values;
  for (const key of path.split('.')) found = isTable(found) ? found.get(key) : undefined;
  return found;
}
