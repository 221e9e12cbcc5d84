import { byteLength, sliceBytes } from '../../base/go-string.ts';
import type { Value, ValueList, ValueMap } from '../../base/value.ts';
import { formatValue, quote } from '../fmt/index.ts';
import { checkListLength, checkStringLength, MAX_LIST_LENGTH } from '../limits.ts';
import { toText, toTexts } from './cast.ts';
import { isSpace } from './characters.ts';
import { type FunctionTable, fixed, variadic } from './define.ts';
import { stringList } from './go-types.ts';
import { checkGrowth } from './limits.ts';

const trimAll = fixed(['string', 'string'], (cutset: string, text: string): string => {
  const characters = new Set(cutset.toWellFormed());
  return trimWhere(text, (character) => characters.has(character.toWellFormed()));
});

export const STRING_FUNCTIONS: FunctionTable = {
  hello: fixed([], (): string => 'Hello!'),
  toString: fixed(['any'], toText),
  toStrings: fixed(['any'], toStrings),
  quote: variadic([], 'any', (...values: Value[]): string => joinPresent(values, (value) => quote(toText(value)))),
  squote: variadic([], 'any', (...values: Value[]): string =>
    joinPresent(values, (value) => `'${formatValue(value)}'`),
  ),
  cat: variadic([], 'any', (...values: Value[]): string => joinPresent(values, formatValue)),
  join: fixed(['string', 'any'], (separator: string, list: Value): string => join(toTexts(list), separator)),
  contains: fixed(['string', 'string'], (part: string, text: string): boolean => text.includes(part)),
  hasPrefix: fixed(['string', 'string'], (prefix: string, text: string): boolean => text.startsWith(prefix)),
  hasSuffix: fixed(['string', 'string'], (suffix: string, text: string): boolean => text.endsWith(suffix)),
  trim: fixed(['string'], (text: string): string => trimWhere(text, isSpace)),
  trimAll,
  trimall: trimAll,
  trimPrefix: fixed(['string', 'string'], (prefix: string, text: string): string =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: fixed(['string', 'string'], trimSuffix),
  trunc: fixed(['int', 'string'], (count: number, text: string): string =>
    count < 0 ? sliceBytes(text, count) : sliceBytes(text, 0, count),
  ),
  substr: fixed(['int', 'int', 'string'], substring),
  repeat: fixed(['int', 'string'], repeat),
  indent: fixed(['int', 'string'], indent),
  nindent: fixed(['int', 'string'], (width: number, text: string): string => `\n${indent(width, text)}`),
  replace: fixed(['string', 'string', 'string'], replace),
  plural: fixed(['string', 'string', 'int'], (one: string, many: string, count: number): string =>
    count === 1 ? one : many,
  ),
  splitList: fixed(
    ['string', 'string'],
    (separator: string, text: string): ValueList => stringList(split(separator, -1, text)),
  ),
  split: fixed(['string', 'string'], (separator: string, text: string): ValueMap => splitToMap(separator, -1, text)),
  splitn: fixed(['string', 'int', 'string'], splitToMap),
};

/** A `[]string` is returned itself, so that `sortAlpha` sorts it in place as Sprig does. */
export function toStrings(value: Value): ValueList {
  return Array.isArray(value) && value.goType === '[]string' ? value : stringList(toTexts(value));
}

export function trimSuffix(suffix: string, text: string): string {
  return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
}

export function join(parts: readonly string[], separator: string): string {
  checkStringLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

function joinPresent(values: readonly Value[], show: (value: Value) => string): string {
  return join(values.filter((value) => value !== null).map(show), ' ');
}

export function trimWhere(text: string, isCut: (character: string) => boolean): string {
  let start = 0;
  for (const character of text) {
    if (!isCut(character)) break;
    start += character.length;
  }
  let end = text.length;
  while (end > start) {
    const size = (text.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1;
    if (!isCut(text.slice(end - size, end))) break;
    end -= size;
  }
  return text.slice(start, end);
}

function substring(start: number, end: number, text: string): string {
  const length = byteLength(text);
  const from = Math.max(start, 0);
  const to = start >= 0 && (end < 0 || end > length) ? length : end;
  if (from > to || to > length) throw new Error(`slice bounds out of range [${from}:${to}] with length ${length}`);
  return sliceBytes(text, from, to);
}

function repeat(count: number, text: string): string {
  if (count < 0) throw new Error('strings: negative Repeat count');
  checkStringLength(count * text.length);
  return text.repeat(count);
}

function indent(width: number, text: string): string {
  const padding = repeat(width, ' ');
  return padding + replace('\n', `\n${padding}`, text);
}

function replace(old: string, replacement: string, text: string): string {
  if (old === '') return replacement + (text && join(split('', -1, text), replacement) + replacement);
  let result = '';
  let from = 0;
  for (let at = text.indexOf(old), count = 1; at >= 0; at = text.indexOf(old, from), count++) {
    result += text.slice(from, at) + replacement;
    from = at + old.length;
    checkGrowth(result, count);
  }
  return result + text.slice(from);
}

/** `strings.SplitN`: a negative count means all parts, and an empty separator splits into characters. */
function split(separator: string, count: number, text: string): string[] {
  if (count === 0) return [];
  if (separator === '') checkListLength(text.length);
  const wanted = count < 0 ? MAX_LIST_LENGTH + 1 : Math.min(count, MAX_LIST_LENGTH + 1);
  const parts = separator === '' ? [...text].slice(0, wanted) : text.split(separator, wanted);
  checkListLength(parts.length);
  if (parts.length === count) {
    parts.pop();
    parts.push(text.slice(parts.reduce((length, part) => length + part.length + separator.length, 0)));
  }
  return parts;
}

function splitToMap(separator: string, count: number, text: string): ValueMap {
  const map: ValueMap = new Map(split(separator, count, text).map((part, index) => [`_${index}`, part]));
  map.goType = 'map[string]string';
  return map;
}
