import { digString, isJsonObject, type Json, type JsonPathSteps } from '../../base/json.ts';
import type { StackDocument } from './document.ts';

/** The name in a reference such as `{$env: TAG}`. */
export function variableOf(data: Json | undefined): string | undefined {
  return digString(data, '$env');
}

/** Other tools' references: the shell's, helmfile's and those of vals. Within longer text they may be the chart's own. */
const FOREIGN_VARIABLE = /^(?:\$\{(?:env:)?(\w+)(?::?[-?][^}]*)?\}|\{\{-?\s*(?:requiredEnv|env)\s+"(\w+)"[^}]*\}\})$/;
const VALS_REFERENCE = /^(?:secret)?ref\+\w+:\/\//;

/** Such a reference would be deployed as it stands, in place of the value that was meant. */
export function refuseForeignReferences(document: StackDocument, data: Json | undefined, path: JsonPathSteps): void {
  if (typeof data === 'object') {
    for (const [key, item] of Object.entries(data ?? {}))
      refuseForeignReferences(document, item, [...path, Array.isArray(data) ? Number(key) : key]);
  }
  if (typeof data !== 'string') return;
  const isAssignment = /^set/.test(String(path.at(-2))) && !path.includes('values');
  const value = isAssignment ? data.slice(data.indexOf('=') + 1) : data;
  const [, shell, helmfile] = FOREIGN_VARIABLE.exec(value) ?? [];
  const name = shell ?? helmfile;
  if (!name && !VALS_REFERENCE.test(value)) return;
  const reference = `{$env: ${name ?? 'NAME'}}${isAssignment ? ' under values' : ''}`;
  throw document.mistake(path, 'davit does not expand this kind of reference', {
    hint: `write ${reference} for an environment variable; if the text is meant as it stands, put it in a values file`,
  });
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
