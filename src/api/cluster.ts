export { connect } from '../kube/connect.ts';
export { resolveNamespace } from '../kube/target.ts';
export type {
  Access,
  ApiResource,
  CallOptions,
  Cluster,
  ClusterIdentity,
  Collection,
  ConnectOptions,
  DeleteOptions,
  Discovery,
  LogOptions,
  StatusCause,
  WatchEvent,
  WriteOptions,
} from '../kube/types.ts';
export { isKubeError, KubeError } from '../kube/types.ts';
