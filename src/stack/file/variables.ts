import { digString, isJsonObject, type Json, type JsonPathSteps } from '../../base/json.ts';
import type { StackDocument } from './document.ts';

/** The name in a reference such as `{$env: TAG}`. */
export function variableOf(data: Json | undefined): string | undefined {
  return digString(data, '$env');
}

/** Replaces each reference by its variable's text. That is never parsed, so it cannot change the file's structure. */
export function resolveVariables(document: StackDocument, data: Json | undefined, path: JsonPathSteps): Json {
  if (Array.isArray(data)) return data.map((item, index) => resolveVariables(document, item, [...path, index]));
  if (!isJsonObject(data)) return data ?? null;
  if (!Object.hasOwn(data, '$env')) {
    return Object.fromEntries(
      Object.entries(data).map(([key, item]) => [key, resolveVariables(document, item, [...path, key])]),
    );
  }

  const { $env: name, default: fallback, ...excess } = data;
  if (typeof name !== 'string' || Object.keys(excess).length > 0 || typeof (fallback ?? '') !== 'string') {
    throw document.mistake(path, 'this is not a reference to an environment variable', {
      hint: 'write {$env: NAME}, or {$env: NAME, default: "text"}',
    });
  }
  const text = Object.hasOwn(process.env, name) ? process.env[name] : fallback;
  if (typeof text === 'string') return text;
  throw document.mistake(path, `the environment variable ${name} is not set`, {
    hint: `set it, or write {$env: ${name}, default: "text"}`,
  });
}
