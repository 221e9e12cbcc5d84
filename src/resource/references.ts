import { dig, digString, type JsonPathSteps } from '../base/json.ts';
import { type KubeObject, keyOf } from '../base/object.ts';
import { CONTAINER_LISTS, podSpecPaths } from './pod-spec.ts';
import { isCustom, isKind } from './resource.ts';

/** A place where one object names another. */
export interface Reference {
  kind: string;
  /** The key of the object named. */
  key: string;
  name: string;
  path: JsonPathSteps;
}

/** The kind named, and the path of the name, where `*` is each item of a list. */
type Place = readonly [kind: string, path: string];

const VOLUMES_WITH_SECRET = ['cephfs', 'cinder', 'flexVolume', 'iscsi', 'rbd', 'scaleIO', 'storageos'];

const IN_POD_SPEC: readonly Place[] = [
  ['ServiceAccount', 'serviceAccountName'],
  ['ServiceAccount', 'serviceAccount'],
  ['PriorityClass', 'priorityClassName'],
  ['RuntimeClass', 'runtimeClassName'],
  ['Secret', 'imagePullSecrets.*.name'],
  ['PersistentVolumeClaim', 'volumes.*.persistentVolumeClaim.claimName'],
  ['ConfigMap', 'volumes.*.configMap.name'],
  ['ConfigMap', 'volumes.*.projected.sources.*.configMap.name'],
  ['Secret', 'volumes.*.secret.secretName'],
  ['Secret', 'volumes.*.projected.sources.*.secret.name'],
  ['Secret', 'volumes.*.csi.nodePublishSecretRef.name'],
  ['Secret', 'volumes.*.azureFile.secretName'],
  ...VOLUMES_WITH_SECRET.map((type): Place => ['Secret', `volumes.*.${type}.secretRef.name`]),
  ...CONTAINER_LISTS.flatMap((list): Place[] => [
    ['ConfigMap', `${list}.*.env.*.valueFrom.configMapKeyRef.name`],
    ['ConfigMap', `${list}.*.envFrom.*.configMapRef.name`],
    ['Secret', `${list}.*.env.*.valueFrom.secretKeyRef.name`],
    ['Secret', `${list}.*.envFrom.*.secretRef.name`],
  ]),
];

const IN_OBJECT = new Map<string, readonly Place[]>([
  [
    'ServiceAccount',
    [
      ['Secret', 'imagePullSecrets.*.name'],
      ['Secret', 'secrets.*.name'],
    ],
  ],
  [
    'Ingress',
    [
      ['Secret', 'spec.tls.*.secretName'],
      ['IngressClass', 'spec.ingressClassName'],
    ],
  ],
  ['PersistentVolumeClaim', [['StorageClass', 'spec.storageClassName']]],
]);

const CLUSTER_SCOPED_GROUPS = new Map([
  ['PriorityClass', 'scheduling.k8s.io'],
  ['RuntimeClass', 'node.k8s.io'],
  ['IngressClass', 'networking.k8s.io'],
  ['StorageClass', 'storage.k8s.io'],
]);

function expand(object: KubeObject, path: JsonPathSteps, rest: readonly string[]): JsonPathSteps[] {
  const star = rest.indexOf('*');
  if (star < 0) return [[...path, ...rest]];
  const listPath = [...path, ...rest.slice(0, star)];
  const list = dig(object, ...listPath);
  return Array.isArray(list)
    ? list.flatMap((_, index) => expand(object, [...listPath, index], rest.slice(star + 1)))
    : [];
}

export function referencesOf(object: KubeObject, namespace: string | undefined): Reference[] {
  const references: Reference[] = [];
  const add = (kind: string, path: JsonPathSteps, group: string | undefined, namespaced: boolean): void => {
    const name = digString(object, ...path);
    if (!name) return;
    const ref = { apiVersion: group ? `${group}/v1` : 'v1', kind, name, namespace: namespaced ? namespace : undefined };
    references.push({ kind, name, path, key: keyOf(ref) });
  };
  const addAll = (base: JsonPathSteps, places: readonly Place[]): void => {
    for (const [kind, pattern] of places) {
      const group = CLUSTER_SCOPED_GROUPS.get(kind);
      for (const path of expand(object, base, pattern.split('.'))) add(kind, path, group, group === undefined);
    }
  };

  for (const path of podSpecPaths(object)) addAll(path, IN_POD_SPEC);
  if (!isCustom(object)) addAll([], IN_OBJECT.get(object.kind) ?? []);
  if (isKind(object, 'RoleBinding', 'ClusterRoleBinding')) {
    const kind = digString(object, 'roleRef', 'kind') ?? '';
    add(kind, ['roleRef', 'name'], 'rbac.authorization.k8s.io', kind === 'Role');
  }
  // Kubernetes deletes a token whose account is missing.
  if (isKind(object, 'Secret')) {
    add('ServiceAccount', ['metadata', 'annotations', 'kubernetes.io/service-account.name'], undefined, true);
  }
  return references;
}
