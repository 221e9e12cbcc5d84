import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import { compileRegex } from '../../base/regex.ts';

/** What JavaScript accepts but reads in another way than Go. */
const POSIX_CLASS = /\[:\^?[a-z]+:\]/;

/**
 * Helm reads a schema's patterns as Go does, and the validator as JavaScript does, which refuses `\-`, `(?i)` and
 * more. Each such pattern is replaced with one that lists the texts of `instance` that it matches in Go.
 */
export function adaptPatterns(schema: JsonObject, instance: Json): void {
  const { pattern, patternProperties } = schema;
  if (typeof pattern === 'string') schema.pattern = adapt(pattern, instance, 0);
  if (isJsonObject(patternProperties)) {
    const entries = Object.entries(patternProperties).map(([key, rule], index) => [adapt(key, instance, index), rule]);
    schema.patternProperties = Object.fromEntries(entries);
  }
}

/** `id` keeps apart two patterns that match the same texts. */
function adapt(pattern: string, instance: Json, id: number): string {
  if (isNative(pattern)) return pattern;
  let matching: string[];
  try {
    const regex = compileRegex(pattern);
    matching = [...new Set(textsOf(instance))].filter((text) => regex.test(text));
  } catch {
    // If it is ever applied, the validator reports it.
    return pattern;
  }
  const choices = matching.map((text) => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'));
  return `^(?:${[`(?!)${id}`, ...choices].join('|')})$`;
}

function isNative(pattern: string): boolean {
  try {
    return new RegExp(pattern, 'u').unicode && !POSIX_CLASS.test(pattern);
  } catch {
    return false;
  }
}

function textsOf(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(textsOf);
  return isJsonObject(value) ? [...Object.keys(value), ...Object.values(value).flatMap(textsOf)] : [];
}
