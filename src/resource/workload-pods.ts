import { digObjects, digString } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';

/** Whether the workload made the pod, or is it. It goes by names, so it serves for an object of a manifest too. */
export function isPodOf(pod: KubeObject, { kind, metadata: { name, generateName } }: KubeObject): boolean {
  const controller = digObjects(pod.metadata, 'ownerReferences').find((owner) => owner.controller);
  const [makerKind, maker] = [controller?.kind ?? 'Pod', String(controller?.name ?? pod.metadata.name)];
  if (kind === 'Deployment')
    return makerKind === 'ReplicaSet' && maker === `${name}-${pod.metadata.labels?.['pod-template-hash']}`;
  return makerKind === kind && (name ? maker === name : generateName !== undefined && maker.startsWith(generateName));
}

export function isFinished(pod: KubeObject): boolean {
  return ['Succeeded', 'Failed'].includes(digString(pod, 'status', 'phase') ?? '');
}
