import { groupBy, once } from '../base/collections.ts';
import { type KubeObject, keyOf, type ObjectRef } from '../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import { MARKED } from '../resource/ownership.ts';
import { isCrd } from '../resource/resource.ts';
import { servedVersion } from './scope.ts';

export interface LiveQuery {
  ref: ObjectRef;
  /** False if its metadata is enough. */
  whole: boolean;
}

/** Up to this many objects of a kind are read one by one: a list would mostly bring other people's. */
const MOST_GETS = 8;
/** Other releases' Secrets are not fetched to save less than a round trip. */
const MOST_SECRET_GETS = 64;

type ByName = Map<string | undefined, KubeObject>;
type Reader = (query: LiveQuery) => Promise<KubeObject | undefined>;

/** For objects of one kind and namespace. */
function readerFor(cluster: Cluster, queries: readonly LiveQuery[], signal: AbortSignal): Reader {
  const get: Reader = ({ ref, whole }) => cluster.get(ref, { metadataOnly: !whole, signal });
  const [first] = queries;
  // To list even the metadata of CRDs, the server may decode every schema in the cluster.
  if (!first || queries.length <= MOST_GETS || isCrd(first.ref)) return get;

  const { apiVersion, kind, namespace } = first.ref;
  const limit = 200 + queries.length * 4;
  const listByName = (metadataOnly: boolean, labelSelector?: string): Promise<ByName | undefined> =>
    cluster.list({ apiVersion, kind, namespace, labelSelector }, { metadataOnly, limit, signal }).then(
      (listed) => new Map(listed.map((object) => [object.metadata.name, object])),
      (error: unknown) => {
        if (!isKubeError(error, 403, 405)) throw error;
        return undefined;
      },
    );
  const wholes = queries.filter(({ whole }) => whole).length;
  const isMostlyWhole = wholes > Math.max(MOST_GETS, queries.length / 2);
  // Whole Secrets would include the namespace's release records, which lack the mark of a release's objects.
  const metadataOnly = kind === 'Secret' || !isMostlyWhole;
  const listing = listByName(metadataOnly);
  const marked =
    kind === 'Secret' && isMostlyWhole && wholes > MOST_SECRET_GETS ? once(() => listByName(false, MARKED)) : undefined;
  return async (query) => {
    const byName = await listing;
    const found = byName?.get(query.ref.name);
    const isSettled = found ? !(query.whole && metadataOnly) : byName && byName.size < limit;
    if (isSettled) return found;
    return (found && (await marked?.())?.get(query.ref.name)) ?? get(query);
  };
}

/** A read that is under way. */
interface Reading extends LiveQuery {
  object: Promise<KubeObject | undefined>;
}

/** By key, reads that were begun before it was known that they would be needed. */
export type ReadAhead = ReadonlyMap<string, Reading>;

/** One query for each object, at a version that is served. A kind that is not served has no objects. */
function servedQueries(discovery: Discovery, queries: readonly LiveQuery[]): LiveQuery[] {
  return [...groupBy(queries, ({ ref }) => keyOf(ref)).values()].flatMap((group) => {
    const { ref } = group[0] as LiveQuery;
    const apiVersion = servedVersion(discovery, ref);
    return apiVersion ? [{ ref: { ...ref, apiVersion }, whole: group.some(({ whole }) => whole) }] : [];
  });
}

/** A failure is reported only to whoever awaits the object. */
export function startReading(
  cluster: Cluster,
  discovery: Discovery,
  queries: readonly LiveQuery[],
  signal: AbortSignal,
): ReadAhead {
  const groups = groupBy(
    servedQueries(discovery, queries),
    ({ ref }) => `${ref.apiVersion} ${ref.kind} ${ref.namespace}`,
  );
  const readings = new Map<string, Reading>();
  for (const group of groups.values()) {
    const read = readerFor(cluster, group, signal);
    for (const query of group) {
      const object = read(query);
      object.catch(() => {});
      readings.set(keyOf(query.ref), { ...query, object });
    }
  }
  return readings;
}

/** The live objects by key, in few requests. */
export async function readLive(
  cluster: Cluster,
  discovery: Discovery,
  queries: readonly LiveQuery[],
  signal: AbortSignal,
  ahead?: ReadAhead,
): Promise<Map<string, KubeObject>> {
  const readings = new Map<string, Reading>();
  const unread: LiveQuery[] = [];
  for (const query of servedQueries(discovery, queries)) {
    const key = keyOf(query.ref);
    const begun = ahead?.get(key);
    if (begun?.ref.apiVersion === query.ref.apiVersion && (begun.whole || !query.whole)) readings.set(key, begun);
    else unread.push(query);
  }
  const live = new Map<string, KubeObject>();
  for (const [key, reading] of [...readings, ...startReading(cluster, discovery, unread, signal)]) {
    const object = await reading.object;
    if (object) live.set(key, object);
  }
  return live;
}
