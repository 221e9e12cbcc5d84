import { type JsonPathSteps, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { contentOf, diffFields, type PatchOperation, toPatch } from '../resource/field-diff.ts';
import { withoutNulls } from '../resource/normalize.ts';
import {
  belongsToRelease,
  FIELD_MANAGER,
  isFleetingHook,
  isOwnedBy,
  ownerOf,
  withMakerMark,
  withOwnerMarks,
} from '../resource/ownership.ts';
import type { ReleaseId, Resource } from '../resource/resource.ts';
import { injectionFor, injectionManager } from './injection.ts';
import { objectToCreate, withKeptFields } from './kept-fields.ts';

/** How an object is written. The dry run and the real write both follow it. */
export interface WriteSpec {
  resource: Resource;
  release: ReleaseId | undefined;
  fieldManager?: string;
  /** The object in each earlier manifest. */
  earlier: readonly KubeObject[];
  /**
   * `merge` patches the live object first, for a change that server-side apply cannot make. `direct` only creates
   * or patches, for an object that it cannot express.
   */
  method: 'apply' | 'merge' | 'direct';
  /** The release has injected into the object until now. The write takes that back too. */
  endsInjection: boolean;
  keepsReplicas: boolean;
  /** The count when it was planned, which a replacement starts with if the replicas are kept. */
  liveReplicas?: number;
  /** The live object may have fields that `filledPaths` finds. */
  keepsFilled: boolean;
  /** A create prunes nulls that the schema does not allow, but an apply may be refused for them. */
  dropsNulls: boolean;
  /** What others have set in a block that the chart drops goes too, as the server refuses it on its own. */
  dropsWhole: boolean;
  /** Helm 3 only warns of a field that the server does not know. So does davit, for those that are not new. */
  toleratesUnknown: 'earlier' | 'any';
  /** The unknown fields that are left out. */
  omits: readonly JsonPathSteps[];
}

export function managerOf({ resource, release, fieldManager = FIELD_MANAGER }: WriteSpec): string {
  return resource.role === 'injection' && release ? injectionManager(release) : fieldManager;
}

/** Whether what is sent depends on the live object, which must then be read anew at the moment of writing. */
export function dependsOnLive({ resource, method, keepsReplicas, keepsFilled }: WriteSpec): boolean {
  return method !== 'apply' || keepsReplicas || keepsFilled || resource.policy.ignorePaths.length > 0;
}

/** What is sent to create the object, or to change `live`. */
export function objectToSend(spec: WriteSpec, live: KubeObject | undefined): KubeObject {
  const { resource, release } = spec;
  if (resource.role === 'injection' && release) return injectionFor(resource, release, live);
  const chosen = live ? withKeptFields(spec, live) : objectToCreate(spec);
  const known = spec.omits.reduce((rest, path) => withPath(rest, path, undefined), chosen);
  const object = spec.dropsNulls ? withoutNulls(known) : known;
  // All releases write under one manager's name, so an unmarked apply would strip another release's marks.
  const otherOwner = live && !(release && isOwnedBy(live, release)) ? ownerOf(live) : undefined;
  const owner = release && belongsToRelease(resource) ? release : otherOwner;
  if (owner) return withOwnerMarks(object, owner);
  return release && isFleetingHook(resource) ? withMakerMark(object, release) : object;
}

/** Makes a write fail with a conflict if the live object has changed. */
export function guarded(object: KubeObject, live: KubeObject): KubeObject {
  return withPath(object, ['metadata', 'resourceVersion'], live.metadata.resourceVersion);
}

export function patchTo(live: KubeObject, merged: KubeObject): PatchOperation[] {
  return toPatch(diffFields(contentOf(live), contentOf(merged)));
}
