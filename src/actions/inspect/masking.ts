import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import type { ReleaseRecord } from '../../release/record.ts';
import { sensitiveValuesOf } from '../../resource/mask.ts';
import { createRedactor, MASK, type Redact, secretValuesOf } from '../../resource/redact.ts';
import type { Resource } from '../../resource/resource.ts';

/** The last word of a line, where a YAML scalar stands, without its quotes. */
const LAST_WORD = /(?<=(?:^|[:-] )["']?)[^\s"']+(?=["']?\r?$)/gm;
const BASE64 = /[A-Za-z0-9+/]{8,}={0,2}/g;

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

/**
 * Hides decrypted values in a whole document. Besides the plain forms, that takes a short one that is a scalar by
 * itself, and one that is encoded with other text, as the password in a Secret's connection string is.
 */
export function documentRedactor(decrypted: readonly string[]): Redact {
  if (decrypted.length === 0) return (text) => text;
  const redact = createRedactor({ stored: [], decrypted });
  const redactPlain: Redact = (text) => redact(text).replace(LAST_WORD, (word) => redact(word));
  const redactEncoded: Redact = (encoded) => {
    const decoded = Buffer.from(encoded, 'base64').toString();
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
