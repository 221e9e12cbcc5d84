import { withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { MADE_BY } from './annotations.ts';
import { isCrd, type ReleaseId, type Resource } from './resource.ts';

/** Helm's own name, so that either tool can change and drop the fields that the other set. */
export const FIELD_MANAGER = 'helm';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
/** Selects the objects of all releases. */
export const MARKED: string = `${MANAGED_BY}=Helm`;
export const RELEASE_NAME = 'meta.helm.sh/release-name';
const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

export function ownerOf(live: KubeObject): ReleaseId | undefined {
  const { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace } = live.metadata.annotations ?? {};
  return name && namespace ? { name, namespace } : undefined;
}

export function isOwnedBy(live: KubeObject, release: ReleaseId): boolean {
  const owner = ownerOf(live);
  return owner?.name === release.name && owner.namespace === release.namespace;
}

export function describeOwner(live: KubeObject): string {
  const owner = ownerOf(live);
  return owner ? `belongs to release ${owner.name} in namespace ${owner.namespace}` : 'belongs to no release';
}

export function withOwnerMarks(object: KubeObject, release: ReleaseId): KubeObject {
  const { metadata } = object;
  return {
    ...object,
    metadata: {
      ...metadata,
      labels: { ...metadata.labels, [MANAGED_BY]: 'Helm' },
      annotations: { ...metadata.annotations, [RELEASE_NAME]: release.name, [RELEASE_NAMESPACE]: release.namespace },
    },
  };
}

/** Whether it is marked, checked and pruned as the release's own. */
export function belongsToRelease({ role, policy }: Resource): boolean {
  return role !== 'injection' && (policy.ownership ?? (role === 'object' ? 'release' : 'anyone')) === 'release';
}

/** A hook without the marks of an owner that is deleted once it has succeeded or failed, unless its run is stopped. */
export function isFleetingHook(resource: Resource): boolean {
  const { role, ref, policy } = resource;
  const isDeleted = policy.deleteOn.includes('succeeded') || policy.deleteOn.includes('failed');
  return role === 'hook' && isDeleted && !belongsToRelease(resource) && !isCrd(ref);
}

/** Unlike the marks of an owner, this one means nothing to Helm, and keeps no other release from using the name. */
export function withMakerMark(hook: KubeObject, { namespace, name }: ReleaseId): KubeObject {
  return withPath(hook, ['metadata', 'annotations', MADE_BY], `${namespace}/${name}`);
}

export function isMadeBy(live: KubeObject, { namespace, name }: ReleaseId): boolean {
  return live.metadata.annotations?.[MADE_BY] === `${namespace}/${name}`;
}
