import { setMaxListeners } from 'node:events';
import type { KubeObject } from '../base/object.ts';
import type { Cluster } from '../kube/types.ts';
import type { TrackingPolicy } from '../resource/tracking-policy.ts';
import { isNewPod } from './doom.ts';
import { LAST_READS_MS } from './limits.ts';
import { lineFilter } from './log-filter.ts';
import { type Container, containersOf, uidOf } from './pods.ts';

export interface LogStreamOptions {
  policy: TrackingPolicy;
  /** An older pod's earlier lines are left out. */
  since: number;
  onLine: (pod: string, container: string, line: string) => void;
}

/** One run of one container. */
interface Run {
  /** Lines received, so that a stream that broke can go on where it was. */
  received: number;
  reading?: Promise<void>;
  complete?: boolean;
  attempts: number;
}

const ATTEMPTS = 3;

/** The logs of one workload's pods, each line once. */
export class LogStreams {
  readonly #cluster: Cluster;
  readonly #options: LogStreamOptions;
  readonly #runs = new Map<string, Run>();
  readonly #following = new AbortController();
  readonly #closed = new AbortController();

  constructor(cluster: Cluster, options: LogStreamOptions) {
    this.#cluster = cluster;
    this.#options = options;
    setMaxListeners(0, this.#following.signal, this.#closed.signal);
  }

  /** Follows the containers that have started since the last call. */
  follow(pods: readonly KubeObject[]): void {
    for (const [pod, container, run] of this.#runsOf(pods)) {
      if (!run.reading && !run.complete && run.attempts < ATTEMPTS) void this.#read(pod, container, run, true);
    }
  }

  /** Delivers all that the pods have written so far, and stops. */
  async finish(pods: readonly KubeObject[]): Promise<void> {
    const runs = this.#runsOf(pods);
    const deadline = setTimeout(() => this.close(), LAST_READS_MS);
    // The stream of a container that has ended ends by itself; any other is cut and its rest read plainly.
    await Promise.all(runs.map(([, container, run]) => container.state !== 'running' && run.reading));
    this.#following.abort();
    await Promise.all(
      runs.map(async ([pod, container, run]) => {
        await run.reading;
        if (!run.complete) await this.#read(pod, container, run, false);
      }),
    );
    clearTimeout(deadline);
  }

  close(): void {
    this.#following.abort();
    this.#closed.abort();
  }

  #runsOf(pods: readonly KubeObject[]): [KubeObject, Container, Run][] {
    return pods.flatMap((pod) =>
      containersOf(pod)
        .filter(({ hasRun }) => hasRun)
        .map((container): [KubeObject, Container, Run] => {
          const key = `${uidOf(pod)}/${container.name}/${container.restarts}`;
          const run = this.#runs.get(key) ?? { received: 0, attempts: 0 };
          this.#runs.set(key, run);
          return [pod, container, run];
        }),
    );
  }

  async #read(pod: KubeObject, { name: container }: Container, run: Run, follow: boolean): Promise<void> {
    const { policy, since, onLine } = this.#options;
    const shows = lineFilter(policy, container);
    run.attempts += 1;
    if (!shows) return;
    const { namespace = '', name = '' } = pod.metadata;
    const { signal } = follow ? this.#following : this.#closed;
    const sinceTime = isNewPod(pod, since) ? undefined : new Date(since).toISOString();
    let position = 0;
    const receive = (line: string): void => {
      if (signal.aborted || ++position <= run.received) return;
      run.received = position;
      if (shows(line)) onLine(name, container, line);
    };
    run.reading = this.#cluster.logs({ namespace, name }, receive, { container, follow, sinceTime, signal }).then(
      () => {
        run.complete = !signal.aborted;
      },
      () => {},
    );
    await run.reading;
    run.reading = undefined;
  }
}
