import { bytesToString, stringToBytes } from '../../base/go-string.ts';
import { GoInt } from '../../base/value.ts';

const ESCAPE = /\\(?:x([\da-fA-F]{2})|([0-3][0-7]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/g;
const SIMPLE_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};

/** The content of a `"string"` or `'c'`, or undefined if it has an escape that Go does not know. */
export function unquote(quoted: string): string | undefined {
  const content = quoted.slice(1, -1);
  if (!content.includes('\\')) return content;
  let valid = true;
  const text = content.replace(ESCAPE, (_, hex, octal, short, long, other: string | undefined) => {
    if (other !== undefined) {
      valid &&= other === quoted[0] || other in SIMPLE_ESCAPES;
      return SIMPLE_ESCAPES[other] ?? other;
    }
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(hex ?? short ?? long, 16);
    if (hex || octal) return quoted[0] === "'" ? String.fromCharCode(code) : bytesToString(Uint8Array.of(code));
    valid &&= code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid ? String.fromCodePoint(code) : '';
  });
  if (!valid) return undefined;
  // Escaped bytes may together form a character.
  return text.isWellFormed() ? text : bytesToString(stringToBytes(text));
}

const INTEGER = /^(?:0[xX](?:_?[\da-fA-F])+|0[bB](?:_?[01])+|0[oO](?:_?[0-7])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/;
const DECIMAL = /^(?:\d(?:_?\d)*(?:\.(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:[eE][+-]?\d(?:_?\d)*)?$/;
const HEX_FLOAT = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;
const LONGEST_NUMBER = 1000;

/** An int or a float64, as the spelling says; a `bigint` if it fits only uint64; undefined if it is no number. */
export function parseNumber(text: string): GoInt | number | bigint | undefined {
  if (text.length < 16 && String(Number.parseInt(text, 10)) === text) return new GoInt(Number(text));
  if (text.length > LONGEST_NUMBER) return undefined;
  const negative = text.startsWith('-');
  const unsigned = text.replace(/^[+-]/, '');
  const digits = unsigned.replaceAll('_', '');
  if (INTEGER.test(unsigned)) {
    const integer = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (negative ? -1n : 1n);
    if (BigInt.asIntN(64, integer) === integer) return new GoInt(integer);
    return BigInt.asUintN(64, integer) === integer ? integer : undefined;
  }
  const float = DECIMAL.test(unsigned) && /[.eE]/.test(digits) ? Number(digits) : parseHexFloat(digits);
  if (!Number.isFinite(float)) return undefined;
  return negative ? -float : float;
}

function parseHexFloat(text: string): number {
  const [, whole, fraction = '', exponent] = HEX_FLOAT.exec(text) ?? [];
  return Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
}
