import { digObjects, digString, type JsonObject } from '../../base/json.ts';
import type { KubeObject } from '../../base/object.ts';
import type { ContainerView, PodView } from './pod.ts';

export function timestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function pullFailure(image: string): string {
  return `failed to resolve reference "${image}": not found`;
}

/** A Job's container has no probe, so it is ready while it works. */
function isReady({ stage, role, finishes }: ContainerView): boolean {
  if (role === 'init') return stage === 'done';
  return stage === 'ready' || (stage === 'working' && finishes);
}

function containerStatus(container: ContainerView, podName: string): JsonObject {
  const { name, image, stage, restartCount, origin, attemptAt, since } = container;
  const terminated = (exitCode: number): JsonObject => ({
    terminated: {
      exitCode,
      reason: exitCode === 0 ? 'Completed' : 'Error',
      startedAt: timestamp(origin + attemptAt),
      finishedAt: timestamp(origin + (stage === 'done' || stage === 'failed' ? since : attemptAt)),
    },
  });
  const waiting = (reason: string, message?: string): JsonObject => ({ waiting: { reason, message } });

  function state(): JsonObject {
    switch (stage) {
      case 'queued':
        return waiting('PodInitializing');
      case 'pull-failed':
        return waiting('ErrImagePull', pullFailure(image));
      case 'pull-back-off':
        return waiting('ImagePullBackOff', `Back-off pulling image "${image}"`);
      case 'back-off':
        return waiting('CrashLoopBackOff', `back-off 1s restarting failed container=${name} pod=${podName}`);
      case 'working':
      case 'ready':
        return { running: { startedAt: timestamp(origin + attemptAt) } };
      case 'done':
        return terminated(0);
      case 'failed':
        return terminated(1);
    }
  }

  return {
    name,
    image,
    imageID: '',
    ready: isReady(container),
    started: stage === 'working' || stage === 'ready',
    restartCount,
    state: state(),
    lastState: stage === 'back-off' || restartCount > 0 ? terminated(1) : {},
  };
}

/** The part of the pod's status that a kubelet writes, as a strategic merge patch. */
export function podStatus(pod: KubeObject, view: PodView, now: number): JsonObject {
  const { phase, initialized, containers } = view;
  const over = phase === 'Succeeded' || phase === 'Failed';
  const namesOf = (some: readonly ContainerView[]): string => `[${some.map(({ name }) => name).join(' ')}]`;
  const inits = containers.filter(({ role }) => role !== 'main');
  const mains = containers.filter(({ role }) => role === 'main');
  const unready = containers.filter((container) => container.role !== 'init' && !isReady(container));

  function condition(type: string, holds: boolean, reason: string | null, message: string | null): JsonObject {
    const status = holds ? 'True' : 'False';
    const before = digObjects(pod, 'status', 'conditions').find((old) => old.type === type && old.status === status);
    const lastTransitionTime = before?.lastTransitionTime ?? timestamp(now);
    return { type, status, lastTransitionTime, reason: holds ? null : reason, message: holds ? null : message };
  }
  const readiness = (type: string): JsonObject =>
    over
      ? condition(type, false, phase === 'Succeeded' ? 'PodCompleted' : 'PodFailed', null)
      : condition(type, !unready.length, 'ContainersNotReady', `containers with unready status: ${namesOf(unready)}`);
  const incomplete = `containers with incomplete status: ${namesOf(inits.filter((init) => !isReady(init)))}`;
  const statuses = (some: readonly ContainerView[]): JsonObject[] =>
    some.map((container) => containerStatus(container, pod.metadata.name ?? ''));

  return {
    phase,
    startTime: digString(pod, 'status', 'startTime') ?? timestamp(now),
    conditions: [
      condition('PodReadyToStartContainers', !over, null, null),
      condition('Initialized', initialized, 'ContainersNotInitialized', incomplete),
      readiness('Ready'),
      readiness('ContainersReady'),
    ],
    initContainerStatuses: statuses(inits),
    containerStatuses: statuses(mains),
  };
}
