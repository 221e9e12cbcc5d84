import { dig, digObjects, digString, isJsonObject, type Json } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';

/** What a CustomResourceDefinition defines. */
export interface DefinedKind {
  /** As `groupKindOf` gives it. */
  groupKind: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** The served ones, as `group/version`. */
  apiVersions: string[];
}

export function definedKind(crd: KubeObject): DefinedKind {
  const group = digString(crd, 'spec', 'group') ?? '';
  const kind = digString(crd, 'spec', 'names', 'kind') ?? '';
  const served = digObjects(crd, 'spec', 'versions').filter((version) => version.served === true);
  return {
    groupKind: `${kind}.${group}`,
    kind,
    plural: digString(crd, 'spec', 'names', 'plural') ?? '',
    namespaced: dig(crd, 'spec', 'scope') !== 'Cluster',
    apiVersions: served.map((version) => `${group}/${version.name}`),
  };
}

const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
// The server keeps these whatever the schema says.
const IMPLICIT_FIELDS = ['.apiVersion', '.kind', '.metadata'];

/** The fields that the server would prune from stored objects under the new schema, and keeps under the old. */
function prunedFields(before: Json | undefined, after: Json | undefined, path: string): string[] {
  if (!isJsonObject(before) || IMPLICIT_FIELDS.includes(path)) return [];
  if (!isJsonObject(after)) return [path];
  const keepsAny = after[KEEPS_UNKNOWN] === true || after.additionalProperties === true;
  const fields = Object.entries(isJsonObject(before.properties) ? before.properties : {}).flatMap(([name, schema]) => {
    const successor = dig(after, 'properties', name) ?? after.additionalProperties;
    return keepsAny && !isJsonObject(successor) ? [] : prunedFields(schema, successor, `${path}.${name}`);
  });
  if (keepsAny) return fields;
  if (before[KEEPS_UNKNOWN] === true && !after.additionalProperties) fields.push(`${path}.*`);
  fields.push(...prunedFields(before.additionalProperties, after.additionalProperties, `${path}.*`));
  return [...fields, ...prunedFields(before.items, after.items, `${path}[]`)];
}

/** The versions and fields that a change to a CRD takes away. */
export function droppedByCrdChange(before: KubeObject, after: KubeObject): string[] {
  const successors = new Map(digObjects(after, 'spec', 'versions').map((version) => [version.name, version]));
  return digObjects(before, 'spec', 'versions').flatMap((version) => {
    const successor = successors.get(version.name);
    if (!successor || (version.served === true && successor.served !== true)) return [`version ${version.name}`];
    const [old, current] = [version, successor].map((side) => dig(side, 'schema', 'openAPIV3Schema'));
    return prunedFields(old, current, '').map((path) => `field ${path.slice(1)} of ${version.name}`);
  });
}
