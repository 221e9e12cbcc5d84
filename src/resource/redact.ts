import { groupBy } from '../base/collections.ts';
import { DavitError, isDavitError } from '../base/errors.ts';
import { isJsonObject } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { isKind } from './resource.ts';

export const MASK = '(hidden)';

/** A shorter text occurs everywhere by chance, and masking it there would only give it away. */
const SHORTEST_SEARCHED = 6;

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

/** The forms in which a value lands in manifests, messages and logs. */
function spellings(value: string): string[] {
  const text = value.trim();
  const encoded = text.isWellFormed() ? [encodeURIComponent(text)] : [];
  return [text, JSON.stringify(text).slice(1, -1), Buffer.from(value).toString('base64'), ...encoded];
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
  const decryptedLines = secrets.decrypted.flatMap((value) => (value.includes('\n') ? value.split('\n') : []));
  const searched = [...stored, ...secrets.decrypted, ...decryptedLines].flatMap(spellings).filter(isSearched);
  const alone = new Set(secrets.decrypted.flatMap(spellings).filter((text) => text !== ''));
  const longestFirst = [...new Set(searched)].sort((a, b) => b.length - a.length);
  const byStart = groupBy(longestFirst, (text) => text.slice(0, SHORTEST_SEARCHED));
  const pairAt = (text: string, at: number): number => text.charCodeAt(at) * 0x10000 + text.charCodeAt(at + 1);
  const firstPairs = new Set(longestFirst.map((text) => pairAt(text, 0) | 0));

  return (text) => {
    if (alone.has(text)) return MASK;
    if (byStart.size === 0) return text;
    let shown = '';
    let hiddenUntil = 0;
    for (let at = 0; at + SHORTEST_SEARCHED <= text.length; at++) {
      if (!firstPairs.has(pairAt(text, at) | 0)) continue;
      const found = byStart.get(text.slice(at, at + SHORTEST_SEARCHED))?.find((secret) => text.startsWith(secret, at));
      if (!found) continue;
      if (at >= hiddenUntil) shown += text.slice(hiddenUntil, at) + MASK;
      hiddenUntil = Math.max(hiddenUntil, at + found.length);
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
