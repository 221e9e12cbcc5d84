/** An API of Kubernetes 1.x that is going or gone. The numbers are minor versions. */
export interface RetiredApi {
  deprecatedIn: number;
  removedIn: number;
  /** The apiVersion to use instead, if there is one. */
  successor?: string;
}

/** apiVersion, its kinds (`*` for all), deprecated in, removed in, successor. The first row that fits counts. */
const RETIRED: readonly (readonly [string, string, number, number, string?])[] = [
  ['extensions/v1beta1', 'DaemonSet Deployment ReplicaSet', 8, 16, 'apps/v1'],
  ['extensions/v1beta1', 'NetworkPolicy', 9, 16, 'networking.k8s.io/v1'],
  ['extensions/v1beta1', 'PodSecurityPolicy', 11, 16],
  ['extensions/v1beta1', 'Ingress', 14, 22, 'networking.k8s.io/v1'],
  ['apps/v1beta1', '*', 8, 16, 'apps/v1'],
  ['apps/v1beta2', '*', 9, 16, 'apps/v1'],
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
  ['apiextensions.k8s.io/v1beta1', '*', 16, 22, 'apiextensions.k8s.io/v1'],
  ['apiregistration.k8s.io/v1beta1', '*', 19, 22, 'apiregistration.k8s.io/v1'],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 19, 22, 'certificates.k8s.io/v1'],
  ['coordination.k8s.io/v1beta1', 'Lease', 19, 22, 'coordination.k8s.io/v1'],
  ['networking.k8s.io/v1beta1', 'Ingress IngressClass', 19, 22, 'networking.k8s.io/v1'],
  ['rbac.authorization.k8s.io/v1alpha1', '*', 17, 22, 'rbac.authorization.k8s.io/v1'],
  ['rbac.authorization.k8s.io/v1beta1', '*', 17, 22, 'rbac.authorization.k8s.io/v1'],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', 14, 22, 'scheduling.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIDriver StorageClass VolumeAttachment', 19, 22, 'storage.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSINode', 17, 22, 'storage.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 24, 27, 'storage.k8s.io/v1'],
  ['batch/v1beta1', 'CronJob', 21, 25, 'batch/v1'],
  ['discovery.k8s.io/v1beta1', '*', 21, 25, 'discovery.k8s.io/v1'],
  ['events.k8s.io/v1beta1', '*', 22, 25, 'events.k8s.io/v1'],
  ['node.k8s.io/v1beta1', '*', 22, 25, 'node.k8s.io/v1'],
  ['policy/v1beta1', 'PodDisruptionBudget', 21, 25, 'policy/v1'],
  ['policy/v1beta1', 'PodSecurityPolicy', 21, 25],
  ['autoscaling/v2beta1', '*', 22, 25, 'autoscaling/v2'],
  ['autoscaling/v2beta2', '*', 23, 26, 'autoscaling/v2'],
  ['flowcontrol.apiserver.k8s.io/v1beta1', '*', 23, 26, 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta2', '*', 26, 29, 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', '*', 29, 32, 'flowcontrol.apiserver.k8s.io/v1'],
];

export function findRetiredApi(apiVersion: string, kind: string): RetiredApi | undefined {
  const row = RETIRED.find(([api, kinds]) => api === apiVersion && (kinds === '*' || kinds.split(' ').includes(kind)));
  return row && { deprecatedIn: row[2], removedIn: row[3], successor: row[4] };
}
