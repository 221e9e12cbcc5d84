import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { KubeObject } from '../../base/object.ts';
import type { Cluster } from '../../kube/types.ts';
import type { Credentials } from '../credentials.ts';
import { Kubelet } from './kubelet.ts';
import { loadBalancerController } from './load-balancers.ts';
import { serveLogs } from './logs.ts';
import { namespaceController } from './namespaces.ts';
import { timestamp } from './pod-status.ts';
import { runController } from './reconcile.ts';
import { claimController, DEFAULT_STORAGE_CLASS, volumeController } from './storage.ts';

/** Charts that use anti-affinity want up to three. */
const ZONES = ['a', 'b', 'c'];

function node(zone: string, kubeletVersion: string, logPort: number): KubeObject {
  const name = `sandbox-${zone}`;
  const now = timestamp(Date.now());
  const capacity = { cpu: '1000', memory: '4Ti', 'ephemeral-storage': '100Ti', pods: '5000' };
  const labels = {
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
    'topology.kubernetes.io/region': 'sandbox',
    'topology.kubernetes.io/zone': name,
  };
  const ready = { type: 'Ready', status: 'True', reason: 'KubeletReady', message: 'this node is simulated' };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels },
    status: {
      capacity,
      allocatable: capacity,
      conditions: [{ ...ready, lastHeartbeatTime: now, lastTransitionTime: now }],
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: logPort } },
      nodeInfo: { kubeletVersion, operatingSystem: 'linux', architecture: 'amd64' },
    },
  };
}

/** Registers the nodes, and from then on plays their part and the cloud's. */
export async function runNodes(
  cluster: Cluster,
  credentials: Credentials,
  onFailure: (error: unknown) => void,
): Promise<void> {
  const kubelet = new Kubelet(cluster);
  const tls = { cert: readFileSync(credentials.certificate), key: readFileSync(credentials.certificateKey) };
  const server = createServer(tls, (request, response) => serveLogs(kubelet, request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  const { serverVersion } = await cluster.discovery();
  const objects = [...ZONES.map((zone) => node(zone, serverVersion.gitVersion, port)), DEFAULT_STORAGE_CLASS];
  await Promise.all(objects.map((object) => cluster.create(object)));

  const others = [claimController, volumeController, loadBalancerController, namespaceController];
  for (const controller of [kubelet, ...others.map((create) => create(cluster))]) {
    runController(cluster, controller).catch(onFailure);
  }
}
