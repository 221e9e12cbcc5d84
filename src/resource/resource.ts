import type { JsonObject } from '../base/json.ts';
import { groupOf, type KubeObject, type ObjectRef } from '../base/object.ts';
import { VERSION_OF } from './annotations.ts';
import type { Policy } from './policy.ts';

/** One YAML document of a release. */
export interface SourceDocument {
  /** The template or file that it came from. */
  source: string;
  text: string;
  /** Undefined for a document with only comments. */
  object: JsonObject | undefined;
}

/** `crd` is an object from `crds/`; `injection` is a part of an object that the release does not own. */
export type Role = 'object' | 'hook' | 'crd' | 'injection';

/** One object of a release. */
export interface Resource {
  key: string;
  ref: ObjectRef;
  /** In its namespace, and in the form in which it is sent. */
  object: KubeObject;
  /** As it stands in its document. */
  written: JsonObject;
  document: SourceDocument;
  role: Role;
  policy: Policy;
  /** It has a list with two items of one key, which server-side apply cannot express. */
  needsClientMerge: boolean;
}

export interface ReleaseId {
  name: string;
  namespace: string;
}

type Typed = Pick<ObjectRef, 'apiVersion' | 'kind'>;

// Not every group that ends in k8s.io is built in: the Gateway API and volume snapshots are custom resources.
const BUILT_IN_GROUP =
  /^(|apps|batch|autoscaling|policy|extensions|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

export function isCustom({ apiVersion }: Typed): boolean {
  return !BUILT_IN_GROUP.test(groupOf(apiVersion));
}

/** Whether it is one of those built-in kinds, and not a custom kind of the same name. */
export function isKind(typed: Typed, ...kinds: readonly string[]): boolean {
  return kinds.includes(typed.kind) && !isCustom(typed);
}

export function isCrd(typed: Typed): boolean {
  return isKind(typed, 'CustomResourceDefinition');
}

export function isWebhookConfiguration(typed: Typed): boolean {
  return isKind(typed, 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration');
}

/** A webhook configuration, an admission policy or its binding. */
export function isAdmissionRule({ apiVersion }: Typed): boolean {
  return groupOf(apiVersion) === 'admissionregistration.k8s.io';
}

/** A Job or Pod: creating it runs it. */
export function runsOnce(typed: Typed): boolean {
  return isKind(typed, 'Job', 'Pod');
}

/** The name that the chart gave it, which for a versioned object is not its own. */
export function chartNameOf({ ref, object }: Resource): string {
  return object.metadata.annotations?.[VERSION_OF] ?? ref.name;
}
