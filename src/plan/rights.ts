import { uniqueBy } from '../base/collections.ts';
import { describeRef, type ObjectRef, refOf } from '../base/object.ts';
import { type Access, type Cluster, isKubeError } from '../kube/types.ts';
import { isCrd, type Resource } from '../resource/resource.ts';
import { type Fault, faultOf, missingRight } from './faults.ts';
import type { Intent } from './intent.ts';
import { isAdmissionDenial } from './refusals.ts';
import type { Removal } from './removals.ts';
import { isWritten, type Task } from './task.ts';

function on(verb: string, ref: ObjectRef): Access {
  return { verb, ...ref };
}

function generalKey({ verb, apiVersion, kind, namespace }: Access): string {
  return `${verb} ${apiVersion} ${kind} ${namespace}`;
}

/** Checks the rights that a plan takes and that no dry run has shown. */
export class RightsChecker {
  readonly #cluster: Cluster;
  readonly #intent: Intent;
  readonly #signal: AbortSignal;
  /** For each right that was asked about, the keys of those that the same question found lacking. */
  readonly #asked = new Map<string, Promise<Set<string>>>();

  constructor(cluster: Cluster, intent: Intent, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#intent = intent;
    this.#signal = signal;
  }

  /** Asks for what those objects will likely take, while they are still observed, so that `check` need not wait. */
  askAhead(wanted: readonly Resource[], dropped: readonly Resource[]): void {
    const ofWanted = wanted.flatMap(({ ref, policy }) =>
      this.#ofWrite(
        ref,
        policy.deleteOn.some((trigger) => trigger === 'before-creation' || trigger === 'succeeded'),
      ),
    );
    this.#ask([...this.#ofRecords(), ...ofWanted, ...dropped.map(({ ref }) => on('delete', ref))]);
  }

  /** A right over all objects of a kind is the usual case, and one question. Only without it are names tried. */
  async check(tasks: readonly Task[], removals: readonly Removal[]): Promise<Fault[]> {
    const ofTasks = tasks
      .filter((task) => isWritten(task) && !task.isUnserved)
      .flatMap(({ resource, decision }) =>
        this.#ofWrite(resource.ref, decision.action === 'recreate' || decision.deleteOnSuccess),
      );
    const accesses = [...this.#ofRecords(), ...ofTasks, ...removals.map(({ live }) => on('delete', refOf(live)))];
    this.#ask(accesses);
    const keys = accesses.map(generalKey);
    const lacking = await Promise.all(keys.map(async (key) => (await this.#asked.get(key))?.has(key)));
    const doubtful = accesses.filter((_, index) => lacking[index]);
    const denied = doubtful.length === 0 ? [] : await this.#cluster.denied(doubtful, { signal: this.#signal });
    return uniqueBy(denied, generalKey).map(missingRight);
  }

  #ofRecords(): Access[] {
    const { recordAccess, createsNamespace } = this.#intent;
    return [...recordAccess, ...(createsNamespace ? [{ verb: 'create', apiVersion: 'v1', kind: 'Namespace' }] : [])];
  }

  #ofWrite(ref: ObjectRef, deletes: boolean): Access[] {
    const { createsNamespace, release } = this.#intent;
    const isNewPlace = createsNamespace && ref.namespace === release?.namespace;
    return [
      ...(deletes ? [on('delete', ref)] : []),
      ...(isNewPlace ? [{ ...on('create', ref), name: undefined }] : []),
      // These are tried by a create, and written by an apply.
      ...(isNewPlace || isCrd(ref) ? [on('patch', ref)] : []),
    ];
  }

  #ask(accesses: readonly Access[]): void {
    const fresh = uniqueBy(accesses, generalKey)
      .filter((access) => !this.#asked.has(generalKey(access)))
      .map((access) => ({ ...access, name: undefined }));
    if (fresh.length === 0) return;
    const lacking = this.#cluster
      .denied(fresh, { signal: this.#signal })
      .then((denied) => new Set(denied.map(generalKey)));
    // If the answer is needed, `check` reports the failure.
    lacking.catch(() => {});
    for (const access of fresh) this.#asked.set(generalKey(access), lacking);
  }
}

/** Finds the deletions that a policy would deny. An uninstall is not asked: there, one may well allow the next. */
export async function checkDeletions(
  cluster: Cluster,
  removals: readonly Removal[],
  signal: AbortSignal,
): Promise<Fault[]> {
  const doomed = removals.map(({ resource }) => resource.ref.name);
  const faults = await Promise.all(
    removals.map(async ({ resource, live }): Promise<Fault[]> => {
      try {
        await cluster.delete(refOf(live), { dryRun: true, signal });
        return [];
      } catch (error) {
        if (!isKubeError(error)) throw error;
        const blamesAnother = doomed.some((name) => name !== resource.ref.name && error.message.includes(name));
        if (!isAdmissionDenial(error) || blamesAnother) return [];
        const hint = `keep it with davit.dev/resource-policy: keep on the live ${describeRef(resource.ref)}`;
        return [faultOf(resource, 'rejected', 'may not be deleted', { details: [error.message], hint })];
      }
    }),
  );
  return faults.flat();
}
