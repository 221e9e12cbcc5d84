import { checkDepth } from './budget.ts';
import { type Json, type JsonObject, setKey } from './json.ts';
import { GoInt, GoObject, type Value, type ValueList, type ValueMap } from './value.ts';

/** `numbers` says what a whole number becomes: float64 as in values files, or int64 as in Kubernetes objects. */
export function valueFromJson(json: Json | undefined, numbers: 'float64' | 'int64', depth = 0): Value {
  if (typeof json === 'number') return numbers === 'int64' && Number.isSafeInteger(json) ? BigInt(json) : json;
  if (typeof json === 'bigint') return numbers === 'int64' ? json : Number(json);
  if (typeof json !== 'object' || json === null) return json ?? null;
  checkDepth(depth);
  if (Array.isArray(json)) return json.map((item) => valueFromJson(item, numbers, depth + 1));
  const map: ValueMap = new Map();
  for (const key of Object.keys(json)) {
    if (json[key] !== undefined) map.set(key, valueFromJson(json[key], numbers, depth + 1));
  }
  return map;
}

export function valueToJson(value: Value, depth = 0): Json {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof GoInt) return valueToJson(value.value);
  checkDepth(depth);
  if (value instanceof GoObject) return valueToJson(value.toData(), depth + 1);
  if (value.isNil) return null;
  if (Array.isArray(value)) return value.map((item) => valueToJson(item, depth + 1));
  const object: JsonObject = {};
  value.forEach((member, key) => {
    setKey(object, key, valueToJson(member, depth + 1));
  });
  return object;
}

/** Copies maps and lists at every level, with their Go types. Other values do not change, so they are shared. */
export function cloneValue<T extends Value>(value: T, depth = 0): T {
  if (!(value instanceof Map || Array.isArray(value))) return value;
  checkDepth(depth);
  const copy = Array.isArray(value) ? value.map((item) => cloneValue(item, depth + 1)) : cloneEntries(value, depth);
  return copyType(value, copy) as T;
}

function cloneEntries(map: ValueMap, depth: number): ValueMap {
  const copy: ValueMap = new Map();
  map.forEach((member, key) => {
    copy.set(key, typeof member === 'object' ? cloneValue(member, depth + 1) : member);
  });
  return copy;
}

function copyType(from: ValueMap | ValueList, to: ValueMap | ValueList): ValueMap | ValueList {
  if (from.goType) to.goType = from.goType;
  if (from.isNil) to.isNil = true;
  if (from.methods) to.methods = from.methods;
  return to;
}
