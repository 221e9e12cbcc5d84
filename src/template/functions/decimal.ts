import { formatFloat } from '../fmt/index.ts';

/** Exactly `digits` × 10^`exponent`. Sprig's float arithmetic is decimal, so `addf 0.1 0.2` is 0.3. */
export interface Decimal {
  digits: bigint;
  exponent: number;
}

const DIVISION_PLACES = 16;

/** By the shortest digits that identify the float. */
export function toDecimal(value: number): Decimal {
  if (!Number.isFinite(value)) throw new Error(`Cannot create a Decimal from ${formatFloat(value)}`);
  const [mantissa = '', exponent] = value.toExponential().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

export function toNumber({ digits, exponent }: Decimal): number {
  return Number(`${digits}e${exponent}`);
}

export function add(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { digits: digitsAt(a, exponent) + digitsAt(b, exponent), exponent };
}

export function subtract(a: Decimal, b: Decimal): Decimal {
  return add(a, { ...b, digits: -b.digits });
}

export function multiply(a: Decimal, b: Decimal): Decimal {
  return { digits: a.digits * b.digits, exponent: a.exponent + b.exponent };
}

/** Rounds half away from zero. */
export function divide(a: Decimal, b: Decimal): Decimal {
  if (b.digits === 0n) throw new Error('decimal division by 0');
  const exponent = Math.min(a.exponent, b.exponent);
  const doubled = (2n * digitsAt(a, exponent - DIVISION_PLACES)) / digitsAt(b, exponent);
  return { digits: doubled / 2n + (doubled % 2n), exponent: -DIVISION_PLACES };
}

function digitsAt(value: Decimal, exponent: number): bigint {
  return value.digits * 10n ** BigInt(value.exponent - exponent);
}
