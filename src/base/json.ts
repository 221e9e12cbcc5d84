/** Plain data. A `bigint` appears only for an integer that a `number` cannot hold exactly. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Assigns an own property, also when the key is `__proto__`. */
export function setKey(object: JsonObject, key: string, value: Json | undefined): void {
  if (key === '__proto__') {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    object[key] = value;
  }
}

/** Follows own keys, and gives undefined where the path ends early. */
export function dig(value: unknown, ...path: readonly (string | number)[]): Json | undefined {
  let current = value;
  for (const key of path) {
    if (typeof current !== 'object' || current === null || !Object.hasOwn(current, key)) return undefined;
    current = (current as Record<string | number, unknown>)[key];
  }
  return current as Json | undefined;
}

export function digString(value: unknown, ...path: readonly (string | number)[]): string | undefined {
  const found = dig(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export function digNumber(value: unknown, ...path: readonly (string | number)[]): number | undefined {
  const found = dig(value, ...path);
  return typeof found === 'number' ? found : undefined;
}

/** The objects of the list at that path; none if it is not a list. */
export function digObjects(value: unknown, ...path: readonly (string | number)[]): JsonObject[] {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found.filter(isJsonObject) : [];
}

/** As `JSON.stringify`, but writes a `bigint` with all its digits. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringifyWithBigints(value);
  }
}

function stringifyWithBigints(value: unknown): string {
  if (typeof value === 'bigint') return value.toString();
  if (Array.isArray(value)) return `[${value.map(stringifyWithBigints).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value ?? null);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${stringifyWithBigints(member)}`).join(',')}}`;
}

export type JsonPathSteps = readonly (string | number)[];

/** Deep equality, where key order does not matter and an undefined member is no member. */
export function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  for (const key in a) if (!sameJson(a[key], Object.hasOwn(b, key) ? b[key] : undefined)) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** A copy with `value` at the path, or without the path if `value` is undefined. It shares all that is untouched. */
export function withPath<T extends Json>(root: T, path: JsonPathSteps, value: Json | undefined): T {
  const [key, ...rest] = path;
  if (key === undefined) return value as T;
  const child = dig(root, key);
  if (value === undefined && child === undefined) return root;
  const replacement = withPath(child ?? (typeof rest[0] === 'number' ? [] : {}), rest, value) as Json | undefined;
  if (Array.isArray(root)) {
    return (
      replacement === undefined ? root.toSpliced(Number(key), 1) : root.toSpliced(Number(key), 1, replacement)
    ) as T;
  }
  const copy: JsonObject = isJsonObject(root) ? { ...root } : {};
  if (replacement === undefined) delete copy[key];
  else setKey(copy, String(key), replacement);
  return copy as T;
}

/** The same text for the same data, whatever the order of its keys. */
export function canonicalJson(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isJsonObject(value)) return stringifyJson(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)
    .join(',')}}`;
}
