export const KUBERNETES_VERSION = '1.34.3';
/** The etcd that this Kubernetes is released with. From conda-forge it is the newest there. */
export const ETCD_VERSION = '3.6.5';

export const KUBERNETES_PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const;
