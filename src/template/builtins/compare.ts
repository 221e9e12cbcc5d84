import { compareStrings } from '../../base/go-string.ts';
import { GoInt, GoObject, type Value } from '../../base/value.ts';
import { deepEqual, kindOf, typeOf } from '../reflect.ts';

type Basic = string | number | bigint | boolean;

/** All types of integer compare with one another, but not with floats. */
function basic(value: Value): Basic | undefined {
  if (typeof value !== 'object') return value;
  if (value instanceof GoInt) return value.value;
  return value instanceof GoObject && value.underlying ? basic(value.underlying()) : undefined;
}

function incompatible(a: Value, b: Value): Error {
  return new Error(`incompatible types for comparison: ${typeOf(a)} and ${typeOf(b)}`);
}

function isNil(value: Value): boolean {
  return value === null || ((value instanceof Map || Array.isArray(value)) && Boolean(value.isNil));
}

export function equals(a: Value, b: Value): boolean {
  const left = basic(a);
  const right = basic(b);
  if (typeof left !== typeof right) {
    if (a === null || b === null) return false;
    throw incompatible(a, b);
  }
  if (left !== undefined) return left === right;
  const kind = kindOf(a);
  if (a !== null && b !== null && kind !== kindOf(b))
    throw new Error(`non-comparable types ${typeOf(a)} and ${typeOf(b)}`);
  if (isNil(a) || isNil(b)) return isNil(a) === isNil(b);
  if (kind === 'map' || kind === 'slice') throw new Error(`non-comparable type ${typeOf(b)}`);
  return kind === 'ptr' ? a === b : deepEqual(a, b);
}

export function isLess(a: Value, b: Value): boolean {
  const left = basic(a);
  const right = basic(b);
  if (left !== undefined && right !== undefined) {
    if (typeof left !== typeof right) throw incompatible(a, b);
    if (typeof left === 'string') return compareStrings(left, right as string) < 0;
    if (typeof left !== 'boolean') return left < (right as number | bigint);
  }
  throw new Error('invalid type for comparison');
}
