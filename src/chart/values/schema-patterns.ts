import { format } from '@cfworker/json-schema';
import { memoize, once } from '../../base/collections.ts';
import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import { compileRegex } from '../../base/regex.ts';
import { toNativePattern } from '../../base/regex-native.ts';

/** What JavaScript accepts but reads in another way than Go: a POSIX class, and a class that starts with `]`. */
const MISREAD = /\[:\^?[a-z]+:\]|\[\^?\]/;

/**
 * Helm reads a schema's patterns as Go does, and the validator as JavaScript does, which refuses `\-`, `(?i)` and
 * more. The result replaces each such pattern of a schema with a rule that has the same effect on `instance`.
 */
export function patternAdapter(instance: Json): (schema: JsonObject) => void {
  const keys = once(() => [...new Set(keysOf(instance))]);
  const adapt = memoize((pattern: string) => (isNative(pattern) ? pattern : translate(pattern, keys())));
  return (schema) => {
    const { pattern, patternProperties, allOf } = schema;
    if (typeof pattern === 'string' && !isNative(pattern)) {
      delete schema.pattern;
      schema.allOf = [...(Array.isArray(allOf) ? allOf : []), { format: formatFor(pattern) }];
    }
    if (!isJsonObject(patternProperties)) return;
    // The choice that never matches keeps apart two patterns that became the same.
    const keyOf = (key: string, index: number): string => (adapt(key) === key ? key : `(?!)${index}|${adapt(key)}`);
    const entries = Object.entries(patternProperties).map(([key, rule], index) => [keyOf(key, index), rule]);
    schema.patternProperties = Object.fromEntries(entries);
  };
}

/** A format is the validator's only way to run a check of ours. */
function formatFor(pattern: string): string {
  const name = `pattern:${pattern}`;
  format[name] ??= (text: string): boolean => compileRegex(pattern).test(text);
  return name;
}

/** Where the pattern has no safe form in JavaScript, a list of the keys that it matches. */
function translate(pattern: string, keys: readonly string[]): string {
  const native = toNativePattern(pattern);
  if (native && keys.every(({ length }) => length <= native.maxTextLength)) return native.regex.source;
  let matching: string[];
  try {
    const regex = compileRegex(pattern);
    matching = keys.filter((key) => regex.test(key));
  } catch {
    // If it is ever applied, the validator reports it.
    return pattern;
  }
  const choices = matching.map((key) => key.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'));
  return `^(?:${['(?!)', ...choices].join('|')})$`;
}

function isNative(pattern: string): boolean {
  try {
    return new RegExp(pattern, 'u').unicode && !MISREAD.test(pattern);
  } catch {
    return false;
  }
}

function keysOf(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(keysOf);
  return isJsonObject(value) ? [...Object.keys(value), ...Object.values(value).flatMap(keysOf)] : [];
}
