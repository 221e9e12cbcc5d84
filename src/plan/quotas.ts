import { listSome } from '../base/collections.ts';
import { dig, digString, isJsonObject } from '../base/json.ts';
import { describeRef, groupKindOf, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import { podSpecOf } from '../resource/pod-spec.ts';
import { parseQuantity, quotaUsageOf } from '../resource/quota-usage.ts';
import { isKind, type Resource, runsOnce } from '../resource/resource.ts';
import type { Effect } from './explain.ts';
import type { Fault } from './faults.ts';
import type { Intent } from './intent.ts';
import type { Removal } from './removals.ts';
import { STAGES } from './stages.ts';
import { isWritten, type Task } from './task.ts';

/** An object becomes another. Either side is missing where there is none. */
interface Move {
  ref: ObjectRef;
  from?: KubeObject;
  to?: KubeObject;
}

/** A Pod or a Job with a time to live may stop counting at any moment. */
function mayLapse({ object }: Resource): boolean {
  return isKind(object, 'Pod') || dig(object, 'spec', 'ttlSecondsAfterFinished') !== undefined;
}

/** The plan in rounds, after each of which all its objects exist at once. Where in doubt, a deletion comes early. */
function roundsOf(tasks: readonly Task[], removals: readonly Removal[]): Move[][] {
  const needed = new Set(tasks.flatMap(({ needs }) => needs));
  // A hook may well delete what the chart drops.
  const runsFirst = tasks.some((task) => task.stage === 'pre' && isWritten(task) && runsOnce(task.resource.ref));
  const isEarly = ({ resource }: Removal): boolean =>
    runsFirst || needed.has(resource.key) || !!podSpecOf(resource.object);
  const deletion = ({ resource, live }: Removal): Move => ({
    ref: resource.ref,
    from: { ...resource.object, ...live },
  });
  const current = new Map<string, KubeObject | undefined>();
  const become = ({ resource: { key, ref, object }, live }: Task, to: KubeObject | undefined): Move => {
    const from = current.has(key) ? current.get(key) : live;
    if (object.metadata.name) current.set(key, to);
    return { ref, from: object.metadata.name || to ? from : object, to };
  };
  return STAGES.flatMap((stage) => {
    const own = tasks.filter((task) => task.stage === stage && task.resource.role !== 'injection');
    const deleted = stage === 'main' ? removals : [];
    // What its own dry run found too large has been reported, or explained.
    const writes = own.filter((task) => isWritten(task) && !task.refusal && !mayLapse(task.resource));
    const cleanUps = own.filter(({ decision }) => decision.deleteOnSuccess);
    return [
      [...deleted.filter(isEarly).map(deletion), ...writes.map((task) => become(task, task.planned))],
      [
        ...deleted.filter((removal) => !isEarly(removal)).map(deletion),
        ...cleanUps.map((task) => become(task, undefined)),
      ],
    ];
  });
}

/** Finds the ResourceQuotas that new objects exceed only together, as each dry run takes nothing from the next. */
export class QuotaChecker {
  readonly #cluster: Cluster;
  readonly #discovery: Discovery;
  readonly #signal: AbortSignal;
  /** The new revision's record, which is created before all else. */
  readonly #records: Move[];
  readonly #preceding: readonly Effect[];
  /** The kinds, each with its namespace, of which an object is to be created. */
  readonly #created = new Set<string>();
  readonly #quotas = new Map<string, Promise<KubeObject[]>>();

  constructor(cluster: Cluster, discovery: Discovery, { recordAccess, preceding = [] }: Intent, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#discovery = discovery;
    this.#signal = signal;
    this.#preceding = preceding;
    this.#records = recordAccess
      .filter(({ verb }) => verb === 'create')
      .map(({ apiVersion, kind, namespace }) => ({
        ref: { apiVersion, kind, namespace, name: "for the release's record" },
        to: { apiVersion, kind, metadata: {} },
      }));
    for (const { ref } of this.#records) this.#noteCreation(ref);
  }

  /** Is told of each new object before its dry run, beside which the quotas are then read. */
  readonly expect = ({ ref, policy }: Resource): void => {
    // What is made and deleted by every deploy is not worth a request in each.
    if (!policy.deleteOn.includes('succeeded')) this.#noteCreation(ref);
  };

  /** A quota that the plan, or an earlier release, changes or deletes is passed over. */
  async check(
    tasks: readonly Task[],
    removals: readonly Removal[],
    effects: () => readonly Effect[],
  ): Promise<Fault[]> {
    const quotas = (await Promise.all(this.#quotas.values())).flat();
    if (quotas.length === 0) return [];
    const touched = new Set([...effects(), ...this.#preceding].map(({ object }) => keyOf(refOf(object))));
    const rounds = [this.#records, ...roundsOf(tasks, removals)];
    return quotas
      .filter((quota) => !touched.has(keyOf(refOf(quota))) && !isScoped(quota))
      .flatMap((quota) => this.#faultsOf(quota, rounds));
  }

  #noteCreation(ref: ObjectRef): void {
    const { namespace } = ref;
    const group = `${groupKindOf(ref)} ${namespace}`;
    const isFirst = !this.#created.has(group);
    this.#created.add(group);
    if (isFirst || !namespace || this.#quotas.has(namespace)) return;
    const quotas = this.#cluster
      .list({ apiVersion: 'v1', kind: 'ResourceQuota', namespace }, { signal: this.#signal })
      .catch((error: unknown) => {
        if (isKubeError(error)) return [];
        throw error;
      });
    // If the answer is needed, `check` reports the failure.
    quotas.catch(() => {});
    this.#quotas.set(namespace, quotas);
  }

  #usage(object: KubeObject | undefined, name: string): number {
    const plural = object && this.#discovery.find(object.apiVersion, object.kind)?.plural;
    return (plural && quotaUsageOf(object, plural).get(name)) || 0;
  }

  /** What earlier releases take is not charged: once they have run, the quota shows it. What they free, it shows late. */
  #freedBefore({ metadata }: KubeObject, name: string): number {
    const freed = this.#preceding
      .filter(({ object }) => object.metadata.namespace === metadata.namespace)
      .map(({ object, live, action }) =>
        action === 'delete' ? this.#usage(object, name) : this.#usage(live, name) - this.#usage(object, name),
      )
      .reduce((sum, each) => sum + each, 0);
    return Math.max(0, freed);
  }

  #faultsOf(quota: KubeObject, rounds: readonly Move[][]): Fault[] {
    const hard = dig(quota, 'status', 'hard');
    const details = Object.keys(isJsonObject(hard) ? hard : {}).flatMap(
      (name) => this.#excess(quota, name, rounds) ?? [],
    );
    if (details.length === 0) return [];
    const message = `the new objects together would exceed ${describeRef(refOf(quota))}`;
    return [{ code: 'rejected', message, details, hint: 'raise the quota, or delete what is no longer needed' }];
  }

  #excess(quota: KubeObject, name: string, rounds: readonly Move[][]): string | undefined {
    const [hard, used] = ['hard', 'used'].map((field) => digString(quota, 'status', field, name));
    let room =
      (parseQuantity(hard) ?? Number.NaN) - (parseQuantity(used) ?? Number.NaN) + this.#freedBefore(quota, name);
    const takers: string[] = [];
    for (const round of rounds) {
      const before = room;
      for (const { ref, from, to } of round.filter(({ ref }) => ref.namespace === quota.metadata.namespace)) {
        const taken = this.#usage(to, name) - this.#usage(from, name);
        room -= taken;
        if (taken > 0) takers.push(`${ref.kind} ${ref.name}`);
      }
      // A quota that is exceeded already refuses only what adds to it.
      if (room < Math.min(0, before))
        return `${name}: ${used} of ${hard} used, which is too much to add ${listSome(takers, 5)}`;
    }
    return undefined;
  }
}

/** A scope selects by what the server or a webhook may yet fill in. */
function isScoped(quota: KubeObject): boolean {
  return (dig(quota, 'spec', 'scopes') ?? dig(quota, 'spec', 'scopeSelector')) !== undefined;
}
