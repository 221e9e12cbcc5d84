import { currentGroupOf, groupKindOf, groupOf, type KubeObject, type ObjectRef } from '../base/object.ts';
import type { Discovery } from '../kube/types.ts';
import { definedKind } from '../resource/crd.ts';
import { isCrd } from '../resource/resource.ts';

type Typed = Pick<ObjectRef, 'apiVersion' | 'kind'>;

/** The version at which objects of the kind can be read today: its own if that is served, else another. */
export function servedVersion(discovery: Discovery, { apiVersion, kind }: Typed): string | undefined {
  return (discovery.find(apiVersion, kind) ?? discovery.findInGroup(currentGroupOf({ apiVersion, kind }), kind))
    ?.apiVersion;
}

/** Whether the kind's group did not answer, so that its objects may exist though they cannot be seen. */
export function isUnavailable(discovery: Discovery, { apiVersion }: Typed): boolean {
  return discovery.unavailable.some((groupVersion) => groupOf(groupVersion) === groupOf(apiVersion));
}

/** Tells namespaced kinds from others, by the cluster or else by the CRDs among the objects to come. */
export function scopeOf(discovery: Discovery, coming: readonly KubeObject[]): (type: Typed) => boolean {
  const defined = new Map(
    coming
      .filter(isCrd)
      .map(definedKind)
      .map(({ groupKind, namespaced }) => [groupKind, namespaced]),
  );
  return (type) =>
    discovery.findInGroup(currentGroupOf(type), type.kind)?.namespaced ?? defined.get(groupKindOf(type)) ?? true;
}
