import { digNumber, digString } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { CRASH_LOOP_RESTARTS, type Patience } from './limits.ts';
import type { Peers } from './peers.ts';
import { type Container, containersOf, describeContainer, uidOf } from './pods.ts';

export interface DoomOptions {
  /** When this deploy began, in milliseconds since the epoch. */
  since: number;
  failuresAllowed: number | undefined;
  patience: Patience;
  peers: Peers;
}

export interface Doom {
  pod: KubeObject;
  message: string;
}

interface History {
  restarts: number;
  /** Restarts that came before this deploy, or before a peer was ready. */
  forgiven: number;
  arrivals: number;
  fault?: { name: string; since: number };
}

/** `certain` needs no more thought; `likely` is excused by a peer that starts; `stalled` is between two crashes. */
type Verdict = 'certain' | 'likely' | 'stalled' | 'fine';

const PULL_FAULTS = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'RegistryUnavailable'];
const CONFIG_FAULTS = ['CreateContainerConfigError', 'CreateContainerError'];

/** Remembers how one workload's containers have fared, and says when waiting has become pointless. */
export class DoomJudge {
  readonly #peer: object;
  readonly #options: DoomOptions;
  readonly #histories = new Map<string, History>();

  /** `peer` stands for the workload among its peers. */
  constructor(peer: object, options: DoomOptions) {
    this.#peer = peer;
    this.#options = options;
  }

  judge(workload: KubeObject, pods: readonly KubeObject[], now: number): Doom | undefined {
    const { peers, failuresAllowed } = this.#options;
    const isJob = workload.kind === 'Job';
    // A Job's own backoffLimit says how often it may fail.
    const restartLimit = failuresAllowed === undefined ? (isJob ? Infinity : CRASH_LOOP_RESTARTS) : failuresAllowed + 1;
    let likely = isJob ? tooManyFailures(workload, pods, failuresAllowed) : undefined;
    let stalled = false;

    for (const pod of pods) {
      // Its controller replaces a pod that is evicted or deleted.
      if (pod.metadata.deletionTimestamp || hasFailed(pod)) continue;
      for (const container of containersOf(pod)) {
        const verdict = this.#verdict(container, this.#record(pod, container, now), restartLimit, now);
        if (verdict === 'certain') return doomOf(pod, container);
        if (verdict === 'likely') likely ??= doomOf(pod, container);
        if (verdict === 'stalled') stalled = true;
      }
    }
    peers.setStalled(this.#peer, stalled || likely !== undefined);
    return peers.anyStarting ? undefined : likely;
  }

  #verdict(container: Container, history: History, restartLimit: number, now: number): Verdict {
    const { patience, peers, failuresAllowed } = this.#options;
    if (container.healthy) return 'fine';
    if (container.reason === 'InvalidImageName') return 'certain';
    const since = history.fault?.since ?? now;
    if (PULL_FAULTS.includes(container.reason)) return now - since >= patience.imagePull ? 'certain' : 'fine';
    if (CONFIG_FAULTS.includes(container.reason)) {
      return now - Math.max(since, peers.lastArrivalAt) >= patience.containerConfig ? 'likely' : 'fine';
    }
    if (history.restarts - history.forgiven < restartLimit) return 'fine';
    return container.state === 'running' && failuresAllowed === undefined ? 'stalled' : 'likely';
  }

  #record(pod: KubeObject, { name, restarts, reason, image, state }: Container, now: number): History {
    const { since, peers } = this.#options;
    const key = `${uidOf(pod)}/${name}`;
    const forgiven = isNewPod(pod, since) ? 0 : restarts;
    const history = this.#histories.get(key) ?? { restarts, forgiven, arrivals: peers.arrivals };
    this.#histories.set(key, history);
    if (history.arrivals !== peers.arrivals) history.forgiven = history.restarts;
    history.arrivals = peers.arrivals;
    history.restarts = restarts;

    const fault = PULL_FAULTS.includes(reason) ? `pull ${image}` : CONFIG_FAULTS.includes(reason) ? 'config' : '';
    if (state !== 'waiting') history.fault = undefined;
    else if (fault && fault !== history.fault?.name) history.fault = { name: fault, since: now };
    return history;
  }
}

export function isNewPod(pod: KubeObject, since: number): boolean {
  return Date.parse(pod.metadata.creationTimestamp ?? '') >= since;
}

function tooManyFailures(job: KubeObject, pods: readonly KubeObject[], allowed: number | undefined): Doom | undefined {
  const failures = digNumber(job, 'status', 'failed') ?? 0;
  if (allowed === undefined || failures <= allowed * (digNumber(job, 'spec', 'parallelism') ?? 1)) return undefined;
  const pod = pods.findLast(hasFailed);
  return pod && { pod, message: `${failures} of its pods failed, more than failures-allowed-per-replica allows` };
}

function hasFailed(pod: KubeObject): boolean {
  return digString(pod, 'status', 'phase') === 'Failed';
}

function doomOf(pod: KubeObject, container: Container): Doom {
  const restarts = container.restarts > 0 ? ` (restarts: ${container.restarts})` : '';
  return { pod, message: `pod ${pod.metadata.name}, ${describeContainer(container)}${restarts}` };
}
