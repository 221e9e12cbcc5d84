/** A Go pattern as a JavaScript one with the same matches, and the longest text on which backtracking stays cheap. */
export interface NativePattern {
  regex: RegExp;
  maxTextLength: number;
}

/** A piece of a pattern, with a bound on the ways in which it can match. */
interface Piece {
  source: string;
  /** The product of its finite choices. */
  choices: number;
  /** How many of its repetitions have no upper bound. */
  runs: number;
  canBeEmpty: boolean;
}

interface Scanner {
  pattern: string;
  at: number;
}

const MAX_PATTERN_LENGTH = 500;
const MAX_STEPS = 2e7;
const ESCAPE = String.raw`\\[dwsnrt!-/:-@[-\x60{-~]`;
const MEMBER = String.raw`(?:[ -,.-Z^-~]|\\[nrt!-/:-@[-\x60{-~])`;
const CLASS_ITEM = String.raw`\\[dws]|${MEMBER}(?:-${MEMBER}|(?!-[^\]]))|-(?!-)`;
const CLASS = String.raw`\[(?:\^|(?!\^))(?:${CLASS_ITEM})+\]`;
const CLASS_ITEMS = new RegExp(CLASS_ITEM, 'g');
const CHARACTER = new RegExp(String.raw`${ESCAPE}|\\[DWS]|${CLASS}|[^\\^$|?*+()[{\x7f-\uffff]`, 'y');
const QUANTIFIER = /(?:[*+?]|\{(0|[1-9]\d?)(?:(,)(0|[1-9]\d?)?)?\})\??/y;
const SEPARATED_RUN = new RegExp(String.raw`(\((?:\?:)?)(\\[./-]|[,/:_-])(${CLASS})([+*]\)[*+])`, 'y');

/** Undefined for any pattern outside a small, plain subset of RE2's syntax. */
export function toNativePattern(pattern: string): NativePattern | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH) return undefined;
  const scanner = { pattern, at: 0 };
  try {
    const piece = readAlternatives(scanner);
    if (!piece || scanner.at < pattern.length) return undefined;
    // Nothing can fail after a final run, so it is never backtracked into.
    const runs = piece.runs - Number(/[^\\][*+]$/.test(pattern));
    return { regex: new RegExp(piece.source, 'gu'), maxTextLength: longestCheapText(piece.choices, runs) };
  } catch {
    // A reversed range, such as [z-a]: RE2 words the error.
    return undefined;
  }
}

/** A start and `runs` lengths can be picked from n characters in C(n + runs + 1, runs + 1) ways. */
function longestCheapText(choices: number, runs: number): number {
  if (runs === 0 && choices <= 64) return Number.POSITIVE_INFINITY;
  let length = -1;
  for (let next = 1; ; next = Math.ceil(next * 1.25)) {
    let steps = choices;
    for (let i = 1; i <= runs + 1; i++) steps *= (next + i) / i;
    if (steps > MAX_STEPS) return length;
    length = next;
  }
}

function take(scanner: Scanner, token: RegExp): RegExpExecArray | null {
  token.lastIndex = scanner.at;
  const match = token.exec(scanner.pattern);
  if (match) scanner.at = token.lastIndex;
  return match;
}

function readAlternatives(scanner: Scanner): Piece | undefined {
  const first = { source: '', choices: 1, runs: 0, canBeEmpty: true };
  while (!'|)'.includes(scanner.pattern.charAt(scanner.at))) {
    const piece = readPiece(scanner);
    if (!piece) return undefined;
    first.source += piece.source;
    first.choices *= piece.choices;
    first.runs += piece.runs;
    first.canBeEmpty &&= piece.canBeEmpty;
  }
  if (!take(scanner, /\|/y)) return first;
  const rest = readAlternatives(scanner);
  return (
    rest && {
      source: `${first.source}|${rest.source}`,
      choices: first.choices + rest.choices,
      runs: first.runs + rest.runs,
      canBeEmpty: first.canBeEmpty || rest.canBeEmpty,
    }
  );
}

function readPiece(scanner: Scanner): Piece | undefined {
  const anchor = take(scanner, /[$^]|\\b/y);
  if (anchor) return { source: anchor[0], choices: 1, runs: 0, canBeEmpty: true };
  const character = take(scanner, CHARACTER);
  if (character) return readRepetition(scanner, translate(character[0]));
  const run = take(scanner, SEPARATED_RUN);
  if (!run) return readGroup(scanner);
  // `(\.[a-z]+)*` reaches each end in one way only, like a plain run, provided that the class lacks the separator.
  const [, opening, separator = '', members = '', closing] = run;
  if (new RegExp(translate(members), 'u').test(separator.slice(-1))) return undefined;
  return {
    source: opening + translate(separator) + translate(members) + closing,
    choices: 1,
    runs: 1,
    canBeEmpty: true,
  };
}

function readRepetition(scanner: Scanner, character: string): Piece {
  const [quantifier = '', min, comma, max] = take(scanner, QUANTIFIER) ?? [];
  const endless = /^[*+]/.test(quantifier) || (comma !== undefined && max === undefined);
  return {
    source: character + quantifier,
    choices: quantifier.startsWith('?') ? 2 : 1 + Number(max ?? min ?? 0) - Number(min ?? 0),
    runs: Number(endless),
    canBeEmpty: /^[*?]/.test(quantifier) || min === '0',
  };
}

function readGroup(scanner: Scanner): Piece | undefined {
  const open = take(scanner, /\((?:\?:)?/y);
  const body = open && readAlternatives(scanner);
  const close = body && take(scanner, /\)(?:[*+](?=(?:[\w-]\?)?$)|\?{0,2})/y);
  if (!close) return undefined;
  const source = open[0] + body.source + close[0];
  if (close[0] === ')') return { ...body, source };
  // JavaScript refuses a turn that matched nothing, where Go takes it.
  if (body.canBeEmpty) return undefined;
  const choices = body.choices + 1;
  if (close[0].startsWith(')?')) return { source, choices, runs: body.runs, canBeEmpty: true };
  // A repeated group that ends the pattern is never backtracked into. JavaScript would reset groups within it.
  return body.runs > 0 || body.source.includes('(') ? undefined : { source, choices, runs: 1, canBeEmpty: true };
}

function translate(atom: string): string {
  if (atom === '.') return '[^\\n]';
  if (atom === '\\S') return '[^\\t\\n\\f\\r ]';
  if (atom === '\\s') return '[\\t\\n\\f\\r ]';
  if (atom === ']' || atom === '}') return `\\${atom}`;
  const [opening = ''] = /^\[\^?/.exec(atom) ?? [];
  // In a class, a hyphen that is not part of a range is a member.
  const explicit = opening
    ? opening + atom.slice(opening.length).replace(CLASS_ITEMS, (item) => (item === '-' ? '\\-' : item))
    : atom;
  return explicit.replace(/\\(.)/g, (sequence: string, char: string): string => {
    if (char === 's') return '\\t\\n\\f\\r ';
    return /[a-z]/i.test(char) ? sequence : `\\x${char.charCodeAt(0).toString(16)}`;
  });
}
