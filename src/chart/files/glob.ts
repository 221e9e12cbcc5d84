import { MAX_GLOB_LENGTH } from '../limits.ts';

/**
 * Helm has two kinds of pattern. `path` is Go's path.Match, for .helmignore and --show-only. `files` is that of
 * `.Files.Glob`, which adds `**` and `{a,b}`, and negates a class with `!` instead of `^`.
 */
export type GlobDialect = 'path' | 'files';

type Part =
  | { type: 'one'; accepts: (character: string) => boolean }
  | { type: 'many'; crossesFolders: boolean }
  | { type: 'either'; choices: Part[][] };

/** A test for names, or undefined if the pattern is malformed. It never backtracks, whatever the pattern. */
export function compileGlob(pattern: string, dialect: GlobDialect): ((name: string) => boolean) | undefined {
  if (pattern.length > MAX_GLOB_LENGTH) return undefined;
  // Helm's library tests only the two ends of such a pattern, which may overlap: `a/**/b` matches `a/b`.
  const [, start, end] = (dialect === 'files' && /^([^*?[{\\]+)\*\*([^*?[{\\]+)$/.exec(pattern)) || [];
  if (start && end) return (name: string): boolean => name.startsWith(start) && name.endsWith(end);
  const parts = parseParts([...pattern].reverse(), dialect, false);
  if (!parts) return undefined;
  const plainStart = pattern.replace(/[*?[{\\].*/s, '');
  const plainEnd = /^[^{]*\*([^*?[\]{\\]*)$/.exec(pattern)?.[1] ?? '';
  return (name: string): boolean => {
    if (!name.startsWith(plainStart) || !name.endsWith(plainEnd)) return false;
    const characters = [...name];
    return advance(parts, characters, [0]).at(-1) === characters.length;
  };
}

/** `rest` holds the characters still to be read, the next one last. */
function parseParts(rest: string[], dialect: GlobDialect, inBraces: boolean): Part[] | undefined {
  const parts: Part[] = [];
  while (rest.length > 0 && !(inBraces && (rest.at(-1) === ',' || rest.at(-1) === '}'))) {
    const part = parsePart(rest, dialect);
    if (!part) return undefined;
    parts.push(part);
  }
  return parts;
}

function parsePart(rest: string[], dialect: GlobDialect): Part | undefined {
  if (skip(rest, '*')) return { type: 'many', crossesFolders: dialect === 'files' && skip(rest, '*') };
  if (skip(rest, '?')) return { type: 'one', accepts: (character: string): boolean => character !== '/' };
  if (skip(rest, '[')) return parseClass(rest, dialect);
  if (dialect === 'files' && skip(rest, '{')) return parseChoices(rest);
  const literal = takeLiteral(rest);
  if (literal === undefined) return undefined;
  return { type: 'one', accepts: (character: string): boolean => character === literal };
}

function parseChoices(rest: string[]): Part | undefined {
  const choices: Part[][] = [];
  do {
    const choice = parseParts(rest, 'files', true);
    if (!choice) return undefined;
    choices.push(choice);
  } while (skip(rest, ','));
  skip(rest, '}');
  return { type: 'either', choices };
}

function parseClass(rest: string[], dialect: GlobDialect): Part | undefined {
  const negated = skip(rest, dialect === 'files' ? '!' : '^');
  const ranges: [string, string][] = [];
  const takeBound = (): string | undefined =>
    rest.at(-1) === ']' || (dialect === 'path' && rest.at(-1) === '-') ? undefined : takeLiteral(rest);
  do {
    const low = takeBound();
    const high = skip(rest, '-') ? takeBound() : low;
    if (low === undefined || high === undefined) return undefined;
    ranges.push([low, high]);
  } while (!skip(rest, ']'));
  return {
    type: 'one',
    accepts: (character: string): boolean =>
      ranges.some(([low, high]) => low <= character && character <= high) !== negated,
  };
}

function takeLiteral(rest: string[]): string | undefined {
  skip(rest, '\\');
  return rest.pop();
}

function skip(rest: string[], character: string): boolean {
  return rest.at(-1) === character && rest.pop() !== undefined;
}

/** Every offset at which `parts` can end when they begin at one of `starts`. Both lists rise. */
function advance(parts: readonly Part[], name: readonly string[], starts: number[]): number[] {
  let offsets = starts;
  for (const part of parts) {
    if (offsets.length === 0) break;
    offsets = step(part, name, offsets);
  }
  return offsets;
}

function step(part: Part, name: readonly string[], starts: number[]): number[] {
  if (part.type === 'either') {
    return [...new Set(part.choices.flatMap((choice) => advance(choice, name, starts)))].sort((a, b) => a - b);
  }
  const ends: number[] = [];
  for (const start of starts) {
    if (part.type === 'one') {
      const character = name[start];
      if (character !== undefined && part.accepts(character)) ends.push(start + 1);
    } else if (start > (ends.at(-1) ?? -1)) {
      let end = start;
      ends.push(end);
      while (end < name.length && (part.crossesFolders || name[end] !== '/')) ends.push(++end);
    }
  }
  return ends;
}
