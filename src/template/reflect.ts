import { GoBytes, GoInt, GoObject, type Value, type ValueList, type ValueMap } from '../base/value.ts';
import { checkDepth } from './limits.ts';

/** As `%T` prints it. */
export function typeOf(value: Value): string {
  switch (typeof value) {
    case 'string':
      return 'string';
    case 'boolean':
      return 'bool';
    case 'number':
      return 'float64';
    case 'bigint':
      return 'int64';
  }
  if (value === null) return '<nil>';
  return value.goType ?? (Array.isArray(value) ? '[]interface {}' : 'map[string]interface {}');
}

/** The name of the value's `reflect.Kind`. */
export function kindOf(value: Value): string {
  if (value === null) return 'invalid';
  if (value instanceof Map) return 'map';
  if (Array.isArray(value)) return 'slice';
  return value instanceof GoObject ? value.kind : typeOf(value);
}

/** Truth as `if` sees it. A struct is always true. */
export function isTrue(value: Value | undefined): boolean {
  if (typeof value !== 'object') return typeof value === 'number' ? value !== 0 : Boolean(value);
  if (value === null) return false;
  if (value instanceof Map) return value.size > 0;
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof GoInt) return value.value !== 0n;
  if (value instanceof GoBytes) return value.bytes.length > 0;
  return value.underlying ? isTrue(value.underlying()) : true;
}

/** `reflect.DeepEqual`: values of different types are never equal. */
export function deepEqual(a: Value, b: Value, depth = 0): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (typeOf(a) !== typeOf(b)) return false;
  if (a instanceof GoInt) return a.value === (b as GoInt).value;
  checkDepth(depth);
  if (a instanceof GoObject) return deepEqual(a.toData(), (b as GoObject).toData(), depth + 1);
  if (Boolean(a.isNil) !== Boolean((b as ValueList | ValueMap).isNil)) return false;
  if (Array.isArray(a)) {
    const list = b as ValueList;
    return a.length === list.length && a.every((item, at) => deepEqual(item, list[at] as Value, depth + 1));
  }
  const map = b as ValueMap;
  if (a.size !== map.size) return false;
  for (const [key, member] of a) {
    const other = map.get(key);
    if (other === undefined || !deepEqual(member, other, depth + 1)) return false;
  }
  return true;
}
