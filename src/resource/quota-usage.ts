import { dig, digObjects, digString, type Json } from '../base/json.ts';
import { groupOf, type KubeObject } from '../base/object.ts';
import { isKind } from './resource.ts';

const QUANTITY = /^(\+?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([mkMGTPE]))?$/;

/** A quantity such as `10Gi`, to the nearest whole number. */
export function parseQuantity(value: Json | undefined): number | undefined {
  const [, number, binary, decimal = ' '] = QUANTITY.exec(String(value)) ?? [];
  if (number === undefined) return undefined;
  const unit = binary ? 1024 ** ' KMGTPE'.indexOf(binary) : 1000 ** ('m kMGTPE'.indexOf(decimal) - 1);
  return Math.round(Number(number) * unit);
}

/** The kinds that a quota may also name by their plural alone. So it may pods, but then counts only those that run. */
const BARE_PLURALS = [
  'ConfigMap',
  'Secret',
  'Service',
  'PersistentVolumeClaim',
  'ReplicationController',
  'ResourceQuota',
];

function claimUsage(claim: KubeObject): [string, number][] {
  const size = parseQuantity(dig(claim, 'spec', 'resources', 'requests', 'storage')) ?? 0;
  const className = digString(claim, 'spec', 'storageClassName');
  const prefix = `${className}.storageclass.storage.k8s.io`;
  const ofClass: [string, number][] = [
    [`${prefix}/requests.storage`, size],
    [`${prefix}/persistentvolumeclaims`, 1],
  ];
  return [['requests.storage', size], ...(className ? ofClass : [])];
}

function serviceUsage(service: KubeObject): [string, number][] {
  const type = digString(service, 'spec', 'type');
  if (type !== 'NodePort' && type !== 'LoadBalancer') return [];
  const allocates = type === 'NodePort' || dig(service, 'spec', 'allocateLoadBalancerNodePorts') !== false;
  return [
    ['services.loadbalancers', Number(type === 'LoadBalancer')],
    ['services.nodeports', digObjects(service, 'spec', 'ports').filter(({ nodePort }) => allocates || nodePort).length],
  ];
}

/** What the object itself takes of a ResourceQuota, by the names in `hard`. What its controller makes is left out. */
export function quotaUsageOf(object: KubeObject, plural: string): Map<string, number> {
  const group = groupOf(object.apiVersion);
  const usage = new Map([
    [`count/${plural}${group && `.${group}`}`, 1],
    ...(isKind(object, 'PersistentVolumeClaim') ? claimUsage(object) : []),
    ...(isKind(object, 'Service') ? serviceUsage(object) : []),
  ]);
  return isKind(object, ...BARE_PLURALS) ? usage.set(plural, 1) : usage;
}
