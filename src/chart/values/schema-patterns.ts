import { memoize, once } from '../../base/collections.ts';
import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import { compileRegex } from '../../base/regex.ts';
import { toNativePattern } from '../../base/regex-native.ts';

/** What JavaScript accepts but reads in another way than Go. */
const POSIX_CLASS = /\[:\^?[a-z]+:\]/;

/**
 * Helm reads a schema's patterns as Go does, and the validator as JavaScript does, which refuses `\-`, `(?i)` and
 * more. The result replaces each such pattern of a schema with one that matches the same texts of `instance`.
 */
export function patternAdapter(instance: Json): (schema: JsonObject) => void {
  const texts = once(() => [...new Set(textsOf(instance))]);
  const adapt = memoize((pattern: string) => (isNative(pattern) ? pattern : translate(pattern, texts())));
  return (schema) => {
    const { pattern, patternProperties } = schema;
    if (typeof pattern === 'string') schema.pattern = adapt(pattern);
    if (!isJsonObject(patternProperties)) return;
    // The choice that never matches keeps apart two patterns that became the same.
    const keyOf = (key: string, index: number): string => (adapt(key) === key ? key : `(?!)${index}|${adapt(key)}`);
    const entries = Object.entries(patternProperties).map(([key, rule], index) => [keyOf(key, index), rule]);
    schema.patternProperties = Object.fromEntries(entries);
  };
}

/** Where the pattern has no safe form in JavaScript, a list of the texts that it matches. */
function translate(pattern: string, texts: readonly string[]): string {
  const native = toNativePattern(pattern);
  if (native && texts.every(({ length }) => length <= native.maxTextLength)) return native.regex.source;
  let matching: string[];
  try {
    const regex = compileRegex(pattern);
    matching = texts.filter((text) => regex.test(text));
  } catch {
    // If it is ever applied, the validator reports it.
    return pattern;
  }
  const choices = matching.map((text) => text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'));
  return `^(?:${['(?!)', ...choices].join('|')})$`;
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
