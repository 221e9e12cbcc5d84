import { digObjects, digString, type JsonObject } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { Status } from './types.ts';

export function ready(message: string): Status {
  return { state: 'ready', message };
}

export function waiting(message: string): Status {
  return { state: 'waiting', message };
}

export function failed(message: string): Status {
  return { state: 'failed', message };
}

export const NOT_OBSERVED = 'waiting for its controller to see the change';

export function conditionOf(object: KubeObject | undefined, type: string, status?: string): JsonObject | undefined {
  return digObjects(object, 'status', 'conditions').find(
    (condition) => condition.type === type && (status === undefined || condition.status === status),
  );
}

/** `Reason: message` of a condition, an event or a container's state. */
export function reasonOf(source: unknown): string {
  return withReason(digString(source, 'reason'), digString(source, 'message')?.trim().replace(/\s+/g, ' '));
}

export function withReason(...parts: readonly (string | undefined)[]): string {
  return parts.filter(Boolean).join(': ');
}

/** Whether a status or condition names an older generation than the object has. */
export function isOutdated(report: unknown, object: KubeObject): boolean {
  // Some controllers write the number as a string.
  const observed = (report as JsonObject | undefined)?.observedGeneration ?? undefined;
  return Number(observed) < (object.metadata.generation ?? 0);
}

/** For the built-in workloads, whose controllers always report a generation. */
export function isObserved(workload: KubeObject): boolean {
  const status = workload.status as JsonObject | undefined;
  return status?.observedGeneration !== undefined && !isOutdated(status, workload);
}

const FINALIZER_CAUSES = new Map([
  ['kubernetes.io/pvc-protection', ' (until no pod names it, running or finished)'],
  ['kubernetes.io/pv-protection', ' (until its claim is deleted)'],
]);

export function describeDeletion({ metadata, ...object }: KubeObject): string {
  const finalizers = (metadata.finalizers ?? []).map((name) => name + (FINALIZER_CAUSES.get(name) ?? ''));
  if (finalizers.length > 0) return `being deleted, held by finalizers: ${finalizers.join(', ')}`;
  // A Namespace lists what it still holds in its conditions.
  const remaining = object.kind === 'Namespace' ? digObjects(object, 'status', 'conditions') : [];
  const reasons = remaining.filter(({ status }) => status === 'True').map((item) => digString(item, 'message'));
  return withReason('being deleted', reasons.join('; '));
}
