import { dig } from '../base/json.ts';
import type { KubeObject, ObjectRef } from '../base/object.ts';
import { isKind } from './resource.ts';

/** Kubernetes' own, or KEDA's. */
export function isAutoscaler(object: KubeObject): boolean {
  return isKind(object, 'HorizontalPodAutoscaler') || object.kind === 'ScaledObject';
}

export function scales(autoscaler: KubeObject, workload: ObjectRef): boolean {
  const target = dig(autoscaler, 'spec', 'scaleTargetRef');
  const kind = dig(target, 'kind') ?? 'Deployment';
  return (
    autoscaler.metadata.namespace === workload.namespace &&
    kind === workload.kind &&
    dig(target, 'name') === workload.name
  );
}
