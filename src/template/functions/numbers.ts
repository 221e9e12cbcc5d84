import { type GoFunction, GoInt, type Value, type ValueList } from '../../base/value.ts';
import { formatValue } from '../fmt/index.ts';
import { checkListLength } from '../limits.ts';
import { parseDecimalInteger, parseIntegerLiteral, toFloat64, toInt64 } from './cast.ts';
import { add, type Decimal, divide, multiply, subtract, toDecimal, toNumber } from './decimal.ts';
import { type FunctionTable, fixed, variadic } from './define.ts';
import { typedList } from './go-types.ts';

const max = integerChain((a, b) => (a - b < 0n ? b : a));
const sum = onIntegers((a, b) => a + b);
const decimalSum = onDecimals(add);

export const NUMBER_FUNCTIONS: FunctionTable = {
  int: fixed(['any'], (value: Value): GoInt => new GoInt(toInt64(value))),
  int64: fixed(['any'], toInt64),
  float64: fixed(['any'], toFloat64),
  atoi: fixed(['string'], (text: string): GoInt => new GoInt(parseDecimalInteger(text))),
  toDecimal: fixed(['any'], parseOctal),

  add: variadic([], 'any', (...values: Value[]): bigint => sum(0n, ...values)),
  add1: fixed(['any'], (value: Value): bigint => sum(value, 1n)),
  sub: integerPair((a, b) => a - b),
  mul: integerChain((a, b) => a * b),
  div: integerPair((a, b) => a / divisor(b)),
  mod: integerPair((a, b) => a % divisor(b)),
  max,
  biggest: max,
  min: integerChain((a, b) => (a - b > 0n ? b : a)),

  addf: variadic([], 'any', (...values: Value[]): number => decimalSum(0, ...values)),
  add1f: fixed(['any'], (value: Value): number => decimalSum(value, 1)),
  subf: variadic(['any'], 'any', onDecimals(subtract)),
  mulf: variadic(['any'], 'any', onDecimals(multiply)),
  divf: variadic(['any'], 'any', onDecimals(divide)),
  maxf: extreme(Math.max, Number.POSITIVE_INFINITY),
  minf: extreme(Math.min, Number.NEGATIVE_INFINITY),
  floor: fixed(['any'], (value: Value): number => Math.floor(toFloat64(value))),
  ceil: fixed(['any'], (value: Value): number => Math.ceil(toFloat64(value))),
  round: variadic(['any', 'int'], 'float64', round),

  until: fixed(['int'], (count: number): ValueList => intList(0, count, Math.sign(count))),
  untilStep: fixed(['int', 'int', 'int'], intList),
  seq: variadic([], 'int', seq),
};

type IntegerOperator = (a: bigint, b: bigint) => bigint;

function integerPair(combine: IntegerOperator): GoFunction {
  return fixed(['any', 'any'], onIntegers(combine));
}

function integerChain(combine: IntegerOperator): GoFunction {
  return variadic(['any'], 'any', onIntegers(combine));
}

function onIntegers(combine: IntegerOperator): (...values: Value[]) => bigint {
  return (...values: Value[]): bigint => values.map(toInt64).reduce((a, b) => BigInt.asIntN(64, combine(a, b)));
}

function onDecimals(combine: (a: Decimal, b: Decimal) => Decimal): (...values: Value[]) => number {
  return (...values: Value[]): number => toNumber(values.map(toFloat64).map(toDecimal).reduce(combine));
}

/** In Go, the infinity that would win wins even over NaN. */
function extreme(pick: (...values: number[]) => number, infinity: number): GoFunction {
  return variadic(['any'], 'any', (...values: Value[]): number => {
    const floats = values.map(toFloat64);
    return floats.includes(infinity) ? infinity : pick(...floats);
  });
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new Error('integer divide by zero');
  return value;
}

function parseOctal(value: Value): bigint {
  const [, sign, digits] = /^([-+]?)([0-7]+)$/.exec(formatValue(value)) ?? [];
  return (digits ? parseIntegerLiteral(`${sign}0${digits}`) : undefined) ?? 0n;
}

/** As in Sprig, a negative number always rounds down. */
function round(value: Value, places: number, threshold = 0.5): number {
  const scale = Number(`1e${places}`);
  const scaled = scale * toFloat64(value);
  return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
}

function range(start: number, stop: number, step: number): number[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  checkListLength(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

function intList(start: number, stop: number, step: number): ValueList {
  return typedList(
    '[]int',
    range(start, stop, step).map((value) => new GoInt(value)),
  );
}

/** `seq END`, `seq START END` or `seq START STEP END`, with END included. */
function seq(...args: number[]): string {
  const end = args.at(-1);
  if (end === undefined || args.length > 3) return '';
  const start = args.length === 1 ? 1 : (args[0] as number);
  const direction = end < start ? -1 : 1;
  return range(start, end + direction, args.length === 3 ? (args[1] as number) : direction).join(' ');
}
