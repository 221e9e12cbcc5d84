import { describeRef, type KubeObject, refOf } from '../base/object.ts';
import { type Cluster, type Collection, type Discovery, isKubeError } from '../kube/types.ts';
import { isKind } from '../resource/resource.ts';

/** The objects that would go with a CRD or a Namespace. */
export interface Occupants {
  objects: KubeObject[];
  /** Some could not be listed. */
  incomplete: boolean;
}

const AUTHORITY_MAPS = ['kube-root-ca.crt', 'openshift-service-ca.crt', 'istio-ca-root-cert'];

/** What Kubernetes, OpenShift or Istio puts into every namespace. */
function isFurniture(object: KubeObject): boolean {
  const { name } = object.metadata;
  if (isKind(object, 'ServiceAccount')) return name === 'default';
  return isKind(object, 'ConfigMap') && AUTHORITY_MAPS.includes(name ?? '');
}

async function listAll(
  cluster: Cluster,
  collections: readonly Collection[],
  limit: number,
  signal: AbortSignal,
): Promise<Occupants> {
  let incomplete = false;
  const lists = await Promise.all(
    collections.map(async (collection) => {
      try {
        const objects = await cluster.list(collection, { metadataOnly: true, limit, signal });
        incomplete ||= objects.length >= limit;
        return objects;
      } catch (error) {
        if (!isKubeError(error)) throw error;
        incomplete = true;
        return [];
      }
    }),
  );
  return { objects: lists.flat(), incomplete };
}

/** `limit` bounds each list. */
export function occupantsOf(
  cluster: Cluster,
  discovery: Discovery,
  container: KubeObject,
  limit: number,
  signal: AbortSignal,
): Promise<Occupants> {
  const name = container.metadata.name ?? '';
  if (isKind(container, 'Namespace')) {
    const stored = discovery.preferred.filter(
      (type) => type.namespaced && type.verbs.includes('delete') && type.verbs.includes('list'),
    );
    const collections = stored
      .filter((type) => !isKind(type, 'Event', 'Endpoints'))
      .map(({ apiVersion, kind }) => ({ apiVersion, kind, namespace: name }));
    return listAll(cluster, collections, limit, signal);
  }
  // A CRD's name is its plural and its group.
  const type = discovery.findByName(name);
  if (!type) return Promise.resolve({ objects: [], incomplete: true });
  return listAll(cluster, [{ apiVersion: type.apiVersion, kind: type.kind }], limit, signal);
}

/** The occupants that are neither `isOwn` nor bound to go with an owner that is `doomed` or is an occupant itself. */
export function strangersAmong(
  { objects }: Occupants,
  doomed: ReadonlySet<string | undefined>,
  isOwn: (object: KubeObject) => boolean,
): string[] {
  const present = new Set(objects.map(({ metadata }) => metadata.uid));
  const follows = ({ metadata }: KubeObject): boolean =>
    metadata.ownerReferences?.some(({ uid }) => doomed.has(uid) || present.has(uid)) ?? false;
  const strangers = objects.filter(
    (object) =>
      !doomed.has(object.metadata.uid) &&
      !object.metadata.deletionTimestamp &&
      !isFurniture(object) &&
      !follows(object) &&
      !isOwn(object),
  );
  return strangers.map((object) => describeRef(refOf(object)));
}
