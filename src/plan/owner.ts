import { DavitError } from '../base/errors.ts';
import { digObjects, type JsonObject, withPath } from '../base/json.ts';
import { describeRef, type KubeObject, keyOf, refOf } from '../base/object.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import type { Resource } from '../resource/resource.ts';

/** Finds `KIND/NAME`, in the namespace if its kind is namespaced. */
export async function findOwner(
  cluster: Cluster,
  discovery: Discovery,
  owner: string,
  namespace: string,
  signal: AbortSignal,
): Promise<KubeObject> {
  const [type = '', name = '', ...excess] = owner.split('/');
  const resource = discovery.findByName(type);
  if (!name || excess.length > 0 || !resource) {
    const problem = name && excess.length === 0 ? `the cluster has no kind ${type}` : 'it is not KIND/NAME';
    throw new DavitError('usage', `the owner ${JSON.stringify(owner)} cannot be used: ${problem}`, {
      hint: 'write it like ConfigMap/parent',
    });
  }
  const ref = {
    apiVersion: resource.apiVersion,
    kind: resource.kind,
    name,
    namespace: resource.namespaced ? namespace : undefined,
  };
  const found = await cluster.get(ref, { metadataOnly: true, signal });
  if (found && !found.metadata.deletionTimestamp) return found;
  throw new DavitError('usage', `the owner ${describeRef(ref)} ${found ? 'is being deleted' : 'does not exist'}`, {
    hint: 'create it first',
  });
}

/** Why the object must not get that owner, if it must not. */
export function reasonAgainstOwner({ ref, policy }: Resource, owner: KubeObject): string | undefined {
  const { namespace } = owner.metadata;
  // Kubernetes takes an owner in another namespace for absent, and collects the object.
  if (namespace !== undefined && ref.namespace !== namespace)
    return ref.namespace ? 'it is in another namespace' : 'it is cluster-scoped';
  return policy.forbids.includes('delete') ? 'its resource policy keeps it' : undefined;
}

/** The object as written, with a reference to the owner. */
export function writtenWithOwner({ written, key }: Resource, owner: KubeObject): JsonObject {
  const { apiVersion, kind, name } = refOf(owner);
  if (key === keyOf(refOf(owner))) return written;
  const others = digObjects(written, 'metadata', 'ownerReferences').filter(({ uid }) => uid !== owner.metadata.uid);
  return withPath(
    written,
    ['metadata', 'ownerReferences'],
    [...others, { apiVersion, kind, name, uid: owner.metadata.uid }],
  );
}
