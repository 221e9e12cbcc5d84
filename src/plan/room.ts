import { dig, digObjects } from '../base/json.ts';
import { groupKindOf, type KubeObject, type ObjectRef } from '../base/object.ts';
import { podSpecOf } from '../resource/pod-spec.ts';
import { quotaUsageOf } from '../resource/quota-usage.ts';
import { isCustom, isKind, runsOnce } from '../resource/resource.ts';
import type { Effect } from './explain.ts';

/** The kinds of which a workload's controller may come to keep fewer. */
const OF_WORKLOADS = ['Pod', 'PersistentVolumeClaim', 'Job', 'ReplicaSet'];

export function nodePortsOf(service: KubeObject): unknown[] {
  return [service.spec, ...digObjects(service, 'spec', 'ports')]
    .map((holder) => dig(holder, 'nodePort') ?? dig(holder, 'healthCheckNodePort'))
    .filter(Boolean);
}

/** Any object may own others, which go with it. A Job, or an operator whose object changes, may delete anything. */
export function mayDeleteOthers({ object, action }: Effect): boolean {
  return action === 'delete' || runsOnce(object) || (action === 'change' && isCustom(object));
}

/** Whether it takes one of those ports from a Service. */
export function dropsNodePort({ object, live }: Effect, isWanted: (port: unknown) => boolean): boolean {
  if (!live || !isKind(object, 'Service')) return false;
  return nodePortsOf(live).some((port) => isWanted(port) && !nodePortsOf(object).includes(port));
}

function shrinks({ object, live }: Effect): boolean {
  const after = quotaUsageOf(object, '');
  return live !== undefined && [...quotaUsageOf(live, '')].some(([name, amount]) => (after.get(name) ?? 0) < amount);
}

/** Whether that changes or deletes the object's quota, or changes something to take less of it. */
export function makesRoomFor(ref: ObjectRef, effect: Effect): boolean {
  const { object, action } = effect;
  if (action === 'create' || object.metadata.namespace !== ref.namespace) return false;
  if (isKind(object, 'ResourceQuota')) return true;
  if (action === 'delete') return false;
  if (podSpecOf(object) && isKind(ref, ...OF_WORKLOADS)) return true;
  return groupKindOf(object) === groupKindOf(ref) && shrinks(effect);
}
