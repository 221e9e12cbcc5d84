import type { RE2JS } from 're2js';
import { memoize } from './collections.ts';
import { DavitError } from './errors.ts';
import { type NativePattern, toNativePattern } from './regex-native.ts';

export interface RegexMatch {
  start: number;
  end: number;
  /** A group's text, by number or name; empty if there is no such group or it took no part. */
  group(id: number | string): string;
}

/** A Go regular expression. No pattern can make it backtrack without bound. */
export interface Regex {
  test(text: string): boolean;
  /** The successive matches, as Go finds them. Read each before asking for the next. */
  matches(text: string): Iterable<RegexMatch>;
}

type Finder = (from: number) => RegexMatch | undefined;

interface LinearPattern {
  regex: RE2JS;
  /** By group number. */
  names: readonly (string | undefined)[];
}

/** The opening of a capturing group, or a stretch in which a parenthesis is only a character. */
const GROUP_OR_LITERAL =
  /(\()(?:\?P?<(\w+)>(?!\?)|(?!\?))|\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]?/gs;
const MAX_PATTERN_LENGTH = 100_000;
/** The text's length times the size of the compiled pattern. One search cannot be interrupted. */
const MAX_SEARCH_COST = 200_000_000;
const CACHE_SIZE = 500;

/** Throws an `Error` with Go's message if the pattern is not valid RE2 syntax. */
export const compileRegex: (pattern: string) => Regex = /* @__PURE__ */ memoize(createRegex, CACHE_SIZE);

function createRegex(pattern: string): Regex {
  const native = toNativePattern(pattern);
  let linear = native ? undefined : compileLinear(pattern);
  function finderFor(text: string): Finder {
    if (native && text.length <= native.maxTextLength) return nativeFinder(native, text);
    linear ??= compileLinear(pattern);
    return linearFinder(linear, text);
  }
  return {
    test: (text: string): boolean => finderFor(text)(0) !== undefined,
    matches: (text: string): Iterable<RegexMatch> => successiveMatches(finderFor(text), text),
  };
}

function compileLinear(pattern: string): LinearPattern {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new DavitError('limit', `the regular expression is longer than ${MAX_PATTERN_LENGTH} characters`);
  }
  // Go lets groups share a name and re2js does not, so the names are kept here.
  const names: (string | undefined)[] = [undefined];
  const unnamed = pattern.replace(GROUP_OR_LITERAL, (token: string, open?: string, name?: string): string => {
    if (open) names.push(name);
    return open ?? token;
  });
  return { regex: (require('re2js') as typeof import('re2js')).RE2JS.compile(unnamed), names };
}

function nativeFinder({ regex }: NativePattern, text: string): Finder {
  return (from: number): RegexMatch | undefined => {
    regex.lastIndex = from;
    const match = regex.exec(text);
    if (!match) return undefined;
    const group = (id: number | string): string => (typeof id === 'number' ? (match[id] ?? '') : '');
    return { start: match.index, end: regex.lastIndex, group };
  };
}

function linearFinder({ regex, names }: LinearPattern, text: string): Finder {
  if (text.length * regex.programSize() > MAX_SEARCH_COST) {
    throw new DavitError('limit', 'the text is too long to search with so large a regular expression', {
      hint: 'search a smaller part of the text, or lower counts such as {1000} in the expression',
    });
  }
  const matcher = regex.matcher(text);
  function group(id: number | string): string {
    const index = typeof id === 'number' ? id : names.findIndex((name, at) => name === id && matcher.start(at) >= 0);
    return index >= 0 && index <= regex.groupCount() ? (matcher.group(index) ?? '') : '';
  }
  return (from: number): RegexMatch | undefined =>
    matcher.find(from) ? { start: matcher.start(), end: matcher.end(), group } : undefined;
}

function* successiveMatches(find: Finder, text: string): Iterable<RegexMatch> {
  let previousEnd = -1;
  for (let from = 0; from <= text.length; ) {
    const match = find(from);
    if (!match) return;
    // Go skips an empty match that touches the one before it.
    if (match.end > previousEnd) yield match;
    previousEnd = match.end;
    from = match.end;
    if (match.start === match.end) from += (text.codePointAt(from) ?? 0) > 0xffff ? 2 : 1;
  }
}
