import type { Value, ValueMap } from '../../base/value.ts';

export function isTable(value: Value | undefined): value is ValueMap {
  return value instanceof Map;
}

/** As for several `-f` files: maps merge, and anything else in `over` replaces, a null too. It uses `over` up. */
export function mergeInto(values: ValueMap, over: ValueMap): void {
  for (const [key, value] of over) {
    const earlier = values.get(key);
    if (isTable(earlier) && isTable(value)) mergeInto(earlier, value);
    else values.set(key, value);
  }
}

/** The value at a path with dots, such as `redis.enabled`. */
export function valueAt(values: ValueMap, path: string): Value | undefined {
  let found: Value | undefined = values;
  for (const key of path.split('.')) found = isTable(found) ? found.get(key) : undefined;
  return found;
}
