import { EventEmitter } from 'node:events';
import { digNumber, digObjects, digString } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/object.ts';
import type { Cluster, Collection } from '../../kube/types.ts';
import { type ContainerView, ended, type PodView, podAt } from './pod.ts';
import { podWarnings } from './pod-events.ts';
import { podStatus } from './pod-status.ts';
import type { Controller } from './reconcile.ts';

const fieldManager = 'kubelet';

interface Run {
  uid: string | undefined;
  images: string;
  startedAt: number;
  view: PodView;
  /** The view that the API server has been told of. */
  reported?: PodView;
}

function imagesOf(pod: KubeObject): string {
  const containers = [...digObjects(pod, 'spec', 'initContainers'), ...digObjects(pod, 'spec', 'containers')];
  return containers.map(({ image }) => image).join(' ');
}

function keyOfPod({ namespace, name }: { namespace?: string; name?: string }): string {
  return `${namespace}/${name}`;
}

/** Does for the pods of every node what kubelets would, but for running them. */
export class Kubelet implements Controller {
  readonly collection: Collection = { apiVersion: 'v1', kind: 'Pod', fieldSelector: 'spec.nodeName!=' };
  private readonly cluster: Cluster;
  private readonly runs = new Map<string, Run>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  container(pod: { namespace: string; name: string }, name: string): ContainerView | undefined {
    return this.runs.get(keyOfPod(pod))?.view.containers.find((container) => container.name === name);
  }

  /** Calls `listener` whenever the pod changes or goes. The result ends that. */
  follow(pod: { namespace: string; name: string }, listener: () => void): () => void {
    this.changes.on(keyOfPod(pod), listener);
    return () => this.changes.off(keyOfPod(pod), listener);
  }

  async reconcile(pod: KubeObject): Promise<number | undefined> {
    const now = Date.now();
    const run = this.advance(pod, now);
    const isOver = ['Succeeded', 'Failed'].includes(digString(pod, 'status', 'phase') ?? '');
    const { deletionTimestamp, finalizers, uid } = pod.metadata;

    if (deletionTimestamp) {
      // Whoever holds a finalizer, as a Job does, waits to see how the pod ended.
      if (finalizers?.length && !isOver) await this.report(pod, ended(run.view, 'Failed', now), now);
      const isLingering = digNumber(pod.metadata, 'deletionGracePeriodSeconds') !== 0;
      if (isLingering) await this.cluster.delete(refOf(pod), { uid, gracePeriodSeconds: 0 });
      return undefined;
    }
    if (isOver) return undefined;

    const { view } = run;
    if (view !== run.reported) {
      // Events first, so that whoever sees the status finds them. One that is refused is lost, as from a kubelet.
      const warnings = podWarnings(pod, view, now);
      await Promise.allSettled(warnings.map((event) => this.cluster.apply(event, { fieldManager })));
      await this.report(pod, view, now);
      run.reported = view;
    }
    return view.changesAt;
  }

  forget({ metadata }: KubeObject): void {
    const key = keyOfPod(metadata);
    if (this.runs.get(key)?.uid !== metadata.uid) return;
    this.runs.delete(key);
    this.changes.emit(key);
  }

  /** Brings the pod's run up to the time. A changed image starts it afresh. */
  private advance(pod: KubeObject, now: number): Run {
    const key = keyOfPod(pod.metadata);
    const { uid } = pod.metadata;
    const images = imagesOf(pod);
    const known = this.runs.get(key);
    const isSame = known !== undefined && known.uid === uid && known.images === images;
    if (isSame && now < known.view.changesAt) return known;

    const startedAt = isSame ? known.startedAt : now;
    const run = { uid, images, startedAt, view: podAt(pod, startedAt, now) };
    this.runs.set(key, run);
    this.changes.emit(key);
    return run;
  }

  private async report(pod: KubeObject, view: PodView, now: number): Promise<void> {
    // The UID keeps the status from landing on a later pod of the same name.
    const patch = { metadata: { uid: pod.metadata.uid }, status: podStatus(pod, view, now) };
    await this.cluster.patch(refOf(pod), 'strategic', patch, { subresource: 'status', fieldManager });
  }
}
