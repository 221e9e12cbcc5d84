import { isUtf8 } from 'node:buffer';
import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import type { ReleaseRecord } from '../../release/record.ts';
import { sensitiveValuesOf } from '../../resource/mask.ts';
import { createRedactor, MASK, type Redact, secretValuesOf } from '../../resource/redact.ts';
import type { Resource } from '../../resource/resource.ts';

/** The redactor looks for longer values within other text. */
const SHORTEST_SEARCHED = 6;
const BASE64 = /[A-Za-z0-9+/]{4,}={0,2}/g;

export function decryptedIn(...records: readonly ReleaseRecord[]): string[] {
  return records.flatMap(({ davit }) => davit?.secrets ?? []);
}

/** The values of Secrets, and those that annotations call sensitive. */
export function secretsIn(resources: readonly Resource[]): string[] {
  return resources.flatMap(({ object }) => [...secretValuesOf(object), ...sensitiveValuesOf(object)]);
}

/** Hides what a plan hides. */
export function objectRedactor(resources: readonly Resource[], decrypted: readonly string[]): Redact {
  return createRedactor({ stored: secretsIn(resources), decrypted, public: resources.map(({ key }) => key).join(' ') });
}

/** Finds the short values where they stand by themselves, and not within a name or a number. */
function scalarPattern(decrypted: readonly string[]): RegExp | undefined {
  const short = decrypted.map((value) => value.trim()).filter((value) => value && value.length < SHORTEST_SEARCHED);
  if (short.length === 0) return undefined;
  const choices = [...new Set(short)].map((value) => value.replace(/[^\w\s]/g, '\\$&')).join('|');
  return new RegExp(`(?<=^|[\\s"'=,[])(?:${choices})(?=$|[\\s"',\\]}])`, 'g');
}

/**
 * Hides decrypted values in a whole document. Besides the plain forms, that takes a short one that is a scalar by
 * itself, and one that is encoded with other text, as the password in a Secret's connection string is.
 */
export function documentRedactor(decrypted: readonly string[]): Redact {
  if (decrypted.length === 0) return (text) => text;
  const redact = createRedactor({ stored: [], decrypted });
  const alone = scalarPattern(decrypted);
  const redactPlain: Redact = (text) => (alone ? redact(text).replace(alone, MASK) : redact(text));
  const redactEncoded: Redact = (encoded) => {
    const bytes = Buffer.from(encoded, 'base64');
    // Most words can be read as base64, but do not give text.
    if (encoded.length % 4 !== 0 || !isUtf8(bytes)) return encoded;
    const decoded = bytes.toString();
    return redactPlain(decoded) === decoded ? encoded : MASK;
  };
  return (text) => redactPlain(text.replace(BASE64, redactEncoded));
}

export function redactValues(values: JsonObject, redact: Redact): JsonObject {
  const visit = (value: Json | undefined): Json | undefined => {
    if (Array.isArray(value)) return value.map(visit) as Json[];
    if (isJsonObject(value)) return redactValues(value, redact);
    if (value === null || value === undefined || typeof value === 'boolean') return value;
    const shown = redact(String(value));
    return shown === String(value) ? value : shown;
  };
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, visit(value)]));
}
