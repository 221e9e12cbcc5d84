import { join } from 'node:path';
import type { JsonObject } from '../base/json.ts';
import { type Credentials, SYSTEM_USER } from './credentials.ts';

// etcd checks no credentials, so it listens on sockets in the private folder, where every program starts.
// It wants their names in the form host:port.
const ETCD_CLIENT_URL = 'unix://etcd-client:0';
const ETCD_PEER_URL = 'unix://etcd-peer:0';

export const AUDIT_POLICY: JsonObject = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'None', users: [SYSTEM_USER, 'system:apiserver', 'system:anonymous'] }, { level: 'Metadata' }],
};

export function etcdFlags(state: string): string[] {
  return [
    `--data-dir=${join(state, 'etcd')}`,
    `--listen-client-urls=${ETCD_CLIENT_URL}`,
    `--advertise-client-urls=${ETCD_CLIENT_URL}`,
    `--listen-peer-urls=${ETCD_PEER_URL}`,
    `--initial-advertise-peer-urls=${ETCD_PEER_URL}`,
    `--initial-cluster=default=${ETCD_PEER_URL}`,
    '--enable-grpc-gateway=false',
    '--unsafe-no-fsync',
    // A lone member still waits out one election.
    '--heartbeat-interval=20',
    '--election-timeout=100',
    `--quota-backend-bytes=${8 * 2 ** 30}`,
  ];
}

export interface ApiServerSettings {
  state: string;
  port: number;
  credentials: Credentials;
  webhooks: boolean;
  audit: { log: string; policy: string } | undefined;
}

export function apiServerFlags({ state, port, credentials, webhooks, audit }: ApiServerSettings): string[] {
  // No node controller runs to lift the not-ready taint.
  const pluginsOff = ['TaintNodesByCondition'];
  if (!webhooks) pluginsOff.push('MutatingAdmissionWebhook', 'ValidatingAdmissionWebhook');
  return [
    `--etcd-servers=${ETCD_CLIENT_URL}`,
    `--cert-dir=${state}`,
    '--bind-address=127.0.0.1',
    `--secure-port=${port}`,
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    // With these three, Services and nodes lead the API server nowhere but to loopback.
    '--service-cluster-ip-range=127.96.0.0/16',
    '--enable-aggregator-routing',
    '--kubelet-preferred-address-types=InternalIP',
    '--allow-privileged',
    '--authorization-mode=RBAC',
    `--token-auth-file=${credentials.tokenFile}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${credentials.serviceAccountKey}`,
    `--service-account-signing-key-file=${credentials.serviceAccountKey}`,
    `--disable-admission-plugins=${pluginsOff.join(',')}`,
    ...(audit ? [`--audit-log-path=${audit.log}`, `--audit-policy-file=${audit.policy}`] : []),
    // In megabytes: the log is never rotated under its readers.
    ...(audit ? ['--audit-log-maxsize=100000'] : []),
  ];
}

export function schedulerFlags(kubeconfig: string): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=1000',
    '--kube-api-burst=2000',
  ];
}

export function controllerManagerFlags(kubeconfig: string, credentials: Credentials, state: string): string[] {
  return [
    ...schedulerFlags(kubeconfig),
    // The simulated nodes send no heartbeats. Every version knows the controller by this older name.
    '--controllers=*,-nodelifecycle',
    // A busy controller can miss an object that comes and goes, and by default counts again only after 5 minutes.
    '--resource-quota-sync-period=15s',
    `--service-account-private-key-file=${credentials.serviceAccountKey}`,
    // The default is a system folder, which it would create.
    `--flex-volume-plugin-dir=${join(state, 'volume-plugins')}`,
  ];
}
