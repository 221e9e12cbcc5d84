import { dig, digString, sameJson, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { conditionOf, isObserved } from './conditions.ts';
import { isNewPod } from './doom.ts';
import { timeOfEvent } from './events.ts';
import { uidOf } from './pods.ts';
import type { RelatedKind } from './surroundings.ts';

/** Finds the pods or ReplicaSets that the object with this UID controls, or the events about it. */
export type Related = (kind: RelatedKind, uid: string) => KubeObject[];

/** A controller's try to create a pod. */
export interface Attempt {
  /** In milliseconds since the epoch. */
  at: number;
  message: string;
}

/** The server's own validation. What a quota, a missing account or a webhook refuses is "forbidden", and may pass. */
const INVALID = /\b(Pod|PersistentVolumeClaim) "[^"]*" is invalid: .*/s;

/** What creates the pods of the workload's present template, if it can be in trouble. */
function creatorOf(workload: KubeObject, related: Related): KubeObject | undefined {
  if (workload.kind === 'Job') return workload;
  if (!isObserved(workload)) return undefined;
  if (workload.kind !== 'Deployment') return workload;
  // The condition may be an old ReplicaSet's, and until a pod is updated the revision does not tell which is new.
  if (!conditionOf(workload, 'ReplicaFailure', 'True')) return undefined;
  const templateOf = (object: KubeObject): ReturnType<typeof dig> =>
    dig(
      withPath(object, ['spec', 'template', 'metadata', 'labels', 'pod-template-hash'], undefined),
      'spec',
      'template',
    );
  return related('ReplicaSet', uidOf(workload)).find((set) => sameJson(templateOf(set), templateOf(workload)));
}

/** What was tried before this may have been tried with another template. */
function lastChangeOf({ metadata, kind }: KubeObject): number {
  if (kind === 'Job' || metadata.labels?.['pod-template-hash']) return 0;
  const writes = (metadata.managedFields ?? []).filter(({ subresource }) => !subresource);
  return Math.max(0, ...writes.map(({ time = '' }) => Date.parse(time) || 0));
}

function attemptsOf(creator: KubeObject, events: readonly KubeObject[]): Attempt[] {
  // A ReplicaSet keeps only the first of a run of failures in its condition.
  const condition = conditionOf(creator, 'ReplicaFailure', 'True');
  const first = condition ? [{ at: Date.parse(digString(condition, 'lastTransitionTime') ?? ''), of: condition }] : [];
  const later = events
    .filter(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate')
    .map((event) => ({ at: timeOfEvent(event), of: event }));
  return [...first, ...later].map(({ at, of }) => ({ at, message: digString(of, 'message') ?? '' }));
}

/** The last attempt to create one of the workload's pods, if the server found the pod, or its claim, invalid. */
export function invalidPodAttempt(workload: KubeObject, related: Related): Attempt | undefined {
  const creator = creatorOf(workload, related);
  if (!creator) return undefined;
  const attempts = attemptsOf(creator, related('Event', uidOf(creator)));
  const at = Math.max(lastChangeOf(creator), ...attempts.map((attempt) => attempt.at));
  // Times are in whole seconds, so all of the last second must agree.
  const reasons = attempts.filter((attempt) => attempt.at === at).map(({ message }) => INVALID.exec(message)?.[0]);
  const [message] = reasons;
  if (!message || reasons.includes(undefined)) return undefined;
  // The event of a success may be dropped, as events are rate-limited.
  const isOvertaken = related('Pod', uidOf(creator)).some((pod) => isNewPod(pod, at));
  return isOvertaken ? undefined : { at, message };
}
