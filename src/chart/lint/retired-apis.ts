/** An API of Kubernetes 1.x that is going or gone. The numbers are minor versions. */
export interface RetiredApi {
  deprecatedIn: number;
  removedIn: number;
  /** The apiVersion to use instead, if there is one. */
  successor?: string;
}

const RBAC = 'ClusterRole ClusterRoleBinding Role RoleBinding';
const FLOW = 'FlowSchema PriorityLevelConfiguration';

/** apiVersion, its kinds, deprecated in, removed in, successor. */
const RETIRED: readonly (readonly [string, string, number, number, string?])[] = [
  ['extensions/v1beta1', 'DaemonSet Deployment ReplicaSet', 8, 16, 'apps/v1'],
  ['extensions/v1beta1', 'NetworkPolicy', 9, 16, 'networking.k8s.io/v1'],
  ['extensions/v1beta1', 'PodSecurityPolicy', 11, 16],
  ['extensions/v1beta1', 'Ingress', 14, 22, 'networking.k8s.io/v1'],
  ['apps/v1beta1', 'ControllerRevision Deployment StatefulSet', 8, 16, 'apps/v1'],
  ['apps/v1beta2', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet', 9, 16, 'apps/v1'],
  ['admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration', 16, 22, 'admissionregistration.k8s.io/v1'],
  ['admissionregistration.k8s.io/v1beta1', 'ValidatingWebhookConfiguration', 16, 22, 'admissionregistration.k8s.io/v1'],
  ['admissionregistration.k8s.io/v1beta1', 'ValidatingAdmissionPolicy', 31, 34, 'admissionregistration.k8s.io/v1'],
  [
    'admissionregistration.k8s.io/v1beta1',
    'ValidatingAdmissionPolicyBinding',
    31,
    34,
    'admissionregistration.k8s.io/v1',
  ],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 16, 22, 'apiextensions.k8s.io/v1'],
  ['apiregistration.k8s.io/v1beta1', 'APIService', 19, 22, 'apiregistration.k8s.io/v1'],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 19, 22, 'certificates.k8s.io/v1'],
  ['coordination.k8s.io/v1beta1', 'Lease', 19, 22, 'coordination.k8s.io/v1'],
  ['networking.k8s.io/v1beta1', 'Ingress IngressClass', 19, 22, 'networking.k8s.io/v1'],
  ['rbac.authorization.k8s.io/v1alpha1', RBAC, 17, 22, 'rbac.authorization.k8s.io/v1'],
  ['rbac.authorization.k8s.io/v1beta1', RBAC, 17, 22, 'rbac.authorization.k8s.io/v1'],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', 14, 22, 'scheduling.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIDriver StorageClass VolumeAttachment', 19, 22, 'storage.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSINode', 17, 22, 'storage.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 24, 27, 'storage.k8s.io/v1'],
  ['batch/v1beta1', 'CronJob', 21, 25, 'batch/v1'],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', 21, 25, 'discovery.k8s.io/v1'],
  ['events.k8s.io/v1beta1', 'Event', 22, 25, 'events.k8s.io/v1'],
  ['node.k8s.io/v1beta1', 'RuntimeClass', 22, 25, 'node.k8s.io/v1'],
  ['policy/v1beta1', 'PodDisruptionBudget', 21, 25, 'policy/v1'],
  ['policy/v1beta1', 'PodSecurityPolicy', 21, 25],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', 22, 25, 'autoscaling/v2'],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 23, 26, 'autoscaling/v2'],
  ['flowcontrol.apiserver.k8s.io/v1beta1', FLOW, 23, 26, 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta2', FLOW, 26, 29, 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', FLOW, 29, 32, 'flowcontrol.apiserver.k8s.io/v1'],
];

export function findRetiredApi(apiVersion: string, kind: string): RetiredApi | undefined {
  const row = RETIRED.find(([api, kinds]) => api === apiVersion && kinds.split(' ').includes(kind));
  return row && { deprecatedIn: row[2], removedIn: row[3], successor: row[4] };
}

/**
 * `apiVersions` without what that Kubernetes has removed, and with each successor by its kind. A chart that asks
 * `.Capabilities.APIVersions` then picks the API that it would pick in a cluster.
 */
export function apisServedIn(minor: number, apiVersions: readonly string[]): string[] {
  const removed = RETIRED.filter(([, , , removedIn]) => removedIn <= minor);
  const isGone = (apiVersion: string): boolean => {
    const rows = RETIRED.filter(([api]) => api === apiVersion);
    return rows.length > 0 && rows.every((row) => removed.includes(row));
  };
  const successors = removed.flatMap(([, kinds, , , successor]) =>
    successor ? [successor, ...kinds.split(' ').map((kind) => `${successor}/${kind}`)] : [],
  );
  return [...new Set([...apiVersions.filter((apiVersion) => !isGone(apiVersion)), ...successors])];
}
