import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import type { ReleaseRecord } from '../../release/record.ts';
import type { Redact } from '../../resource/redact.ts';

export function decryptedIn(...records: readonly ReleaseRecord[]): string[] {
  return records.flatMap(({ davit }) => davit?.secrets ?? []);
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
