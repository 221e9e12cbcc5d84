import { groupBy } from '../base/collections.ts';
import { DavitError, isDavitError } from '../base/errors.ts';
import { isJsonObject } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { quote } from '../template/fmt/quote.ts';
import { isKind } from './resource.ts';

export const MASK = '(hidden)';

/** A shorter text occurs everywhere by chance, and masking it there would only give it away. */
export const SHORTEST_SEARCHED = 6;

/** Hides secret values wherever they turn up in other text. */
export type Redact = (text: string) => string;

/** The values in a Secret, decoded; none for another kind. */
export function secretValuesOf(object: KubeObject): string[] {
  if (!isKind(object, 'Secret')) return [];
  const values = (map: unknown): string[] => (isJsonObject(map) ? Object.values(map).map(String) : []);
  return [
    ...values(object.data).map((encoded) => Buffer.from(encoded, 'base64').toString()),
    ...values(object.stringData),
  ];
}

function escaped(prefix: string, width: number): (character: string) => string {
  return (character) => prefix + character.charCodeAt(0).toString(16).padStart(width, '0');
}

/** The forms in which a value lands in manifests, messages and logs. */
function spellings(value: string): string[] {
  const text = value.trim();
  const json = JSON.stringify(text).slice(1, -1);
  const url = text.isWellFormed() ? encodeURIComponent(text) : text;
  const goUrl = url.replace(/[!'()*]/g, (character) => escaped('%', 2)(character).toUpperCase());
  const goJson = json.replace(/[<>&]/g, escaped('\\u', 4));
  const goQuoted = quote(text).slice(1, -1);
  const base64 = Buffer.from(value).toString('base64');
  return [
    ...new Set([
      text,
      json,
      goJson,
      goQuoted,
      text.replaceAll("'", "''"),
      url,
      goUrl,
      goUrl.replaceAll('%20', '+'),
      base64,
    ]),
  ];
}

/** A text of several lines may be indented or logged line by line. Of a Secret's, only the word-like lines tell. */
function linesOf(value: string, telling: RegExp): string[] {
  return value.includes('\n') ? value.split('\n').filter((line) => telling.test(line.trim())) : [];
}

type Finder = (text: string) => [start: number, end: number][];

function finderOf(searched: readonly string[]): Finder {
  const longestFirst = [...new Set(searched)].sort((a, b) => b.length - a.length);
  const byStart = groupBy(longestFirst, (text) => text.slice(0, SHORTEST_SEARCHED));
  const pairAt = (text: string, at: number): number => text.charCodeAt(at) * 0x10000 + text.charCodeAt(at + 1);
  const firstPairs = new Set(longestFirst.map((text) => pairAt(text, 0) | 0));
  return (text) => {
    const spans: ReturnType<Finder> = [];
    for (let at = 0; at + SHORTEST_SEARCHED <= text.length; at++) {
      if (!firstPairs.has(pairAt(text, at) | 0)) continue;
      const found = byStart.get(text.slice(at, at + SHORTEST_SEARCHED))?.find((secret) => text.startsWith(secret, at));
      if (found) spans.push([at, at + found.length]);
    }
    return spans;
  };
}

/** What `toYaml` makes of a space in a long line, also once that is quoted. */
const FOLD = /(?:\n|\\{1,2}n) +(?:\\{1,2}(?= ))?/g;

/** Searches the text with its lines unfolded, and gives the places in the text as it is. */
function acrossFolds(find: Finder): Finder {
  return (text) => {
    const spans = find(text.replace(FOLD, ' '));
    if (spans.length === 0) return spans;
    const shifts = new Uint32Array(text.length + 1);
    let [from, shift] = [0, 0];
    for (const { index, 0: fold } of text.matchAll(FOLD)) {
      const to = index - shift + 1;
      shifts.fill(shift, from, to);
      [from, shift] = [to, shift + fold.length - 1];
    }
    shifts.fill(shift, from);
    return spans.map(([start, end]) => [start + (shifts[start] ?? 0), end + (shifts[end] ?? 0)]);
  };
}

export interface Secrets {
  /** The values of Secrets. */
  stored: Iterable<string>;
  /** Values from encrypted files, which a template may put anywhere: also indented line by line, or alone. */
  decrypted: readonly string[];
  /** Text that is shown in any case, such as the names of objects. A Secret's value within it is no secret. */
  public?: string;
}

export function createRedactor(secrets: Secrets): Redact {
  const isSearched = (text: string): boolean => text.trim().length >= SHORTEST_SEARCHED;
  const stored = [...new Set(secrets.stored)].filter((value) => isSearched(value) && !secrets.public?.includes(value));
  const lines = [
    ...stored.flatMap((value) => linesOf(value, /^\S{16,}$/)),
    ...secrets.decrypted.flatMap((value) => linesOf(value, /./)),
  ];
  const searched = [
    ...[...stored, ...secrets.decrypted].flatMap(spellings),
    ...lines.map((line) => line.trim()),
  ].filter(isSearched);
  const alone = new Set(secrets.decrypted.flatMap(spellings).filter((text) => text !== ''));
  if (searched.length === 0) return (text) => (alone.has(text) ? MASK : text);
  const find = finderOf(searched);
  const foldable = searched.filter((text) => text.includes(' '));
  const findFolded = foldable.length > 0 ? acrossFolds(finderOf(foldable)) : undefined;

  return (text) => {
    if (alone.has(text)) return MASK;
    let shown = '';
    let hiddenUntil = 0;
    for (const [start, end] of [...find(text), ...(findFolded?.(text) ?? [])].sort(([a], [b]) => a - b)) {
      if (start >= hiddenUntil) shown += text.slice(hiddenUntil, start) + MASK;
      hiddenUntil = Math.max(hiddenUntil, end);
    }
    return shown + text.slice(hiddenUntil);
  };
}

/** The error with its texts redacted, and without a cause that could still hold them. */
export function redactError(error: unknown, redact: Redact): unknown {
  if (!isDavitError(error)) return error;
  const { code, message, at, hint, details } = error;
  if ([message, hint ?? '', ...details].every((text) => redact(text) === text)) return error;
  return new DavitError(code, redact(message), { at, hint: hint && redact(hint), details: details.map(redact) });
}
