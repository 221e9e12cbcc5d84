import type { RE2JS } from 're2js';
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

const CACHE_SIZE = 500;
const cache = new Map<string, Regex>();

/** Throws an `Error` with Go's message if the pattern is not valid RE2 syntax. */
export function compileRegex(pattern: string): Regex {
  let regex = cache.get(pattern);
  if (!regex) {
    regex = createRegex(pattern);
    if (cache.size >= CACHE_SIZE) cache.clear();
    cache.set(pattern, regex);
  }
  return regex;
}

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

function compileLinear(pattern: string): RE2JS {
  return (require('re2js') as typeof import('re2js')).RE2JS.compile(pattern);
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

function linearFinder(regex: RE2JS, text: string): Finder {
  const matcher = regex.matcher(text);
  function group(id: number | string): string {
    const exists = typeof id === 'number' ? id <= regex.groupCount() : Object.hasOwn(regex.namedGroups(), id);
    return exists ? (matcher.group(id) ?? '') : '';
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
