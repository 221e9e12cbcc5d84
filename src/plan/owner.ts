import { DavitError } from '../base/errors.ts';
import { digObjects, digString, type JsonObject, withPath } from '../base/json.ts';
import { describeRef, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { mapObjects } from '../resource/documents.ts';
import { type ReadOptions, resourcesFrom } from '../resource/from-documents.ts';
import type { Resource, SourceDocument } from '../resource/resource.ts';

function refOfOwner(discovery: Discovery, owner: string, namespace: string): ObjectRef {
  const [type = '', name = '', ...excess] = owner.split('/');
  const resource = discovery.findByName(type);
  if (!name || excess.length > 0 || !resource) {
    const problem = name && excess.length === 0 ? `the cluster has no kind ${type}` : 'it is not KIND/NAME';
    throw new DavitError('usage', `the owner ${JSON.stringify(owner)} cannot be used: ${problem}`, {
      hint: 'write it like ConfigMap/parent',
    });
  }
  const { apiVersion, kind, namespaced } = resource;
  return { apiVersion, kind, name, namespace: namespaced ? namespace : undefined };
}

/** Finds `KIND/NAME`, in the namespace if its kind is namespaced; or checks that an object is still the live one. */
export async function findOwner(
  cluster: Cluster,
  discovery: Discovery,
  owner: string | KubeObject,
  namespace: string,
  signal: AbortSignal,
): Promise<KubeObject> {
  if (typeof owner !== 'string' && !digString(owner, 'metadata', 'name'))
    throw new DavitError('usage', 'an owner is KIND/NAME, or an object with a metadata.name');
  const [ref, uid] =
    typeof owner === 'string'
      ? [refOfOwner(discovery, owner, namespace)]
      : [{ namespace, ...refOf(owner) }, owner.metadata.uid];
  const found = await cluster.get(ref, { metadataOnly: true, signal });
  const refuse = (problem: string): DavitError =>
    new DavitError('usage', `the owner ${describeRef(ref)} ${problem}`, { hint: 'name an object that exists' });
  if (!found) throw refuse('does not exist');
  if (found.metadata.deletionTimestamp) throw refuse('is being deleted');
  if (uid && uid !== found.metadata.uid) throw refuse('has been replaced');
  return found;
}

/** Why the object must not get that owner, if it must not. */
function reasonAgainstOwner({ ref, policy }: Resource, owner: KubeObject): string | undefined {
  const { namespace } = owner.metadata;
  // Kubernetes takes an owner in another namespace for absent, and collects the object.
  if (namespace !== undefined && ref.namespace !== namespace)
    return ref.namespace ? 'it is in another namespace' : 'it is cluster-scoped';
  if (policy.ownership === 'anyone') return 'its ownership is anyone';
  return policy.forbids.includes('delete') ? 'its resource policy keeps it' : undefined;
}

/** The object as written, with a reference to the owner. */
function writtenWithOwner({ written, key }: Resource, owner: KubeObject): JsonObject {
  const { apiVersion, kind, name } = refOf(owner);
  if (key === keyOf(refOf(owner))) return written;
  const others = digObjects(written, 'metadata', 'ownerReferences').filter(({ uid }) => uid !== owner.metadata.uid);
  return withPath(
    written,
    ['metadata', 'ownerReferences'],
    [...others, { apiVersion, kind, name, uid: owner.metadata.uid }],
  );
}

/** Gives the objects a reference to the owner, and warns of each that must have none. */
export function withOwner<T extends SourceDocument>(
  documents: readonly T[],
  owner: KubeObject,
  placement: Pick<ReadOptions, 'namespace' | 'isNamespaced'>,
  onWarning: (message: string) => void,
): T[] {
  return mapObjects(documents, (object, { source }) => {
    const [resource] = resourcesFrom([{ source, text: '', object }], { ...placement, role: 'object' });
    if (resource?.role !== 'object') return object;
    const reason = reasonAgainstOwner(resource, owner);
    if (reason) onWarning(`${describeRef(resource.ref)} gets no owner reference: ${reason}`);
    return reason ? object : writtenWithOwner(resource, owner);
  });
}
