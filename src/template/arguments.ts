import { type GoFunction, GoInt, type ParamType, type Value } from '../base/value.ts';
import { typeOf } from './reflect.ts';
import type { Operand } from './syntax/program.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = { map: 'map[string]interface {}', list: '[]interface {}' };

/** An argument that does not suit its function. */
export class ArgumentError extends Error {
  /** The parameter's type, unless the number of arguments is wrong. */
  readonly expected: string | undefined;
  readonly isUnset: boolean;

  constructor(message: string, expected?: string, isUnset = false) {
    super(message);
    this.expected = expected;
    this.isUnset = isUnset;
  }
}

/** Checks and converts `args` in place, as text/template does. `constants` has a bit for each written as one. */
export function convertArguments(
  name: string,
  { params, rest }: GoFunction,
  args: Operand[],
  constants: number,
): never[] {
  if (rest ? args.length < params.length : args.length !== params.length) {
    const wanted = `${rest ? 'at least ' : ''}${params.length}`;
    throw new ArgumentError(`wrong number of args for ${name}: want ${wanted} got ${args.length}`);
  }
  for (let at = 0; at < args.length; at++) {
    const type = (at < params.length ? params[at] : rest) as ParamType;
    const arg = args[at];
    if (type === 'any') args[at] = arg ?? null;
    else if (type !== 'string' || typeof arg !== 'string')
      args[at] = convertArgument(arg, type, (constants & (1 << at)) !== 0);
  }
  return args as never[];
}

/** One argument as a `GoFunction` takes it. A constant may serve as any type of number that can hold it. */
function convertArgument(value: Operand, type: ParamType, isConstant: boolean): Value {
  if (type === 'any') return value ?? null;
  const expected = typeof type === 'string' ? (TYPE_NAMES[type] ?? type) : type.goType;
  if (value === undefined) return nilOf(expected);
  const converted = isConstant ? convertConstant(value, expected) : undefined;
  if (converted !== undefined) return converted;

  const actual = typeOf(value);
  if (actual === expected) return value instanceof GoInt && typeof type === 'string' ? Number(value.value) : value;
  // Helm's own type for values has the plain map under it.
  if (type === 'map' && actual.endsWith('.Values')) return value;
  const got = value === null ? 'interface {}' : actual;
  throw new ArgumentError(`wrong type for value; expected ${expected}; got ${got}`, expected, value === null);
}

function convertConstant(value: Value, type: string): Value | undefined {
  const number = value instanceof GoInt ? Number(value.value) : value;
  if (typeof number !== 'number') return undefined;
  if (type === 'float64') return number;
  if (!Number.isInteger(number) || Math.abs(number) > 2 ** 63) return undefined;
  if (type === 'int64') return value instanceof GoInt ? value.value : BigInt(number);
  if (type === 'uint32' && number >= 0) return number >>> 0;
  return type === 'int' ? number : undefined;
}

function nilOf(type: string): Value {
  const goType = Object.values(TYPE_NAMES).includes(type) ? undefined : type;
  if (type.startsWith('map[')) return Object.assign(new Map(), { goType, isNil: true });
  if (type.startsWith('[]')) return Object.assign([], { goType, isNil: true });
  throw new ArgumentError(`invalid value; expected ${type}`, type, true);
}
