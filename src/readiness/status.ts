import { dig, digObjects, digString } from '../base/json.ts';
import { groupKindOf, type KubeObject } from '../base/object.ts';
import { parseJsonPath, textsAt } from '../resource/json-path.ts';
import type { FieldTest, TrackingPolicy } from '../resource/tracking-policy.ts';
import {
  conditionOf,
  describeDeletion,
  failed,
  isOutdated,
  NOT_OBSERVED,
  ready,
  reasonOf,
  waiting,
  withReason,
} from './conditions.ts';
import { customStatus, isCustomResource } from './custom-status.ts';
import type { Status, StatusOptions } from './types.ts';
import {
  daemonSetStatus,
  deploymentStatus,
  jobStatus,
  podStatus,
  replicaSetStatus,
  statefulSetStatus,
} from './workload-status.ts';

type Rule = (object: KubeObject, options: StatusOptions) => Status;
type Kind = Pick<KubeObject, 'apiVersion' | 'kind'>;

export const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';

const WORKLOAD_RULES: Readonly<Record<string, Rule>> = {
  'Deployment.apps': deploymentStatus,
  'StatefulSet.apps': statefulSetStatus,
  'DaemonSet.apps': daemonSetStatus,
  'ReplicaSet.apps': replicaSetStatus,
  ReplicationController: replicaSetStatus,
  'Job.batch': jobStatus,
  Pod: podStatus,
};

const OTHER_RULES: Readonly<Record<string, Rule>> = {
  PersistentVolumeClaim: claimStatus,
  Service: serviceStatus,
  [CRD]: definitionStatus,
};

/** Judges an object by what it says of itself. A built-in kind that has no rule here is ready once it exists. */
export function statusOf(object: KubeObject, policy: TrackingPolicy = {}, options: StatusOptions = {}): Status {
  const status = statusByPolicy(object, policy) ?? statusByKind(object, options);
  // The outcome of a run stands while its object is cleaned up.
  if (object.metadata.deletionTimestamp === undefined || hasFinished(object)) return status;
  return waiting(describeDeletion(object));
}

/** Whether objects of the kind are pods or have pods. */
export function isWorkload(kind: Kind): boolean {
  return groupKindOf(kind) in WORKLOAD_RULES;
}

function statusByPolicy(object: KubeObject, { readyWhen, failedWhen }: TrackingPolicy): Status | undefined {
  const outdated = isOutdated(object.status, object);
  const found = ({ path }: FieldTest): string[] => textsAt(parseJsonPath(path), object);
  if (failedWhen && !outdated && found(failedWhen).includes(failedWhen.value)) {
    return failed(withReason(`${failedWhen.path} is ${failedWhen.value}`, reasonOf(object.status)));
  }
  if (!readyWhen) return undefined;
  if (outdated) return waiting(NOT_OBSERVED);
  const values = found(readyWhen);
  const message = `${readyWhen.path} is ${values.join(', ') || 'not set'}`;
  const holds = values.length > 0 && values.every((value) => value === readyWhen.value);
  return holds ? ready(message) : waiting(`${message}, not ${readyWhen.value}`);
}

function statusByKind(object: KubeObject, options: StatusOptions): Status {
  const kind = groupKindOf(object);
  // A CRD is awaited even as a hook: its objects cannot be created before it is established.
  if (options.hook && !['Job.batch', 'Pod', CRD].includes(kind)) return ready('exists');
  const rule = WORKLOAD_RULES[kind] ?? OTHER_RULES[kind];
  if (rule) return rule(object, options);
  return isCustomResource(object) ? customStatus(object) : ready('exists');
}

function hasFinished(object: KubeObject): boolean {
  const kind = groupKindOf(object);
  if (kind === 'Job.batch') return jobStatus(object, { hook: true }).state !== 'waiting';
  return kind === 'Pod' && podStatus(object, { hook: true }).state !== 'waiting';
}

function claimStatus(claim: KubeObject): Status {
  const phase = digString(claim, 'status', 'phase');
  if (phase === 'Lost') return failed('its volume no longer exists');
  return phase === 'Bound' ? ready('bound') : waiting('waiting for a volume');
}

function serviceStatus(service: KubeObject): Status {
  if (digString(service, 'spec', 'type') !== 'LoadBalancer') return ready('exists');
  const reachable =
    digObjects(service, 'status', 'loadBalancer', 'ingress').length > 0 || dig(service, 'spec', 'externalIPs', 0);
  return reachable ? ready('has an address') : waiting('waiting for a load balancer');
}

function definitionStatus(definition: KubeObject): Status {
  const conflict = conditionOf(definition, 'NamesAccepted', 'False');
  if (conflict) return failed(withReason('its names are not accepted', reasonOf(conflict)));
  return conditionOf(definition, 'Established', 'True') ? ready('established') : waiting('not yet established');
}
