import type { Json, JsonObject } from './json.ts';

export type ManagedFieldsEntry = {
  manager?: string;
  operation?: 'Apply' | 'Update';
  apiVersion?: string;
  time?: string;
  subresource?: string;
  fieldsType?: string;
  fieldsV1?: JsonObject;
};

export type OwnerReference = {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
};

export type ObjectMeta = {
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
};

/** Any Kubernetes object. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: Json | undefined;
}

/** Where an object lives. `namespace` is absent for a cluster-scoped one. */
export interface ObjectRef {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

export function refOf({ apiVersion, kind, metadata }: KubeObject): ObjectRef {
  const name = metadata.name ?? metadata.generateName ?? '';
  return metadata.namespace ? { apiVersion, kind, namespace: metadata.namespace, name } : { apiVersion, kind, name };
}

/** The API group; the core group is the empty string. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** The kinds of `extensions` moved to other groups, and their objects with them. The rest went to `apps`. */
const MOVED_FROM_EXTENSIONS: Readonly<Record<string, string>> = {
  Ingress: 'networking.k8s.io',
  NetworkPolicy: 'networking.k8s.io',
  PodSecurityPolicy: 'policy',
};

/** The group that the kind is in today. */
export function currentGroupOf({ apiVersion, kind }: Pick<ObjectRef, 'apiVersion' | 'kind'>): string {
  const group = groupOf(apiVersion);
  return group === 'extensions' ? (MOVED_FROM_EXTENSIONS[kind] ?? 'apps') : group;
}

/** `Deployment.apps` or `ConfigMap`: a kind, whatever its version. */
export function groupKindOf({ apiVersion, kind }: Pick<ObjectRef, 'apiVersion' | 'kind'>): string {
  const group = currentGroupOf({ apiVersion, kind });
  return group ? `${kind}.${group}` : kind;
}

/** An object's identity. It has no version, as one object is served at several. */
export function keyOf(ref: ObjectRef): string {
  return `${groupKindOf(ref)}/${ref.namespace ?? ''}/${ref.name}`;
}

/** `Deployment shop/web`, for messages. */
export function describeRef(ref: ObjectRef): string {
  // The name of a Role may hold a line break, and could then pass for a line of its own.
  return `${ref.kind} ${ref.namespace ? `${ref.namespace}/` : ''}${ref.name}`.replaceAll('\n', '\\n');
}
