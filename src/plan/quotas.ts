import { listSome } from '../base/collections.ts';
import { dig, digString, isJsonObject } from '../base/json.ts';
import { describeRef, groupKindOf, type KubeObject, type ObjectRef, refOf } from '../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import { parseQuantity, quotaUsageOf } from '../resource/quota-usage.ts';
import { isKind, type Resource } from '../resource/resource.ts';
import type { Explainer } from './explain.ts';
import type { Fault } from './faults.ts';
import type { Intent } from './intent.ts';
import type { Removal } from './removals.ts';
import { STAGES, type Stage } from './stages.ts';
import { isWritten, type Task } from './task.ts';

/** An object becomes another. Either side is missing where there is none. */
interface Move {
  ref: ObjectRef;
  from?: KubeObject;
  to?: KubeObject;
}

/** After a round, all its objects exist at once. */
interface Round {
  stage: Stage;
  moves: Move[];
}

/** A Pod or a Job with a time to live may stop counting at any moment. */
function mayLapse({ object }: Resource): boolean {
  return isKind(object, 'Pod') || dig(object, 'spec', 'ttlSecondsAfterFinished') !== undefined;
}

function roundsOf(tasks: readonly Task[]): Round[] {
  const current = new Map<string, KubeObject | undefined>();
  const become = ({ resource: { key, ref, object }, live }: Task, to: KubeObject | undefined): Move => {
    const from = current.has(key) ? current.get(key) : live;
    if (object.metadata.name) current.set(key, to);
    return { ref, from: object.metadata.name || to ? from : object, to };
  };
  return STAGES.flatMap((stage) => {
    const own = tasks.filter((task) => task.stage === stage && task.resource.role !== 'injection');
    // What its own dry run found too large has been reported, or explained.
    const writes = own.filter((task) => isWritten(task) && !task.refusal && !mayLapse(task.resource));
    const cleanUps = own.filter(({ decision }) => decision.deleteOnSuccess);
    return [
      { stage, moves: writes.map((task) => become(task, task.planned)) },
      { stage, moves: cleanUps.map((task) => become(task, undefined)) },
    ];
  });
}

/**
 * Finds the ResourceQuotas that new objects exceed only together, as each dry run takes nothing from the next. Where
 * anything may have made room by then, it leaves the verdict to the server.
 */
export class QuotaChecker {
  readonly #cluster: Cluster;
  readonly #discovery: Discovery;
  readonly #signal: AbortSignal;
  /** The new revision's record, which is created before all else, unless it takes the place of an old one. */
  readonly #records: Move[];
  /** The kinds, each with its namespace, of which an object is to be created. */
  readonly #created = new Set<string>();
  readonly #quotas = new Map<string, Promise<KubeObject[]>>();

  constructor(cluster: Cluster, discovery: Discovery, { recordAccess, replacesRecord }: Intent, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#discovery = discovery;
    this.#signal = signal;
    this.#records = recordAccess
      .filter(({ verb }) => verb === 'create' && !replacesRecord)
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

  async check(tasks: readonly Task[], removals: readonly Removal[], explainer: Explainer): Promise<Fault[]> {
    const quotas = (await Promise.all(this.#quotas.values())).flat();
    if (quotas.length === 0) return [];
    const needed = new Set(tasks.flatMap(({ needs }) => needs));
    // What stands in the way of a write is deleted before it.
    if (removals.some(({ resource }) => needed.has(resource.key))) return [];
    const rounds = [{ stage: STAGES[0], moves: this.#records }, ...roundsOf(tasks)];
    return quotas.filter((quota) => !isScoped(quota)).flatMap((quota) => this.#faultsOf(quota, rounds, explainer));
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

  #faultsOf(quota: KubeObject, rounds: readonly Round[], explainer: Explainer): Fault[] {
    const hard = dig(quota, 'status', 'hard');
    const details = Object.keys(isJsonObject(hard) ? hard : {}).flatMap(
      (name) => this.#excess(quota, name, rounds, explainer) ?? [],
    );
    if (details.length === 0) return [];
    const message = `the new objects together would exceed ${describeRef(refOf(quota))}`;
    return [{ code: 'rejected', message, details, hint: 'raise the quota, or delete what is no longer needed' }];
  }

  #excess(quota: KubeObject, name: string, rounds: readonly Round[], explainer: Explainer): string | undefined {
    const [hard, used] = ['hard', 'used'].map((field) => digString(quota, 'status', field, name));
    let room = (parseQuantity(hard) ?? Number.NaN) - (parseQuantity(used) ?? Number.NaN);
    const takers: ObjectRef[] = [];
    for (const { stage, moves } of rounds) {
      const before = room;
      for (const { ref, from, to } of moves.filter(({ ref }) => ref.namespace === quota.metadata.namespace)) {
        const taken = this.#usage(to, name) - this.#usage(from, name);
        room -= taken;
        if (taken > 0) takers.push(ref);
      }
      // A quota that is exceeded already refuses only what adds to it.
      if (!(room < Math.min(0, before))) continue;
      if (explainer.room(takers[0] as ObjectRef, stage).length > 0) return undefined;
      const names = takers.map((ref) => `${ref.kind} ${ref.name}`);
      return `${name}: ${used} of ${hard} used, which is too much to add ${listSome(names, 5)}`;
    }
    return undefined;
  }
}

/** A scope selects by what the server or a webhook may yet fill in. */
function isScoped(quota: KubeObject): boolean {
  return (dig(quota, 'spec', 'scopes') ?? dig(quota, 'spec', 'scopeSelector')) !== undefined;
}
