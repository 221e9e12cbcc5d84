import { Budget } from '../base/budget.ts';
import { once } from '../base/collections.ts';
import { isDavitError } from '../base/errors.ts';
import { dig, digObjects, type Json, type JsonObject, sameJson } from '../base/json.ts';
import { readJson } from '../yaml/read.ts';

const SCHEMA = 'openAPIV3Schema';

/** The text with `[0]`, `[1]` and so on in the place of each block under the key of a schema. */
function withoutSchemas(text: string): { outline: string; cuts: number } {
  const heading = /\n( +)openAPIV3Schema:\n/y;
  const pieces: string[] = [];
  let from = 0;
  for (let at = text.indexOf(SCHEMA); at >= 0; at = text.indexOf(SCHEMA, Math.max(at + 1, from))) {
    heading.lastIndex = text.lastIndexOf('\n', at);
    const indent = heading.exec(text)?.[1];
    if (!indent) break;
    const next = new RegExp(`\\n {0,${indent.length}}[^ \\n#]`, 'g');
    next.lastIndex = at;
    pieces.push(`${text.slice(from, at)}${SCHEMA}: [${pieces.length}]`);
    from = next.exec(text)?.index ?? text.length;
  }
  return { outline: `${pieces.join('')}${text.slice(from)}\n`, cuts: pieces.length };
}

function readOutline(outline: string): Json | undefined {
  try {
    return readJson(outline);
  } catch (error) {
    if (isDavitError(error)) return undefined;
    throw error;
  }
}

/**
 * A CRD's schemas can be megabytes, and matter only if it changes. This gives the document's object with schemas that
 * call `parseWhole` when they are first read; or just calls that, if it is no CRD or has an unusual layout.
 */
export function withLazySchemas(text: string, parseWhole: () => JsonObject | undefined): JsonObject | undefined {
  const { outline, cuts } = text.includes(SCHEMA) ? withoutSchemas(text) : { outline: '', cuts: 0 };
  const crd = cuts > 0 ? readOutline(outline) : undefined;
  const versions = dig(crd, 'kind') === 'CustomResourceDefinition' ? digObjects(crd, 'spec', 'versions') : [];
  const isSound = versions.every((version, index) => sameJson(dig(version, 'schema', SCHEMA), [index]));
  if (cuts === 0 || versions.length !== cuts || !isSound) return parseWhole();

  const whole = once(() => digObjects(new Budget().spendOn(parseWhole), 'spec', 'versions'));
  versions.forEach(({ schema }, index) => {
    Object.defineProperty(schema, SCHEMA, { get: () => dig(whole()[index], 'schema', SCHEMA) });
  });
  return crd as JsonObject;
}
