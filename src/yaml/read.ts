import type { Json } from '../base/json.ts';
import type { Value } from '../base/value.ts';
import { construct } from './construct.ts';
import { parseTree } from './parse.ts';
import { readQuickly } from './quick.ts';
import { JSON_SHAPE, type Shape, VALUE_SHAPE } from './shapes.ts';
import { sourceOf } from './source.ts';

export { helmWording } from './errors.ts';

/** The first document, as Helm's `fromYaml` reads it: every number is a float64, and no document is null. */
export function readValue(text: string, file?: string): Value {
  return read(text, file, VALUE_SHAPE, 1)[0] ?? null;
}

/** Every document; an empty one is null. */
export function readValueDocuments(text: string, file?: string): Value[] {
  return read(text, file, VALUE_SHAPE, Infinity);
}

/** The first document as plain objects, with exact integers. */
export function readJson(text: string, file?: string): Json {
  return read(text, file, JSON_SHAPE, 1)[0] ?? null;
}

export function readJsonDocuments(text: string, file?: string): Json[] {
  return read(text, file, JSON_SHAPE, Infinity);
}

function read<Data, Mapping extends Data>(
  text: string,
  file: string | undefined,
  shape: Shape<Data, Mapping>,
  count: number,
): Data[] {
  const source = sourceOf(text, file ?? 'YAML');
  return readQuickly(source.text, shape) ?? construct(parseTree(source, count), shape);
}
