import { dig, digNumber, digString } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { conditionOf, failed, isObserved, NOT_OBSERVED, ready, reasonOf, waiting, withReason } from './conditions.ts';
import { podProblem } from './pods.ts';
import type { Status, StatusOptions } from './types.ts';

const ON_DELETE = 'its pods are updated only when they are deleted';

export function deploymentStatus(object: KubeObject, { applied }: StatusOptions): Status {
  if (dig(object, 'spec', 'paused') === true) return ready('paused');
  if (!isObserved(object)) return waiting(NOT_OBSERVED);
  const progress = rolloutProgress({
    wanted: wantedReplicas(object),
    updated: count(object, 'updatedReplicas'),
    available: count(object, 'availableReplicas'),
    surplus: count(object, 'replicas') - Math.min(count(object, 'updatedReplicas'), wantedReplicas(object)),
  });
  if (progress.state === 'ready') return progress;

  // The controller carries this condition over to a new generation until that one makes progress.
  const deadline = missedDeadline(object);
  if (deadline !== undefined && deadline !== missedDeadline(applied)) {
    return failed(withReason('ProgressDeadlineExceeded', withReplicaFailure(progress, object).message));
  }
  return withReplicaFailure(progress, object);
}

export function statefulSetStatus(object: KubeObject): Status {
  if (updatesOnDelete(object)) return ready(ON_DELETE);
  if (!isObserved(object)) return waiting(NOT_OBSERVED);
  const wanted = wantedReplicas(object);
  return rolloutProgress({
    wanted,
    updated: count(object, 'updatedReplicas') + partitionOf(object),
    available: count(object, digNumber(object, 'spec', 'minReadySeconds') ? 'availableReplicas' : 'readyReplicas'),
    surplus: count(object, 'replicas') - wanted,
  });
}

export function daemonSetStatus(object: KubeObject): Status {
  if (updatesOnDelete(object)) return ready(ON_DELETE);
  if (!isObserved(object)) return waiting(NOT_OBSERVED);
  return rolloutProgress({
    wanted: count(object, 'desiredNumberScheduled'),
    updated: count(object, 'updatedNumberScheduled'),
    available: count(object, 'numberAvailable'),
    surplus: 0,
  });
}

/** Also for a ReplicationController. Neither replaces its pods when the template changes. */
export function replicaSetStatus(object: KubeObject): Status {
  if (!isObserved(object)) return waiting(NOT_OBSERVED);
  const wanted = wantedReplicas(object);
  const available = count(object, 'availableReplicas');
  const surplus = count(object, 'replicas') - wanted;
  return withReplicaFailure(rolloutProgress({ wanted, updated: wanted, available, surplus }), object);
}

export function jobStatus(object: KubeObject, { hook }: StatusOptions): Status {
  if (conditionOf(object, 'Complete', 'True')) return ready('complete');
  // FailureTarget comes first, while the remaining pods are stopped.
  const failure = conditionOf(object, 'Failed', 'True') ?? conditionOf(object, 'FailureTarget', 'True');
  if (failure) return failed(reasonOf(failure) || 'failed');
  // What follows a hook relies on its having run, and a queueing controller may yet resume it.
  if (dig(object, 'spec', 'suspend') === true) return hook ? waiting('suspended') : ready('suspended');
  const completions = digNumber(object, 'spec', 'completions') ?? 1;
  const failures = count(object, 'failed');
  return waiting(`${count(object, 'succeeded')} of ${completions} complete${failures ? `, ${failures} failed` : ''}`);
}

export function podStatus(object: KubeObject, { hook }: StatusOptions): Status {
  const phase = digString(object, 'status', 'phase') ?? 'Pending';
  if (phase === 'Succeeded') return ready('complete');
  if (phase === 'Failed') return failed(podProblem(object) ?? 'failed');
  if (!hook && conditionOf(object, 'Ready', 'True')) return ready('running');
  return waiting(podProblem(object) ?? phase.toLowerCase());
}

export function updatesOnDelete(workload: KubeObject): boolean {
  return digString(workload, 'spec', 'updateStrategy', 'type') === 'OnDelete';
}

/** How many of a StatefulSet's first pods keep their revision. */
export function partitionOf(statefulSet: KubeObject): number {
  return digNumber(statefulSet, 'spec', 'updateStrategy', 'rollingUpdate', 'partition') ?? 0;
}

function rolloutProgress(replicas: { wanted: number; updated: number; available: number; surplus: number }): Status {
  const { wanted, updated, available, surplus } = replicas;
  if (updated < wanted) return waiting(`${updated} of ${wanted} replicas updated`);
  if (surplus > 0) return waiting(`${surplus} old ${surplus === 1 ? 'replica' : 'replicas'} still running`);
  const message = `${Math.min(available, wanted)} of ${wanted} replicas ready`;
  return available < wanted ? waiting(message) : ready(message);
}

function withReplicaFailure(status: Status, object: KubeObject): Status {
  const failure = conditionOf(object, 'ReplicaFailure', 'True');
  return failure && status.state === 'waiting' ? waiting(`${status.message}; ${reasonOf(failure)}`) : status;
}

/** When the Deployment was found to have missed its progress deadline. */
function missedDeadline(deployment: KubeObject | undefined): string | undefined {
  const condition = conditionOf(deployment, 'Progressing');
  return condition?.reason === 'ProgressDeadlineExceeded' ? (digString(condition, 'lastUpdateTime') ?? '') : undefined;
}

function wantedReplicas(workload: KubeObject): number {
  return digNumber(workload, 'spec', 'replicas') ?? 1;
}

function count(workload: KubeObject, field: string): number {
  return digNumber(workload, 'status', field) ?? 0;
}
