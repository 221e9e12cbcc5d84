import { isRawByte, stringToBytes } from '../../base/go-string.ts';
import type { Value } from '../../base/value.ts';
import { sprint } from '../fmt/print.ts';
import { isPrintable } from '../fmt/quote.ts';
import { replaceEach } from '../functions/limits.ts';

const HTML_ESCAPES: Readonly<Record<string, string>> = {
  '\0': '\ufffd',
  '"': '&#34;',
  "'": '&#39;',
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
};

function escapeEach(args: readonly Value[], pattern: RegExp, replace: (character: string) => string): string {
  return replaceEach(sprint(args.map((arg) => arg ?? '<no value>')), pattern, replace);
}

function upperHex(code: number, digits: number): string {
  return code.toString(16).toUpperCase().padStart(digits, '0');
}

export function escapeHtml(...args: Value[]): string {
  return escapeEach(args, /[\0"'&<>]/g, (character) => HTML_ESCAPES[character] as string);
}

export function escapeJs(...args: Value[]): string {
  return escapeEach(args, /[\\'"<>&=]|[^ -\x7f]/gu, (character) => {
    if ('\\\'"'.includes(character)) return `\\${character}`;
    const code = character.codePointAt(0) as number;
    return code >= 0x80 && (isRawByte(code) || isPrintable(character)) ? character : `\\u${upperHex(code, 4)}`;
  });
}

export function escapeUrlQuery(...args: Value[]): string {
  return escapeEach(args, /[^\w.~-]/gu, (character) =>
    character === ' ' ? '+' : Array.from(stringToBytes(character), (byte) => `%${upperHex(byte, 2)}`).join(''),
  );
}
