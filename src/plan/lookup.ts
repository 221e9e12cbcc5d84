import { uniqueBy } from '../base/collections.ts';
import type { JsonObject } from '../base/json.ts';
import { type KubeObject, keyOf, refOf } from '../base/object.ts';
import type { LookupQuery } from '../chart/types.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { isKind } from '../resource/resource.ts';

/** Answers a template's `lookup` from the cluster, as it will be once the `upcoming` objects are in it. */
export async function lookUp(
  cluster: Cluster,
  discovery: Discovery,
  query: LookupQuery,
  { upcoming, signal }: { upcoming: readonly KubeObject[]; signal: AbortSignal },
): Promise<JsonObject | undefined> {
  const { apiVersion, kind, name } = query;
  const type = discovery.find(apiVersion, kind);
  const namespace = (type?.namespaced && query.namespace) || undefined;
  if (!type || (name && type.namespaced && !namespace)) return undefined;

  // Only these are the same before and after they are written: the others gain a status or allocated fields.
  const foreseen = isKind(type, 'Secret', 'ConfigMap', 'Namespace')
    ? upcoming.filter((object) => isKind(object, kind) && (!namespace || object.metadata.namespace === namespace))
    : [];
  if (name) {
    return (
      foreseen.findLast(({ metadata }) => metadata.name === name) ??
      cluster.get({ apiVersion, kind, namespace, name }, { signal })
    );
  }
  const live = await cluster.list({ apiVersion, kind, namespace }, { signal });
  return {
    apiVersion,
    kind: `${kind}List`,
    metadata: {},
    items: uniqueBy([...foreseen, ...live], (object) => keyOf(refOf(object))),
  };
}
