import { isAscii, stringToBytes } from '../../base/go-string.ts';
import { checkStringLength } from '../limits.ts';
import { type FloatFormat, formatFloat } from './float.ts';
import { isPrintable, quote, quoteRune } from './quote.ts';

/** One `%` directive. The functions here give undefined for a verb that does not suit their type. */
export interface Directive {
  verb: string;
  plus?: boolean;
  minus?: boolean;
  sharp?: boolean;
  space?: boolean;
  zero?: boolean;
  /** `%#v`. */
  goSyntax?: boolean;
  width?: number;
  precision?: number;
}

export function pad(text: string, { width, minus, zero }: Directive): string {
  if (!width) return text;
  const missing = width - (isAscii(text) ? text.length : [...text].length);
  if (missing <= 0) return text;
  return minus ? text + ' '.repeat(missing) : (zero ? '0' : ' ').repeat(missing) + text;
}

function padWithSpaces(text: string, directive: Directive): string {
  return pad(text, { ...directive, zero: false });
}

export function formatString(text: string, directive: Directive): string | undefined {
  const { verb, precision, sharp, plus, goSyntax } = directive;
  if (verb === 'x' || verb === 'X')
    return pad(hexBytes(stringToBytes(text).subarray(0, precision), directive), directive);
  const kept = precision === undefined ? text : [...text.slice(0, precision * 2)].slice(0, precision).join('');
  if (verb === 'q' || goSyntax) return pad(sharp && canBackquote(kept) ? `\`${kept}\`` : quote(kept, plus), directive);
  return verb === 's' || verb === 'v' ? pad(kept, directive) : undefined;
}

function canBackquote(text: string): boolean {
  return text.isWellFormed() && !/[^\t -~\u0080-\uffff]|[`\ufeff]/.test(text);
}

function hexBytes(bytes: Buffer, { verb, sharp, space }: Directive): string {
  if (bytes.length === 0) return '';
  checkStringLength(bytes.length * (space ? 5 : 2));
  const prefix = sharp ? '0x' : '';
  const digits = bytes.toString('hex');
  const text = prefix + (space ? digits.replace(/..(?!$)/g, `$& ${prefix}`) : digits);
  return verb === 'X' ? text.toUpperCase() : text;
}

const BASES: Readonly<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };

export function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, precision, width = 0, sharp } = directive;
  const base = BASES[verb];
  if (!base) return formatCodePoint(value, directive);
  if (precision === 0 && value === 0n) return padWithSpaces('', directive);

  const sign = signOf(value < 0n, directive);
  const least = precision ?? (directive.zero && !directive.minus ? width - sign.length : 0);
  let text = (value < 0n ? -value : value).toString(base).padStart(least, '0');
  if (sharp && base === 2) text = `0b${text}`;
  if (sharp && base === 8 && !text.startsWith('0')) text = `0${text}`;
  if (sharp && base === 16) text = `0x${text}`;
  if (verb === 'O') text = `0o${text}`;
  return padWithSpaces(sign + (verb === 'X' ? text.toUpperCase() : text), directive);
}

function formatCodePoint(value: bigint, directive: Directive): string | undefined {
  const valid = value >= 0n && value <= 0x10ffffn;
  const character = valid ? String.fromCodePoint(Number(value)).toWellFormed() : '\ufffd';
  if (directive.verb === 'c') return pad(character, directive);
  if (directive.verb === 'q') return pad(quoteRune(character, Boolean(directive.plus)), directive);
  if (directive.verb !== 'U') return undefined;
  const digits = BigInt.asUintN(64, value).toString(16).toUpperCase();
  const shown = directive.sharp && character.codePointAt(0) === Number(value) && isPrintable(character);
  const code = `U+${digits.padStart(Math.max(4, directive.precision ?? 0), '0')}`;
  return padWithSpaces(shown ? `${code} '${character}'` : code, directive);
}

function signOf(negative: boolean, { plus, space }: Directive): string {
  return negative ? '-' : plus ? '+' : space ? ' ' : '';
}

export function formatNumber(value: number, directive: Directive): string | undefined {
  const { verb, width = 0 } = directive;
  if (!'vbeEfFgGxX'.includes(verb)) return undefined;
  const format = (verb === 'v' ? 'g' : verb === 'F' ? 'f' : verb) as FloatFormat;
  const precision = directive.precision ?? ('eEf'.includes(format) ? 6 : -1);
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (Number.isNaN(value)) return padWithSpaces(`${sign}NaN`, directive);
  if (!Number.isFinite(value)) return padWithSpaces(`${sign || '+'}Inf`, directive);

  let text = formatFloat(Math.abs(value), format, precision);
  if (directive.sharp && format !== 'b') text = keepPointAndZeros(text, format, precision);
  if (directive.zero && !directive.minus) text = text.padStart(width - sign.length, '0');
  return pad(sign + text, directive);
}

/** The `#` flag on a float. */
function keepPointAndZeros(text: string, format: FloatFormat, precision: number): string {
  const exponentAt = text.search('xX'.includes(format) ? /p|$/i : /e|$/i);
  const number = text.slice(0, exponentAt);
  const wanted = 'gGx'.includes(format) ? (precision < 0 ? 6 : precision) : 0;
  const present = number === '0' ? 1 : number.replace('.', '').replace(/^0+/, '').length;
  const zeros = '0'.repeat(Math.max(0, wanted - present));
  return `${number}${number.includes('.') ? '' : '.'}${zeros}${text.slice(exponentAt)}`;
}
