import { byteLength, stringToBytes } from '../../base/go-string.ts';
import { GoBytes, GoInt, type Value, type ValueMap } from '../../base/value.ts';
import { typeOf } from '../reflect.ts';

export function lengthOf(value: Value): number {
  if (typeof value === 'string') return byteLength(value);
  if (value instanceof Map) return value.size;
  if (Array.isArray(value)) return value.length;
  if (value instanceof GoBytes) return value.bytes.length;
  throw new Error(value === null ? 'len of nil pointer' : `len of type ${typeOf(value)}`);
}

/** What a map gives for a key that it lacks: the zero value of its elements. */
export function missingElement({ goType }: ValueMap): Value {
  if (goType === 'map[string]string') return '';
  return goType === 'engine.files' ? new GoBytes(new Uint8Array()) : null;
}

export function index(collection: Value, ...keys: Value[]): Value {
  if (collection === null) throw new Error('index of untyped nil');
  return keys.reduce(element, collection);
}

function element(collection: Value, key: Value): Value {
  if (collection === null) throw new Error('index of nil pointer');
  if (collection instanceof Map) {
    if (key === null) throw new Error('value is nil; should be of type string');
    if (typeof key !== 'string') throw new Error(`value has type ${typeOf(key)}; should be string`);
    return collection.get(key) ?? missingElement(collection);
  }
  if (Array.isArray(collection)) return collection[position(key, collection.length)] as Value;
  if (typeof collection !== 'string' && !(collection instanceof GoBytes)) {
    throw new Error(`can't index item of type ${typeOf(collection)}`);
  }
  const bytes = typeof collection === 'string' ? stringToBytes(collection) : collection.bytes;
  return new GoInt(bytes[position(key, bytes.length)] as number, 'uint8');
}

function position(key: Value, length: number): number {
  const at = key instanceof GoInt ? key.value : key;
  if (typeof at !== 'bigint')
    throw new Error(`cannot index slice/array with ${key === null ? 'nil' : `type ${typeOf(key)}`}`);
  if (at < 0 || at >= length) throw new Error(`index out of range: ${at}`);
  return Number(at);
}
