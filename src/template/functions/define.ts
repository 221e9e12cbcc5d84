import { isDavitError } from '../../base/errors.ts';
import type { GoFunction, ParamType, Value, ValueList, ValueMap } from '../../base/value.ts';

export type FunctionTable = Readonly<Record<string, GoFunction>>;

interface ArgumentTypes {
  any: Value;
  string: string;
  bool: boolean;
  int: number;
  int64: bigint;
  uint32: number;
  float64: number;
  map: ValueMap;
  list: ValueList;
}

type Argument<Param> = Param extends keyof ArgumentTypes ? ArgumentTypes[Param] : never;
type Arguments<Params extends readonly ParamType[]> = { [At in keyof Params]: Argument<Params[At]> };

/** The compiler checks that `call` takes what `params` declares. */
export function fixed<const Params extends readonly ParamType[]>(
  params: Params,
  call: (...args: Arguments<Params>) => Value,
): GoFunction {
  return { params, call: call as GoFunction['call'] };
}

export function variadic<const Params extends readonly ParamType[], const Rest extends ParamType>(
  params: Params,
  rest: Rest,
  call: (...args: [...Arguments<Params>, ...Argument<Rest>[]]) => Value,
): GoFunction {
  return { params, rest, call: call as unknown as GoFunction['call'] };
}

/** Gives each function a second name, such as `mustFirst`. In a template, a panic and an error are the same. */
export function withMustForms(table: FunctionTable): FunctionTable {
  const both = { ...table };
  for (const [name, definition] of Object.entries(table)) {
    both[`must${name.charAt(0).toUpperCase()}${name.slice(1)}`] = definition;
  }
  return both;
}

/** For the functions that swallow errors. A limit, davit's own or the JavaScript engine's, is never swallowed. */
export function recover<T>(work: () => T, fallback: (error: Error) => T): T {
  try {
    return work();
  } catch (error) {
    if (isDavitError(error, 'limit') || error instanceof RangeError) throw error;
    return fallback(error as Error);
  }
}
