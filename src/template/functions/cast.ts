import { bytesToString } from '../../base/go-string.ts';
import { GoBytes, GoInt, GoObject, type Value } from '../../base/value.ts';
import { formatValue } from '../fmt/index.ts';
import { itemsOf } from './go-types.ts';

export const MAX_INT64 = 0x7fff_ffff_ffff_ffffn;
export const MIN_INT64: bigint = -MAX_INT64 - 1n;

const INTEGER = /^([-+]?)(0[xX][\da-fA-F_]+|0[bB][01_]+|0[oO]?[0-7_]+|0|[1-9][\d_]*)$/;
const DECIMAL_FLOAT = /^[-+]?(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:e[-+]?\d[\d_]*)?$/i;
const HEX_FLOAT = /^([-+]?)0x(?=_?\.?[\da-f])([\da-f_]*)(?:\.([\da-f_]*))?p([-+]?\d[\d_]*)$/i;

/** Sprig's text form of any value. */
export function toText(value: Value): string {
  return value instanceof GoBytes ? bytesToString(value.bytes) : formatValue(value);
}

/** A list's items as text, without its nils. Any other value counts as a list of one. */
export function toTexts(value: Value): string[] {
  return (itemsOf(value) ?? [value]).filter((item) => item !== null).map(toText);
}

/** What cannot be converted is 0. */
export function toInt64(value: Value): bigint {
  switch (typeof value) {
    case 'bigint':
      return value;
    case 'boolean':
      return BigInt(value);
    case 'number':
      // Go leaves overflow to the processor; this is what x86-64 gives.
      return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : MIN_INT64;
    case 'string':
      return parseIntegerLiteral(value.replace(/\.0+\.*$/, '')) ?? 0n;
    default:
      return BigInt.asIntN(64, integerOf(value));
  }
}

/** What cannot be converted is 0. */
export function toFloat64(value: Value): number {
  if (typeof value === 'string') return parseFloatLiteral(value) ?? 0;
  return Number(typeof value === 'object' ? integerOf(value) : value);
}

/** `strconv.ParseInt` in base 10 with its error ignored: 0 for bad syntax, and the nearest int64 on overflow. */
export function parseDecimalInteger(text: string): bigint {
  if (!/^[-+]?\d+$/.test(text)) return 0n;
  if (Math.abs(Number(text)) > 1e19) return text.startsWith('-') ? MIN_INT64 : MAX_INT64;
  const value = BigInt(text);
  return value > MAX_INT64 ? MAX_INT64 : value < MIN_INT64 ? MIN_INT64 : value;
}

/** An int64 in Go's syntax: `0x1f`, `0b11`, `0644`, `1_000`. */
export function parseIntegerLiteral(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits === undefined || /__|_$/.test(digits)) return undefined;
  const literal = digits.replaceAll('_', '').replace(/^0(?=\d)/, '0o');
  if (Number(literal) > 2 ** 63) return undefined;
  const value = sign === '-' ? -BigInt(literal) : BigInt(literal);
  return value === BigInt.asIntN(64, value) ? value : undefined;
}

function parseFloatLiteral(text: string): number | undefined {
  if (/^[-+]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return Number.NaN;
  const isDecimal = DECIMAL_FLOAT.test(text) && !/\D_|_(?!\d)/.test(text);
  const value = isDecimal ? Number(text.replaceAll('_', '')) : parseHexFloat(text);
  return Number.isFinite(value) ? value : undefined;
}

function parseHexFloat(text: string): number {
  if (!HEX_FLOAT.test(text) || /[^\da-fx]_|_(?![\da-f])/i.test(text)) return Number.NaN;
  const [, sign, whole, fraction = '', exponent] = HEX_FLOAT.exec(text.replaceAll('_', '')) ?? [];
  return (sign === '-' ? -1 : 1) * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
}

function integerOf(value: Value): bigint {
  // A month or a weekday converts, but a duration does not.
  const plain = value instanceof GoObject && value.kind === 'int' ? value.underlying?.() : value;
  return plain instanceof GoInt ? plain.value : 0n;
}
