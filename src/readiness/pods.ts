import { dig, digNumber, digObjects, digString, type JsonObject } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { conditionOf, isObserved, reasonOf, withReason } from './conditions.ts';

export interface Container {
  name: string;
  image: string;
  restarts: number;
  /** It is ready, or has run to a good end. */
  healthy: boolean;
  state: 'waiting' | 'running' | 'terminated';
  /** Why it is waiting or has ended, as the kubelet's one word. */
  reason: string;
  /** Whether it has ever started, and so has a log. */
  hasRun: boolean;
  /** What is wrong with it, if the kubelet says that something is. */
  problem: string | undefined;
}

/** Finds the objects of a kind that the object with this UID controls. */
export type Owned = (kind: 'Pod' | 'ReplicaSet', ownerUid: string) => KubeObject[];

export const REVISION_LABEL = 'controller-revision-hash';
const DEPLOYMENT_REVISION = 'deployment.kubernetes.io/revision';
const ORDINARY_WAITS = ['', 'ContainerCreating', 'PodInitializing'];

export function uidOf({ metadata }: KubeObject): string {
  return metadata.uid ?? '';
}

export function controllerOf({ metadata }: KubeObject): string | undefined {
  return metadata.ownerReferences?.find((owner) => owner.controller)?.uid;
}

export function isPodReady(pod: KubeObject): boolean {
  return conditionOf(pod, 'Ready', 'True') !== undefined || digString(pod, 'status', 'phase') === 'Succeeded';
}

/** The pods that run the workload's present template. None until its controller has seen that template. */
export function currentPods(workload: KubeObject, owned: Owned): KubeObject[] {
  const { kind, metadata } = workload;
  if (kind === 'Pod') return [workload];
  if (kind !== 'Job' && !isObserved(workload)) return [];
  if (kind === 'Deployment') {
    // Until a pod is updated, the revision may still be that of the previous template.
    if (!digNumber(workload, 'status', 'updatedReplicas')) return [];
    return owned('ReplicaSet', uidOf(workload))
      .filter((set) => set.metadata.annotations?.[DEPLOYMENT_REVISION] === metadata.annotations?.[DEPLOYMENT_REVISION])
      .flatMap((set) => owned('Pod', uidOf(set)));
  }
  const pods = owned('Pod', uidOf(workload));
  const labelled = (label: string, value: string | undefined): KubeObject[] =>
    pods.filter((pod) => pod.metadata.labels?.[label] === value);
  if (kind === 'StatefulSet') return labelled(REVISION_LABEL, digString(workload, 'status', 'updateRevision'));
  if (kind === 'DaemonSet') {
    return labelled('pod-template-generation', metadata.annotations?.['deprecated.daemonset.template.generation']);
  }
  return pods;
}

/** Init containers first. */
export function containersOf(pod: KubeObject): Container[] {
  return ['initContainerStatuses', 'containerStatuses'].flatMap((field) =>
    digObjects(pod, 'status', field).map(readContainer),
  );
}

/** What keeps the pod from running, if it says. */
export function podProblem(pod: KubeObject): string | undefined {
  const unscheduled = conditionOf(pod, 'PodScheduled', 'False');
  if (unscheduled) return reasonOf(unscheduled);
  const container = containersOf(pod).find(({ problem }) => problem !== undefined);
  return reasonOf(pod.status) || (container && describeContainer(container));
}

export function describeContainer({ name, problem, state }: Container): string {
  return `container ${name}: ${problem ?? `${state}, not ready`}`;
}

function readContainer(status: JsonObject): Container {
  const state = (['running', 'terminated'] as const).find((name) => dig(status, 'state', name)) ?? 'waiting';
  const details = dig(status, 'state', state);
  const reason = digString(details, 'reason') ?? '';
  const lastExit = dig(status, 'lastState', 'terminated');
  const succeeded = digNumber(details, 'exitCode') === 0;

  let problem: string | undefined;
  if (state === 'terminated' && !succeeded) problem = describeExit(details);
  else if (reason === 'CrashLoopBackOff' && lastExit) problem = `${reason}, last ${describeExit(lastExit)}`;
  else if (state === 'waiting' && !ORDINARY_WAITS.includes(reason)) problem = reasonOf(details);

  return {
    name: digString(status, 'name') ?? '',
    image: digString(status, 'image') ?? '',
    restarts: digNumber(status, 'restartCount') ?? 0,
    healthy: status.ready === true || succeeded,
    state,
    reason,
    hasRun: state !== 'waiting' || lastExit !== undefined,
    problem,
  };
}

function describeExit(terminated: unknown): string {
  return withReason(`exited with code ${digNumber(terminated, 'exitCode')}`, reasonOf(terminated));
}
