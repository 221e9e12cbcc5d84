import { type Json, type JsonObject, setKey } from '../base/json.ts';
import type { Value, ValueMap } from '../base/value.ts';

/** The form that data is read into. Strings, booleans, null, floats and arrays are the same in all. */
export interface Shape<Data, Mapping extends Data> {
  newMap(): Mapping;
  set(map: Mapping, key: string, value: Data): void;
  integer(value: bigint): Data;
}

export const VALUE_SHAPE: Shape<Value, ValueMap> = {
  newMap: (): ValueMap => new Map(),
  set: (map: ValueMap, key: string, value: Value): void => void map.set(key, value),
  integer: Number,
};

export const JSON_SHAPE: Shape<Json, JsonObject> = {
  newMap: (): JsonObject => ({}),
  set: setKey,
  integer: (value: bigint): Json => (Number.isSafeInteger(Number(value)) ? Number(value) : value),
};
