import { dig, digObjects } from '../base/json.ts';
import { groupKindOf, type KubeObject, type ObjectRef } from '../base/object.ts';
import { podSpecOf } from '../resource/pod-spec.ts';
import { quotaUsageOf } from '../resource/quota-usage.ts';
import { isKind } from '../resource/resource.ts';
import type { Effect } from './explain.ts';

export function nodePortsOf(service: KubeObject): unknown[] {
  return [service.spec, ...digObjects(service, 'spec', 'ports')]
    .map((holder) => dig(holder, 'nodePort') ?? dig(holder, 'healthCheckNodePort'))
    .filter(Boolean);
}

/** Any object may own others, which go with it; a release's record owns only more of its own kind. */
export function mayDeleteKind({ kind }: ObjectRef, { object, action }: Effect): boolean {
  return action === 'delete' && (object.metadata.labels?.owner !== 'helm' || object.kind === kind);
}

/** Whether a change to the workload may leave its controller with fewer objects of that kind. */
function mayShed(ref: ObjectRef, { object, live }: Effect): boolean {
  if (!isKind(ref, 'PersistentVolumeClaim')) return isKind(ref, 'Pod', 'Job', 'ReplicaSet');
  const hasScratchClaims = digObjects(live && podSpecOf(live), 'volumes').some(({ ephemeral }) => ephemeral);
  return hasScratchClaims || dig(object, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenScaled') === 'Delete';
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
  if (podSpecOf(object) && mayShed(ref, effect)) return true;
  return groupKindOf(object) === groupKindOf(ref) && shrinks(effect);
}
