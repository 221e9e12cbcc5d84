import { memoize } from '../base/collections.ts';
import { dig, digNumber, digString, type Json, type JsonPathSteps, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { type Cluster, isKubeError } from '../kube/types.ts';
import { isAutoscaler, scales } from '../resource/autoscalers.ts';
import { matchPaths } from '../resource/json-path.ts';
import { appliedFields, entriesOf, holdsPath } from '../resource/managed-fields.ts';
import { FIELD_MANAGER } from '../resource/ownership.ts';
import type { Resource } from '../resource/resource.ts';
import { filledPaths } from './filled-fields.ts';
import type { Intent } from './intent.ts';
import type { WriteSpec } from './write-spec.ts';

const REPLICAS = ['spec', 'replicas'];

/** Follows a path of `wanted` in `live`, where a named list item may stand at another index. */
function liveValueAt(live: KubeObject, wanted: KubeObject, path: JsonPathSteps): Json | undefined {
  return path.reduce<Json | undefined>((node, step, depth) => {
    const name = typeof step === 'number' ? digString(wanted, ...path.slice(0, depth + 1), 'name') : undefined;
    return name !== undefined && Array.isArray(node)
      ? node.find((item) => dig(item, 'name') === name)
      : dig(node, step);
  }, live);
}

/** The chart's object with the live values of the fields that are left to others. */
export function withKeptFields(spec: WriteSpec, live: KubeObject): KubeObject {
  const { resource, earlier, keepsReplicas, keepsFilled } = spec;
  const { object, policy } = resource;
  // A field that is new to the chart, or whose container is, has yet to be created.
  const isCreated = (path: JsonPathSteps): boolean =>
    liveValueAt(live, object, path) !== undefined ||
    (liveValueAt(live, object, path.slice(0, path.findLastIndex((step) => typeof step === 'number') + 1)) !==
      undefined &&
      earlier.some((before) => liveValueAt(before, object, path) !== undefined));
  const ignored = policy.ignorePaths.flatMap((path) => matchPaths(path, object)).filter(isCreated);
  const filled = keepsFilled ? filledPaths(spec, live) : [];
  // From the end, so that removing a list item does not shift the paths still to come.
  return [...ignored, ...filled, ...(keepsReplicas ? [REPLICAS] : [])].reduceRight(
    (result, path) => withPath(result, path, liveValueAt(live, object, path)),
    object,
  );
}

export function objectToCreate({ resource: { object, policy }, keepsReplicas, liveReplicas }: WriteSpec): KubeObject {
  const replicas = policy.replicasOnCreation ?? (keepsReplicas ? liveReplicas : undefined);
  return replicas === undefined ? object : withPath(object, REPLICAS, replicas);
}

export type ReplicaRule = (resource: Resource, live: KubeObject, earlier: readonly KubeObject[]) => Promise<boolean>;

/** Tells whether a workload's live replica count stays. It asks the cluster only when the counts differ. */
export function replicaRule(cluster: Cluster, { wanted, held }: Intent, signal: AbortSignal): ReplicaRule {
  const autoscalers = (resources: readonly Resource[]): KubeObject[] =>
    resources.map(({ object }) => object).filter(isAutoscaler);
  const [own, former] = [autoscalers(wanted), autoscalers(held)];
  const liveAutoscalers = memoize(async (namespace: string | undefined) => {
    try {
      return await cluster.list(
        { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', namespace },
        { signal },
      );
    } catch (error) {
      if (isKubeError(error, 403)) return undefined;
      throw error;
    }
  });

  return async (resource, live, earlier) => {
    const [liveCount, count] = [live, resource.object].map((object) => digNumber(object, ...REPLICAS));
    if (liveCount === undefined) return false;
    if (resource.policy.replicasOnCreation !== undefined) return true;
    if (count === undefined) {
      // Dropping the count hands it to an autoscaler, which cannot start from 0.
      const wasOurs = holdsPath(appliedFields(live, FIELD_MANAGER), live, REPLICAS);
      return liveCount > 0 && (wasOurs || earlier.some((object) => dig(object, ...REPLICAS) !== undefined));
    }
    // 0 in the chart is how an autoscaled workload is stopped, and from 0 the chart's count starts it again.
    const isScaledBy = (candidates: readonly KubeObject[]): boolean =>
      candidates.some((candidate) => scales(candidate, resource.ref));
    const scaledByOthers = entriesOf(live).find(
      (entry) => entry.subresource === 'scale' && holdsPath(entry.fieldsV1, live, REPLICAS),
    );
    if (count === 0 || (liveCount === 0 && !scaledByOthers?.manager?.includes('keda'))) return false;
    if (isScaledBy(own)) return true;
    if (count === liveCount || isScaledBy(former)) return false;
    const found = await liveAutoscalers(resource.ref.namespace);
    return found ? isScaledBy(found) : scaledByOthers?.manager === 'kube-controller-manager';
  };
}
