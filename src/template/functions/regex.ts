import { isAscii } from '../../base/go-string.ts';
import { compileRegex, type RegexMatch } from '../../base/regex.ts';
import type { ValueList } from '../../base/value.ts';
import { checkBudget, checkListLength, checkStringLength } from '../limits.ts';
import { type FunctionTable, fixed, recover, withMustForms } from './define.ts';
import { nilIfEmpty, stringList } from './go-types.ts';
import { checkShortText, replaceEach } from './limits.ts';

export const REGEX_FUNCTIONS: FunctionTable = {
  regexMatch: fixed(['string', 'string'], (pattern: string, text: string): boolean =>
    recover(
      () => isMatch(pattern, text),
      () => false,
    ),
  ),
  mustRegexMatch: fixed(['string', 'string'], isMatch),
  regexQuoteMeta: fixed(['string'], (text: string): string =>
    replaceEach(text, /[\\.+*?()|[\]{}^$]/g, (sign) => `\\${sign}`),
  ),
  ...withMustForms({
    regexFind: fixed(
      ['string', 'string'],
      (pattern: string, text: string): string => findAll(pattern, text, 1)[0] ?? '',
    ),
    regexFindAll: fixed(
      ['string', 'string', 'int'],
      (pattern: string, text: string, count: number): ValueList =>
        nilIfEmpty(stringList(findAll(pattern, text, count))),
    ),
    regexReplaceAll: fixed(['string', 'string', 'string'], (pattern: string, text: string, template: string): string =>
      replaceAll(pattern, text, (match) => expand(template, match)),
    ),
    regexReplaceAllLiteral: fixed(
      ['string', 'string', 'string'],
      (pattern: string, text: string, replacement: string): string => replaceAll(pattern, text, () => replacement),
    ),
    regexSplit: fixed(['string', 'string', 'int'], split),
  }),
};

function isMatch(pattern: string, text: string): boolean {
  return compileRegex(pattern).test(text);
}

/** The first `count` matches, or all if it is negative. */
function* firstMatches(pattern: string, text: string, count: number): Iterable<RegexMatch> {
  let seen = 0;
  for (const match of compileRegex(pattern).matches(text)) {
    if (seen++ === count) return;
    checkBudget();
    yield match;
    if (seen === count) return;
  }
}

function findAll(pattern: string, text: string, count: number): string[] {
  const found: string[] = [];
  for (const { start, end } of firstMatches(pattern, text, count)) checkListLength(found.push(text.slice(start, end)));
  return found;
}

function replaceAll(pattern: string, text: string, replacementFor: (match: RegexMatch) => string): string {
  let result = '';
  let from = 0;
  for (const match of firstMatches(pattern, text, -1)) {
    result += text.slice(from, match.start) + replacementFor(match);
    from = match.end;
    checkStringLength(result.length);
  }
  return result + text.slice(from);
}

/** A name is as long as it can be, so `$1x` means the group named `1x`. */
function expand(template: string, match: RegexMatch): string {
  checkShortText(template);
  // Unicode classes are slow to compile.
  const reference = isAscii(template)
    ? /\$(?:\$|(\w+)|\{(\w+)\})/g
    : /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;
  let length = 0;
  return template.replace(reference, (_: string, bare?: string, braced?: string): string => {
    const name = bare ?? braced;
    if (name === undefined) return '$';
    const text = match.group(/^(?:0|[1-9]\d{0,8})$/.test(name) ? Number(name) : name);
    length += text.length;
    checkStringLength(length);
    return text;
  });
}

function split(pattern: string, text: string, count: number): ValueList {
  const parts: string[] = [];
  let from = 0;
  let lastStart = 0;
  for (const { start, end } of firstMatches(pattern, text, count)) {
    if (parts.length === count - 1) break;
    if (end > 0) checkListLength(parts.push(text.slice(from, start)));
    lastStart = start;
    from = end;
  }
  if (count === 0) return nilIfEmpty(stringList([]));
  if (lastStart < text.length || (text === '' && pattern !== '')) parts.push(text.slice(from));
  return stringList(parts);
}
