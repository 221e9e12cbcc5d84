import { digObjects, digString, type JsonObject } from '../base/json.ts';
import { groupKindOf, type KubeObject } from '../base/object.ts';
import { containersOf, podSpecOf } from './pod-spec.ts';
import { referencesOf } from './references.ts';

/** By which MetalLB, Cilium, kube-vip, AWS and Azure are asked for one particular address. */
const ADDRESS_ANNOTATION = /(loadBalancerIPs|[/-]ips|-eip-allocations|-ipv[46]|-pip-name)$/;

function ofPods(object: KubeObject, pod: JsonObject): string[] {
  const claims = referencesOf(object, object.metadata.namespace).filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const ports = containersOf(pod)
    .flatMap((container) => digObjects(container, 'ports'))
    .map((port) => port.hostPort ?? (pod.hostNetwork ? port.containerPort : undefined));
  return [...claims.map(({ key }) => key), ...ports.filter(Boolean).map((port) => `port ${port}`)];
}

function ofService(service: KubeObject): string[] {
  if (digString(service, 'spec', 'type') !== 'LoadBalancer') return [];
  const asked = Object.entries(service.metadata.annotations ?? {}).filter(([key]) => ADDRESS_ANNOTATION.test(key));
  return [digString(service, 'spec', 'loadBalancerIP'), ...asked.map(([, address]) => address)]
    .filter(Boolean)
    .map((address) => `address ${address}`);
}

function secretWrittenBy(object: KubeObject): string | undefined {
  const kind = groupKindOf(object);
  if (kind === 'Certificate.cert-manager.io') return digString(object, 'spec', 'secretName');
  if (kind !== 'ExternalSecret.external-secrets.io') return undefined;
  return digString(object, 'spec', 'target', 'name') ?? object.metadata.name;
}

/** What the cluster lets two objects ask for, while only the first gets it and becomes ready. */
export function exclusiveHoldings(object: KubeObject): string[] {
  const pod = podSpecOf(object);
  if (pod) return ofPods(object, pod);
  if (groupKindOf(object) === 'Service') return ofService(object);
  const secret = secretWrittenBy(object);
  return secret ? [`secret ${object.metadata.namespace}/${secret}`] : [];
}
