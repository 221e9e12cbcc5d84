import { isRawByte } from '../../base/go-string.ts';
import { replaceEach } from '../functions/limits.ts';

const NOT_PLAIN = /[^ !#-[\]-~]/;
const NOT_PLAIN_ANYWHERE = /[^ !#-[\]-~]/gu;
const ESCAPES: Readonly<Record<string, string>> = {
  '\x07': '\\a',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\v': '\\v',
  '\\': '\\\\',
  '"': '\\"',
};

/** Go's `unicode.IsPrint`. */
export function isPrintable(character: string): boolean {
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(character);
}

/** Go's `strconv.Quote`, or with `asciiOnly` its `QuoteToASCII`. */
export function quote(text: string, asciiOnly = false): string {
  if (!NOT_PLAIN.test(text)) return `"${text}"`;
  return `"${replaceEach(text, NOT_PLAIN_ANYWHERE, (character) => ESCAPES[character] ?? escapeRare(character, asciiOnly))}"`;
}

/** Go's `strconv.QuoteRune`. */
export function quoteRune(character: string, asciiOnly: boolean): string {
  if (character === '"') return `'"'`;
  return character === "'" ? "'\\''" : `'${quote(character, asciiOnly).slice(1, -1)}'`;
}

function escapeRare(character: string, asciiOnly: boolean): string {
  const code = character.codePointAt(0) as number;
  if (code < 0x80 || isRawByte(code)) return `\\x${hex(code & 0xff, 2)}`;
  if (!asciiOnly && isPrintable(character)) return character;
  return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
}

function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}
