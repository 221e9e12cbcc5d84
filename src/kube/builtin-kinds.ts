/** Enough of a kind to address its objects. */
export interface Endpoint {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

/** Kinds that every cluster since Kubernetes 1.23 serves, so that calls on them need no discovery. */
export const BUILTIN_KINDS: Readonly<Record<string, { namespaced?: string; clusterWide?: string }>> = {
  v1: {
    namespaced:
      'ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ' +
      'ResourceQuota Secret Service ServiceAccount',
    clusterWide: 'Namespace Node PersistentVolume',
  },
  'admissionregistration.k8s.io/v1': { clusterWide: 'MutatingWebhookConfiguration ValidatingWebhookConfiguration' },
  'apiextensions.k8s.io/v1': { clusterWide: 'CustomResourceDefinition' },
  'apiregistration.k8s.io/v1': { clusterWide: 'APIService' },
  'apps/v1': { namespaced: 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet' },
  'autoscaling/v1': { namespaced: 'HorizontalPodAutoscaler' },
  'autoscaling/v2': { namespaced: 'HorizontalPodAutoscaler' },
  'batch/v1': { namespaced: 'CronJob Job' },
  'coordination.k8s.io/v1': { namespaced: 'Lease' },
  'discovery.k8s.io/v1': { namespaced: 'EndpointSlice' },
  'networking.k8s.io/v1': { namespaced: 'Ingress NetworkPolicy', clusterWide: 'IngressClass' },
  'policy/v1': { namespaced: 'PodDisruptionBudget' },
  'rbac.authorization.k8s.io/v1': { namespaced: 'Role RoleBinding', clusterWide: 'ClusterRole ClusterRoleBinding' },
  'scheduling.k8s.io/v1': { clusterWide: 'PriorityClass' },
  'storage.k8s.io/v1': { clusterWide: 'CSIDriver StorageClass' },
};

export function builtinEndpoint(apiVersion: string, kind: string): Endpoint | undefined {
  const kinds = BUILTIN_KINDS[apiVersion];
  const namespaced = kinds?.namespaced?.split(' ').includes(kind) ?? false;
  if (!namespaced && !kinds?.clusterWide?.split(' ').includes(kind)) return undefined;
  const plural = kind === 'Endpoints' ? kind : `${kind.replace(/y$/, 'ie').replace(/s$/, 'se')}s`;
  return { apiVersion, kind, plural: plural.toLowerCase(), namespaced };
}
