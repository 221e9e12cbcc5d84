import type { Value } from '../../base/value.ts';
import { deepEqual, isTrue, kindOf, typeOf } from '../reflect.ts';
import { type FunctionTable, fixed, variadic } from './define.ts';

export const LOGIC_FUNCTIONS: FunctionTable = {
  default: variadic(
    ['any'],
    'any',
    (fallback: Value, given: Value = null): Value => (isTrue(given) ? given : fallback),
  ),
  empty: fixed(['any'], (value: Value): boolean => !isTrue(value)),
  coalesce: variadic([], 'any', (...values: Value[]): Value => values.find(isTrue) ?? null),
  all: variadic([], 'any', (...values: Value[]): boolean => values.every(isTrue)),
  any: variadic([], 'any', (...values: Value[]): boolean => values.some(isTrue)),
  ternary: fixed(['any', 'any', 'bool'], (yes: Value, no: Value, condition: boolean): Value => (condition ? yes : no)),
  typeOf: fixed(['any'], typeOf),
  typeIs: fixed(['string', 'any'], (type: string, value: Value): boolean => typeOf(value) === type),
  typeIsLike: fixed(['string', 'any'], (type: string, value: Value): boolean =>
    [type, `*${type}`].includes(typeOf(value)),
  ),
  kindOf: fixed(['any'], kindOf),
  kindIs: fixed(['string', 'any'], (kind: string, value: Value): boolean => kindOf(value) === kind),
  deepEqual: fixed(['any', 'any'], deepEqual),
};
