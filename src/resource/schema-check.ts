import { dig, digObjects, isJsonObject, type Json, type JsonPathSteps, sameJson } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { describePath } from './field-diff.ts';

const IS_OF_TYPE = new Map<unknown, (value: Json) => boolean>([
  ['object', isJsonObject],
  ['array', Array.isArray],
  ['string', (value) => typeof value === 'string'],
  ['boolean', (value) => typeof value === 'boolean'],
  ['number', (value) => typeof value === 'number' || typeof value === 'bigint'],
  ['integer', (value) => Number.isInteger(value) || typeof value === 'bigint'],
]);
const UNKNOWN = 'field not declared in schema';
const OF_EVERY_OBJECT = ['apiVersion', 'kind', 'metadata'];

function problemsAt(value: Json | undefined, schema: Json | undefined, path: JsonPathSteps): [JsonPathSteps, string][] {
  if (value === null || value === undefined || !isJsonObject(schema)) return [];
  if (IS_OF_TYPE.get(schema.type)?.(value) === false) return [[path, `must be of type ${schema.type}`]];
  if (Array.isArray(schema.enum) && !schema.enum.some((choice) => sameJson(choice, value))) {
    return [[path, `must be one of ${schema.enum.join(', ')}`]];
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => problemsAt(item, schema.items, [...path, index]));
  if (!isJsonObject(value)) return [];

  const isResource = path.length === 0 || schema['x-kubernetes-embedded-resource'] === true;
  // Without declared fields, what is allowed depends on the enclosing schemas.
  const isClosed = schema.properties !== undefined && !schema['x-kubernetes-preserve-unknown-fields'];
  return Object.entries(value).flatMap(([key, member]): [JsonPathSteps, string][] => {
    if (isResource && (OF_EVERY_OBJECT.includes(key) || key === 'status')) return [];
    const memberSchema = dig(schema, 'properties', key) ?? schema.additionalProperties;
    if (memberSchema === undefined && isClosed && member !== null) return [[[...path, key], UNKNOWN]];
    return problemsAt(member, memberSchema, [...path, key]);
  });
}

/**
 * Unknown fields, wrong types and wrong choices in an object whose CRD the server does not have yet. The schema's
 * other rules are left to the server.
 */
export function schemaProblems(
  crd: KubeObject,
  object: KubeObject,
  mayBeUnknown: (path: JsonPathSteps) => boolean,
): string[] {
  const version = digObjects(crd, 'spec', 'versions').find(({ name }) => object.apiVersion.endsWith(`/${name}`));
  const problems = problemsAt(object, dig(version, 'schema', 'openAPIV3Schema'), []);
  return problems
    .filter(([path, problem]) => problem !== UNKNOWN || !mayBeUnknown(path))
    .map(([path, problem]) => `${describePath(path, object)}: ${problem}`);
}
