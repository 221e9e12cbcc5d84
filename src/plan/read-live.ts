import { groupBy } from '../base/collections.ts';
import { type KubeObject, keyOf, type ObjectRef } from '../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import { servedVersion } from './scope.ts';

export interface LiveQuery {
  ref: ObjectRef;
  /** False if its metadata is enough. */
  whole: boolean;
}

/** Up to this many objects of a kind are read one by one: a list would mostly bring other people's. */
const MOST_GETS = 8;

async function readGroup(
  cluster: Cluster,
  queries: readonly LiveQuery[],
  signal: AbortSignal,
): Promise<(KubeObject | undefined)[]> {
  const get = ({ ref, whole }: LiveQuery): Promise<KubeObject | undefined> =>
    cluster.get(ref, { metadataOnly: !whole, signal });
  const [first] = queries;
  if (!first || queries.length <= MOST_GETS) return Promise.all(queries.map(get));

  const { apiVersion, kind, namespace } = first.ref;
  const limit = 200 + queries.length * 4;
  // Whole Secrets would include the namespace's release records, and whole CRDs are large.
  const isBulky = kind === 'Secret' || kind === 'CustomResourceDefinition';
  const metadataOnly =
    isBulky || queries.filter(({ whole }) => whole).length <= Math.max(MOST_GETS, queries.length / 2);
  let listed: KubeObject[];
  try {
    listed = await cluster.list({ apiVersion, kind, namespace }, { metadataOnly, limit, signal });
  } catch (error) {
    if (!isKubeError(error, 403, 405)) throw error;
    return Promise.all(queries.map(get));
  }
  const byName = new Map(listed.map((object) => [object.metadata.name, object]));
  return Promise.all(
    queries.map((query) => {
      const found = byName.get(query.ref.name);
      const isSettled = found ? !(query.whole && metadataOnly) : listed.length < limit;
      return isSettled ? found : get(query);
    }),
  );
}

/** The live objects by key, in few requests. A kind that is not served has no objects. */
export async function readLive(
  cluster: Cluster,
  discovery: Discovery,
  queries: readonly LiveQuery[],
  signal: AbortSignal,
): Promise<Map<string, KubeObject>> {
  const served = [...groupBy(queries, ({ ref }) => keyOf(ref))].flatMap(([key, group]) => {
    const { ref } = group[0] as LiveQuery;
    const apiVersion = servedVersion(discovery, ref);
    return apiVersion ? [{ key, ref: { ...ref, apiVersion }, whole: group.some(({ whole }) => whole) }] : [];
  });
  const live = new Map<string, KubeObject>();
  const groups = groupBy(served, ({ ref }) => `${ref.apiVersion} ${ref.kind} ${ref.namespace}`);
  await Promise.all(
    [...groups.values()].map(async (group) => {
      const objects = await readGroup(cluster, group, signal);
      group.forEach(({ key }, index) => {
        const object = objects[index];
        if (object) live.set(key, object);
      });
    }),
  );
  return live;
}
