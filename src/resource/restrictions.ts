import { dig, isJsonObject } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { isAutoscaler, scales } from './autoscalers.ts';
import { podSpecPath } from './pod-spec.ts';
import { isKind, isWebhookConfiguration, type Resource } from './resource.ts';
import { mayIntercept } from './webhooks.ts';

/** Its `matchExpressions` could only narrow it. */
function maySelect(policy: KubeObject, workload: KubeObject): boolean {
  const wanted = dig(policy, 'spec', 'podSelector', 'matchLabels');
  const labels = dig(workload, ...(podSpecPath(workload) ?? []).slice(0, -1), 'metadata', 'labels');
  return !isJsonObject(wanted) || Object.entries(wanted).every(([key, value]) => dig(labels, key) === value);
}

/** Whether it could keep one of the workloads from running as the chart now wants. */
export function restrictsAny({ object, ref }: Resource, workloads: readonly Resource[]): boolean {
  const isNear = (workload: Resource): boolean => workload.ref.namespace === ref.namespace;
  if (isKind(object, 'ResourceQuota', 'LimitRange')) return workloads.some(isNear);
  if (isKind(object, 'NetworkPolicy')) return workloads.some((one) => isNear(one) && maySelect(object, one.object));
  if (isAutoscaler(object)) return workloads.some((one) => scales(object, one.ref));
  const admitsPods = isWebhookConfiguration(object) && mayIntercept(object, { apiVersion: 'v1', kind: 'Pod' });
  return workloads.length > 0 && (admitsPods || isKind(object, 'ValidatingAdmissionPolicyBinding'));
}
