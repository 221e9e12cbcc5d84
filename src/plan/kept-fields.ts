import { memoize } from '../base/collections.ts';
import { dig, digNumber, digString, type Json, type JsonPathSteps, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { type Cluster, isKubeError } from '../kube/types.ts';
import { isAutoscaler, scales } from '../resource/autoscalers.ts';
import { matchPaths } from '../resource/json-path.ts';
import { appliedFields, BY_HAND, entriesOf, holdsPath, managersOf } from '../resource/managed-fields.ts';
import { FIELD_MANAGER, isOwnedBy } from '../resource/ownership.ts';
import { isCustom, isKind, type Resource } from '../resource/resource.ts';
import type { Intent } from './intent.ts';
import type { WriteSpec } from './write-spec.ts';

const REPLICAS = ['spec', 'replicas'];
const SELECTOR = ['spec', 'selector'];

/** Follows a path of `wanted` in `live`, where a named list item may stand at another index. */
function liveValueAt(live: KubeObject, wanted: KubeObject, path: JsonPathSteps): Json | undefined {
  return path.reduce<Json | undefined>((node, step, depth) => {
    const name = typeof step === 'number' ? digString(wanted, ...path.slice(0, depth + 1), 'name') : undefined;
    return name !== undefined && Array.isArray(node)
      ? node.find((item) => dig(item, 'name') === name)
      : dig(node, step);
  }, live);
}

/** Admission fills these in as the object is made, and never again. */
const CLASS_FIELDS = new Map([
  ['PersistentVolumeClaim', 'storageClassName'],
  ['Ingress', 'ingressClassName'],
  ['Service', 'loadBalancerClass'],
]);

/**
 * What the cluster has filled in, and an apply would remove though no revision had it: a class that Helm 4 came to own
 * by applying null, and a controller's key in a Service's selector, which is owned as a whole.
 */
export function filledPaths({ resource: { object }, release, earlier }: WriteSpec, live: KubeObject): JsonPathSteps[] {
  const field = isCustom(object) ? undefined : CLASS_FIELDS.get(object.kind);
  if (!field) return [];
  // The keys of a former owner's selector would match none of this release's pods.
  const sharesSelector =
    earlier.length > 0 &&
    release !== undefined &&
    isOwnedBy(live, release) &&
    dig(object, ...SELECTOR) !== undefined &&
    isKind(object, 'Service') &&
    !managersOf(live, SELECTOR).some((manager) => BY_HAND.test(manager));
  const keys = sharesSelector ? Object.keys(dig(live, ...SELECTOR) ?? {}) : [];
  const ownsClass = holdsPath(appliedFields(live, FIELD_MANAGER), live, ['spec', field]);
  return [...keys.map((key) => [...SELECTOR, key]), ...(ownsClass ? [['spec', field]] : [])].filter((path) =>
    [object, ...earlier].every((version) => dig(version, ...path) === undefined),
  );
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
