import { digObjects } from '../base/json.ts';
import { describeRef, groupOf, type OwnerReference } from '../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import type { Resource } from '../resource/resource.ts';
import { errorFor, faultOf } from './faults.ts';
import type { Work } from './make-plan.ts';

function ownersOf({ object }: Resource): OwnerReference[] {
  return digObjects(object, 'metadata', 'ownerReferences') as OwnerReference[];
}

/** The UID that the owner has now: undefined if it is gone, and the reference's own if that cannot be told. */
async function currentUid(
  cluster: Cluster,
  discovery: Discovery,
  { apiVersion, kind, name, uid }: OwnerReference,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  const type = discovery.findInGroup(groupOf(String(apiVersion)), kind);
  if (!type || !name || (type.namespaced && !namespace)) return uid;
  try {
    const ref = { apiVersion: type.apiVersion, kind, name, namespace: type.namespaced ? namespace : undefined };
    const live = await cluster.get(ref, { metadataOnly: true, signal });
    return live?.metadata.deletionTimestamp ? undefined : live?.metadata.uid;
  } catch (error) {
    if (isKubeError(error, 403)) return uid;
    throw error;
  }
}

/** An object that names an owner which is gone, or has been replaced by another of its name. */
export interface Orphan {
  resource: Resource;
  lost: OwnerReference[];
  /** Its references to the owners of those names as they are now. */
  current: OwnerReference[];
}

/** Kubernetes deletes an object at once if none of the UIDs in its owner references exists. */
export async function findOrphans(
  cluster: Cluster,
  discovery: Discovery,
  resources: readonly Resource[],
  signal: AbortSignal,
): Promise<Orphan[]> {
  const uids = new Map<string, Promise<string | undefined>>();
  const uidOf = (owner: OwnerReference, namespace: string | undefined): Promise<string | undefined> => {
    const key = `${namespace} ${owner.uid}`;
    const uid = uids.get(key) ?? currentUid(cluster, discovery, owner, namespace, signal);
    uids.set(key, uid);
    return uid;
  };
  const owned = resources.filter((resource) => ownersOf(resource).length > 0);
  const examined = await Promise.all(
    owned.map(async (resource): Promise<Orphan> => {
      const owners = ownersOf(resource);
      const now = await Promise.all(owners.map((owner) => uidOf(owner, resource.ref.namespace)));
      return {
        resource,
        lost: owners.filter(({ uid }, index) => uid !== now[index]),
        current: owners.flatMap((owner, index) => (now[index] ? [{ ...owner, uid: now[index] }] : [])),
      };
    }),
  );
  return examined.filter(({ lost }) => lost.length > 0);
}

export function checkNotCollected(orphans: readonly Orphan[]): void {
  const hint = 'remove the owner reference, or make it anew from the live owner, as --owner does';
  const [first, ...more] = orphans
    .filter(({ resource, lost }) => lost.length === ownersOf(resource).length)
    .map(({ resource, lost: [owner] }) => {
      const problem = `would be deleted by Kubernetes: its owner ${owner?.kind} ${owner?.name} is gone or was replaced`;
      return faultOf(resource, 'rejected', problem, { hint });
    });
  if (first) throw errorFor([first, ...more]);
}

/** Refuses a plan that deletes or recreates an owner, as the objects that it deploys would go with that. */
export function checkOwnersStay({ tasks, removals }: Work): void {
  const doomed = [...removals, ...tasks.filter(({ decision }) => decision.action === 'recreate')];
  const byUid = new Map(doomed.map(({ resource, live }) => [live?.metadata.uid, resource]));
  for (const { resource } of tasks) {
    const [owner, ...others] = ownersOf(resource).map(({ uid }) => byUid.get(uid));
    if (!owner || others.includes(undefined)) continue;
    const problem = `would be deleted, and with it what it owns, such as ${describeRef(resource.ref)}`;
    throw errorFor([faultOf(owner, 'rejected', problem, { hint: 'keep the owner as it is, or deploy without it' })]);
  }
}
