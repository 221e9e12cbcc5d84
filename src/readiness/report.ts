import { dig, digString, isJsonObject } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { Cluster } from '../kube/types.ts';
import type { TrackingPolicy } from '../resource/tracking-policy.ts';
import { reasonOf } from './conditions.ts';
import { isWarning, oldestFirst } from './events.ts';
import { LAST_READS_MS, REPORT } from './limits.ts';
import { lineFilter } from './log-filter.ts';
import { containersOf, controllerOf, currentPods, describeContainer, isPodReady, podProblem, uidOf } from './pods.ts';
import { isWorkload } from './status.ts';
import { RELATED_KINDS, type RelatedKind } from './surroundings.ts';

/** Reads made once a wait is over. They only add to its result, so one that fails or is slow gives nothing. */
export class LastReads {
  readonly #cluster: Cluster;
  readonly #signal = AbortSignal.timeout(LAST_READS_MS);

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  async pods(workload: KubeObject): Promise<KubeObject[]> {
    if (!isWorkload(workload)) return [];
    if (workload.kind === 'Pod') return [workload];
    // This only narrows the lists; ownership decides.
    const labels = dig(workload, 'spec', 'selector', 'matchLabels');
    const labelSelector = Object.entries(isJsonObject(labels) ? labels : {})
      .map((pair) => pair.join('='))
      .join(',');
    const [pods, sets] = await Promise.all([
      this.#list('Pod', workload, { labelSelector }),
      workload.kind === 'Deployment' ? this.#list('ReplicaSet', workload, { labelSelector }) : [],
    ]);
    return currentPods(workload, (kind, uid) => (kind === 'Pod' ? pods : sets).filter((o) => controllerOf(o) === uid));
  }

  async events(object: KubeObject): Promise<KubeObject[]> {
    return oldestFirst(await this.#list('Event', object, { fieldSelector: `involvedObject.uid=${uidOf(object)}` }));
  }

  /** The object's warnings, and for its unready pods the state, events and last log lines. */
  async report(object: KubeObject, pods: readonly KubeObject[], policy: TrackingPolicy): Promise<string[]> {
    const unready = pods.filter((pod) => !isPodReady(pod)).sort(mostTellingFirst);
    const [events, ...reports] = await Promise.all([
      object.kind === 'Pod' ? [] : this.events(object),
      ...unready.slice(0, REPORT.pods).map((pod) => this.#reportPod(pod, policy)),
    ]);
    const more = unready.length > REPORT.pods ? [`and ${unready.length - REPORT.pods} more pods`] : [];
    return [...eventLines(events.filter(isWarning)), ...reports.flat(), ...more];
  }

  async #reportPod(pod: KubeObject, policy: TrackingPolicy): Promise<string[]> {
    const containers = containersOf(pod).filter(({ healthy, hasRun, problem }) => !healthy && (hasRun || problem));
    const [events, ...logs] = await Promise.all([
      this.events(pod),
      ...containers.filter(({ hasRun }) => hasRun).map(({ name }) => this.#lastLines(pod, name, policy)),
    ]);
    const states = containers.length > 0 ? containers.map(describeContainer) : [podProblem(pod) ?? []].flat();
    const lines = [...states, ...eventLines(events), ...logs.flat()];
    return [`pod ${pod.metadata.name}: ${digString(pod, 'status', 'phase')}`, ...indent(lines)];
  }

  async #lastLines({ metadata }: KubeObject, container: string, policy: TrackingPolicy): Promise<string[]> {
    const shows = lineFilter(policy, container);
    if (!shows) return [];
    const lines: string[] = [];
    const pod = { namespace: metadata.namespace ?? '', name: metadata.name ?? '' };
    const options = { container, tailLines: REPORT.logLines, signal: this.#signal };
    await this.#cluster.logs(pod, (line) => lines.push(line), options).catch(() => {});
    const shown = lines.filter(shows).map((line) => line.slice(0, REPORT.lineLength));
    return shown.length > 0 ? [`last log lines of ${container}:`, ...indent(shown)] : [];
  }

  #list(
    kind: RelatedKind,
    { metadata }: KubeObject,
    selectors: { labelSelector?: string; fieldSelector?: string },
  ): Promise<KubeObject[]> {
    const collection = { apiVersion: RELATED_KINDS[kind], kind, namespace: metadata.namespace ?? 'default' };
    return this.#cluster.list({ ...collection, ...selectors }, { signal: this.#signal }).catch(() => []);
  }
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function eventLines(events: readonly KubeObject[]): string[] {
  return [...new Set(events.map((event) => `event ${reasonOf(event)}`))].slice(-REPORT.events);
}

/** Pods that name a problem, then the newest. */
function mostTellingFirst(a: KubeObject, b: KubeObject): number {
  const created = ({ metadata }: KubeObject): number => Date.parse(metadata.creationTimestamp ?? '');
  return Number(podProblem(b) !== undefined) - Number(podProblem(a) !== undefined) || created(b) - created(a);
}
