import { uniqueBy } from '../base/collections.ts';
import type { JsonObject } from '../base/json.ts';
import { type KubeObject, keyOf, refOf } from '../base/object.ts';
import type { LookupQuery } from '../chart/types.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { definedKind } from '../resource/crd.ts';
import { isCrd, isKind } from '../resource/resource.ts';

export interface Foresight {
  /** What will have been written by the time that the plan runs. */
  upcoming: readonly KubeObject[];
  /** Those of `crds/`, which Helm creates before it renders. */
  ownCrds: readonly KubeObject[];
  signal: AbortSignal;
}

function listOf({ apiVersion, kind }: LookupQuery, objects: readonly KubeObject[]): JsonObject {
  return { apiVersion, kind: `${kind}List`, metadata: {}, items: uniqueBy(objects, (one) => keyOf(refOf(one))) };
}

/** Answers a template's `lookup` from the cluster, as it will be once the foreseen objects are in it. */
export async function lookUp(
  cluster: Cluster,
  discovery: Discovery,
  query: LookupQuery,
  { upcoming, ownCrds, signal }: Foresight,
): Promise<JsonObject | undefined> {
  const { apiVersion, kind, name } = query;
  const type = discovery.find(apiVersion, kind);
  const crds = [...upcoming, ...ownCrds].filter(isCrd);
  if (!type) {
    const isToCome = crds.map(definedKind).some((one) => one.kind === kind && one.apiVersions.includes(apiVersion));
    return isToCome && !name ? listOf(query, []) : undefined;
  }
  const namespace = (type.namespaced && query.namespace) || undefined;
  if (name && type.namespaced && !namespace) return undefined;

  // Only these are the same before and after they are written: the others gain a status or allocated fields.
  const foreseen = isKind(type, 'Secret', 'ConfigMap', 'Namespace')
    ? upcoming.filter((object) => isKind(object, kind) && (!namespace || object.metadata.namespace === namespace))
    : [];
  // Charts mostly ask only whether a CRD exists, so one that is missing stands in without its status.
  const standIns = isCrd(type) ? crds : [];
  const isNamed = ({ metadata }: KubeObject): boolean => metadata.name === name;
  if (name) {
    const found = foreseen.findLast(isNamed) ?? (await cluster.get({ apiVersion, kind, namespace, name }, { signal }));
    return found ?? standIns.find(isNamed);
  }
  return listOf(query, [
    ...foreseen,
    ...(await cluster.list({ apiVersion, kind, namespace }, { signal })),
    ...standIns,
  ]);
}
