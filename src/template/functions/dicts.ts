import { sortedKeys } from '../../base/go-string.ts';
import type { Value, ValueList, ValueMap } from '../../base/value.ts';
import { cloneValue } from '../../base/value-json.ts';
import { typeOf } from '../reflect.ts';
import { toText } from './cast.ts';
import { type FunctionTable, fixed, variadic, withMustForms } from './define.ts';
import { asPlainMap, stringList } from './go-types.ts';
import { mergeAll } from './merge.ts';

export const DICT_FUNCTIONS: FunctionTable = {
  dict: variadic([], 'any', dict),
  get: fixed(['map', 'string'], (map: ValueMap, key: string): Value => valueOr(map, key, '')),
  hasKey: fixed(['map', 'string'], (map: ValueMap, key: string): boolean => map.has(key)),
  dig: variadic([], 'any', dig),
  set: fixed(['map', 'string', 'any'], (map: ValueMap, key: string, value: Value): ValueMap => {
    if (map.isNil) throw new Error('assignment to entry in nil map');
    map.set(key, value);
    return asPlainMap(map);
  }),
  unset: fixed(['map', 'string'], (map: ValueMap, key: string): ValueMap => {
    map.delete(key);
    return asPlainMap(map);
  }),
  keys: variadic([], 'map', (...maps: ValueMap[]): ValueList => stringList(maps.flatMap(sortedKeys))),
  values: fixed(['map'], (map: ValueMap): ValueList => sortedKeys(map).map((key) => valueOr(map, key, null))),
  pluck: variadic(
    ['string'],
    'map',
    (key: string, ...maps: ValueMap[]): ValueList =>
      maps.map((map) => map.get(key)).filter((value) => value !== undefined),
  ),
  pick: variadic(
    ['map'],
    'string',
    (map: ValueMap, ...keys: string[]): ValueMap =>
      new Map(keys.filter((key) => map.has(key)).map((key) => [key, valueOr(map, key, null)])),
  ),
  omit: variadic(['map'], 'string', (map: ValueMap, ...keys: string[]): ValueMap => {
    const rest = new Map(map);
    for (const key of keys) rest.delete(key);
    return rest;
  }),
  ...withMustForms({
    merge: variadic(
      ['map'],
      'map',
      (target: ValueMap, ...sources: ValueMap[]): ValueMap => mergeAll(target, sources, false),
    ),
    mergeOverwrite: variadic(
      ['map'],
      'map',
      (target: ValueMap, ...sources: ValueMap[]): ValueMap => mergeAll(target, sources, true),
    ),
    deepCopy: fixed(['any'], (value: Value): Value => {
      if (value === null) throw new Error('cannot copy nil');
      return cloneValue(value);
    }),
  }),
};

/** Unlike `??`, keeps a nil that is present. */
function valueOr(map: ValueMap, key: string, fallback: Value): Value {
  const value = map.get(key);
  return value === undefined ? fallback : value;
}

function dict(...pairs: Value[]): ValueMap {
  const map: ValueMap = new Map();
  for (let at = 0; at < pairs.length; at += 2) {
    map.set(toText(pairs[at] as Value), at + 1 < pairs.length ? (pairs[at + 1] as Value) : '');
  }
  return map;
}

function dig(...args: Value[]): Value {
  if (args.length < 3) throw new Error('dig needs at least three arguments');
  const keys = args.slice(0, -2);
  for (const key of keys) assertType(key, 'string');
  let value = args.at(-1) as Value;
  for (const key of keys) {
    assertType(value, 'map[string]interface {}');
    const found = (value as ValueMap).get(key as string);
    if (found === undefined) return args.at(-2) as Value;
    value = found;
  }
  return value;
}

function assertType(value: Value, type: string): void {
  if (typeOf(value) === type) return;
  throw new Error(`interface conversion: interface {} is ${value === null ? 'nil' : typeOf(value)}, not ${type}`);
}
