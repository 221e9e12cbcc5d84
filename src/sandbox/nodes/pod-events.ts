import { digString } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/object.ts';
import type { ContainerView, PodView } from './pod.ts';
import { pullFailure, timestamp } from './pod-status.ts';

function warningOf({ stage, name, image, finishes }: ContainerView, pod: string): [string, string] | undefined {
  switch (stage) {
    case 'pull-failed':
      return ['Failed', `Failed to pull image "${image}": ${pullFailure(image)}`];
    case 'pull-back-off':
      return ['Failed', 'Error: ImagePullBackOff'];
    case 'back-off':
      return ['BackOff', `Back-off restarting failed container ${name} in pod ${pod}`];
    case 'working':
      return finishes ? undefined : ['Unhealthy', 'Readiness probe failed: the container is still starting'];
    default:
      return undefined;
  }
}

/** The warnings that a kubelet would record now. One that recurs keeps its name, and so is updated. */
export function podWarnings(pod: KubeObject, view: PodView, now: number): KubeObject[] {
  const { name = '', namespace, uid } = pod.metadata;
  return view.containers.flatMap((container) => {
    const [reason, message] = warningOf(container, name) ?? [];
    if (!reason) return [];
    const fieldPath = `spec.${container.role === 'main' ? 'containers' : 'initContainers'}{${container.name}}`;
    return {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { namespace, name: `${uid}.${container.name}.${container.stage}` },
      involvedObject: { ...refOf(pod), uid, fieldPath },
      type: 'Warning',
      reason,
      message,
      count: container.restartCount + 1,
      firstTimestamp: timestamp(container.origin),
      lastTimestamp: timestamp(now),
      source: { component: 'kubelet', host: digString(pod, 'spec', 'nodeName') },
    };
  });
}
