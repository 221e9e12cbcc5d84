import { isJsonObject, type JsonObject } from '../base/json.ts';
import { writeJsonAsYaml } from '../yaml/write.ts';
import type { SourceDocument } from './resource.ts';

export function isList(object: JsonObject): boolean {
  return typeof object.kind === 'string' && object.kind.endsWith('List') && 'items' in object && !isNamed(object);
}

/** A named object whose kind ends in List, such as an allow list, is no list of objects unless its items are. */
function isNamed(object: JsonObject): boolean {
  const hasObjects = Array.isArray(object.items) && object.items.some((item) => isJsonObject(item) && 'kind' in item);
  return object.kind !== 'List' && isJsonObject(object.metadata) && 'name' in object.metadata && !hasObjects;
}

/** The objects in a document: none, one, or the items of a List. */
export function objectsIn(object: JsonObject | undefined): JsonObject[] {
  if (object === undefined || Object.keys(object).length === 0) return [];
  const items = object.items ?? [];
  // A List that is malformed is given as it is, for the reader to refuse.
  if (!isList(object) || !Array.isArray(items) || !items.every((item) => item === null || isJsonObject(item)))
    return [object];
  // The items of a typed list, such as a ConfigMapList, may leave their type unsaid.
  const type = object.kind === 'List' ? {} : { apiVersion: object.apiVersion, kind: String(object.kind).slice(0, -4) };
  return items.filter(isJsonObject).flatMap((item) => objectsIn('kind' in item ? item : { ...type, ...item }));
}

export function documentOf(source: string, object: JsonObject): SourceDocument {
  return { source, text: writeJsonAsYaml(object).trimEnd(), object };
}

/**
 * Changes each object, or drops it where `change` gives undefined. A document whose objects all come back as they
 * were keeps its text.
 */
export function mapObjects<T extends SourceDocument>(
  documents: readonly T[],
  change: (object: JsonObject, document: T) => JsonObject | undefined,
): T[] {
  return documents.flatMap((document) => {
    const before = objectsIn(document.object);
    const after = before.map((object) => change(object, document));
    if (after.every((object, index) => object === before[index])) return [document];
    return after.flatMap((object) => (object ? [{ ...document, ...documentOf(document.source, object) }] : []));
  });
}
