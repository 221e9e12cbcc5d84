import type { KubeObject } from '../base/object.ts';
import { statusOf } from '../readiness/status.ts';
import { HELM_HOOK } from '../resource/annotations.ts';
import { belongsToRelease, ownerOf } from '../resource/ownership.ts';
import { isCrd, type Resource } from '../resource/resource.ts';
import type { Intent } from './intent.ts';

/** Whether a run that did not succeed may have made the hook, and stopped before it applied the delete policy. */
export function mayBeAbandoned(resource: Resource, { unsettledHooks }: Intent): boolean {
  const { role, key, ref, policy } = resource;
  const isFleeting = policy.deleteOn.includes('succeeded') || policy.deleteOn.includes('failed');
  return role === 'hook' && isFleeting && unsettledHooks.has(key) && !belongsToRelease(resource) && !isCrd(ref);
}

/** Whether that run did make it, and its policy deletes it as it stands. One that still runs goes by either policy. */
export function isAbandoned(resource: Resource, live: KubeObject, intent: Intent): boolean {
  if (!mayBeAbandoned(resource, intent) || live.metadata.deletionTimestamp) return false;
  const { annotations, creationTimestamp = '' } = live.metadata;
  // Hooks carry no marks, and the run may never have reached this one.
  const isOfThatRun = Date.parse(creationTimestamp) >= (intent.unsettledHooks.get(resource.key) ?? Infinity);
  if (!isOfThatRun || annotations?.[HELM_HOOK] === undefined || ownerOf(live)) return false;
  const { tracking, deleteOn } = resource.policy;
  const { state } = statusOf(live, tracking, { hook: true });
  return state === 'waiting' || deleteOn.includes(state === 'failed' ? 'failed' : 'succeeded');
}
