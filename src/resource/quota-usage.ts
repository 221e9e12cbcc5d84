import { dig, digObjects, digString, type Json } from '../base/json.ts';
import { groupOf, type KubeObject } from '../base/object.ts';
import { isKind } from './resource.ts';

const QUANTITY = /^(\+?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([mkMGTPE]))?$/;

/** One, in the thousandths that processor time takes. */
export const ONE = 1000;

const REFUSAL = /exceeded quota: \S+, requested: (\S+), used: (\S+), limited: ([^\s;]+)/;

/** What a quota refuses of one of its resources, in thousandths. */
export interface Excess {
  name: string;
  shortfall: number;
  /** It would refuse that even if nothing were used. */
  isHopeless: boolean;
}

function scaled(value: Json | undefined, scale: number): number | undefined {
  const [, number, binary, decimal = ' '] = QUANTITY.exec(String(value)) ?? [];
  if (number === undefined) return undefined;
  const unit = binary ? 1024 ** ' KMGTPE'.indexOf(binary) : 1000 ** ('m kMGTPE'.indexOf(decimal) - 1);
  return Math.round(Number(number) * unit * scale);
}

/** A quantity such as `10Gi`, to the nearest whole number. */
export function parseQuantity(value: Json | undefined): number | undefined {
  return scaled(value, 1);
}

/** Reads `exceeded quota: NAME, requested: pods=1, used: pods=2, limited: pods=2`. Any other text gives none. */
export function excessesIn(message: string): Excess[] {
  const [requested, used, limited] = (REFUSAL.exec(message)?.slice(1) ?? []).map(
    (list) => new Map(list.split(',').map((item) => item.split('=') as [string, string])),
  );
  return [...(requested?.keys() ?? [])].map((name) => {
    const [asked = 0, taken = 0, limit = 0] = [requested, used, limited].map((each) => scaled(each?.get(name), ONE));
    return { name, shortfall: asked + taken - limit, isHopeless: asked > limit };
  });
}

/** What a pod takes of one of a quota's resources, in thousandths. Its init containers could only add to that. */
export function podUsageOf(pod: KubeObject, name: string): number {
  if (name === 'pods' || name === 'count/pods') return ONE;
  const [, side = 'requests', resource = name] = /^(requests|limits)\.(.+)/.exec(name) ?? [];
  const sidecars = digObjects(pod, 'spec', 'initContainers').filter(({ restartPolicy }) => restartPolicy === 'Always');
  return [...digObjects(pod, 'spec', 'containers'), ...sidecars]
    .map((container) => scaled(dig(container, 'resources', side, resource), ONE) ?? 0)
    .reduce((sum, each) => sum + each, 0);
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
