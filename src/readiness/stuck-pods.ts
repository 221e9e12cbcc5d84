import { digNumber, digString } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { isObserved } from './conditions.ts';
import { controllerOf, isPodReady, REVISION_LABEL, uidOf } from './pods.ts';
import { partitionOf, updatesOnDelete } from './workload-status.ts';

/**
 * The outdated pods that a StatefulSet's controller waits for instead of replacing them, lowest ordinal first.
 * None while it is busy with another pod: its peers are often unready just then, and recover.
 */
export function stuckPods(statefulSet: KubeObject, pods: readonly KubeObject[]): KubeObject[] {
  if (!isObserved(statefulSet) || updatesOnDelete(statefulSet)) return [];
  const own = pods.filter((pod) => controllerOf(pod) === uidOf(statefulSet));
  const unready = own.filter((pod) => !isPodReady(pod));
  const revision = digString(statefulSet, 'status', 'updateRevision');
  if (own.some((pod) => pod.metadata.deletionTimestamp)) return [];
  if (unready.some((pod) => pod.metadata.labels?.[REVISION_LABEL] === revision)) return [];

  const firstUpdated = (digNumber(statefulSet, 'spec', 'ordinals', 'start') ?? 0) + partitionOf(statefulSet);
  return unready.filter((pod) => ordinalOf(pod) >= firstUpdated).sort((a, b) => ordinalOf(a) - ordinalOf(b));
}

function ordinalOf(pod: KubeObject): number {
  return Number(pod.metadata.name?.split('-').at(-1));
}
