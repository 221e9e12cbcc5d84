import type { KubeObject } from '../base/object.ts';
import type { ReleaseId, Resource } from './resource.ts';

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
