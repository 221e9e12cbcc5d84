import { uniqueBy } from '../base/collections.ts';
import { describeRef, type ObjectRef, refOf } from '../base/object.ts';
import { type Access, type Cluster, isKubeError } from '../kube/types.ts';
import { type Fault, faultOf, missingRight } from './faults.ts';
import type { Intent } from './intent.ts';
import { isAdmissionDenial } from './refusals.ts';
import type { Removal } from './removals.ts';
import { isWritten, type Task } from './task.ts';

/** The rights that a plan takes and that no dry run has shown. */
function untriedAccess(intent: Intent, tasks: readonly Task[], removals: readonly Removal[]): Access[] {
  const on = (verb: string, ref: ObjectRef): Access => ({ verb, ...ref });
  const ofTasks = tasks.filter(isWritten).flatMap(({ resource: { ref }, decision, isUnserved }) => {
    if (isUnserved) return [];
    const deletes = decision.action === 'recreate' || decision.deleteOnSuccess;
    const isNewPlace = intent.createsNamespace && ref.namespace === intent.release?.namespace;
    return [
      ...(deletes ? [on('delete', ref)] : []),
      ...(isNewPlace ? [{ ...on('create', ref), name: undefined }, on('patch', ref)] : []),
    ];
  });
  return [...ofTasks, ...removals.map(({ live }) => on('delete', refOf(live)))];
}

/** A right over all objects of a kind is the usual case, and one question. Only without it are names tried. */
async function deniedOf(cluster: Cluster, accesses: readonly Access[], signal: AbortSignal): Promise<Access[]> {
  const generalKey = ({ verb, apiVersion, kind, namespace }: Access): string =>
    `${verb} ${apiVersion} ${kind} ${namespace}`;
  const general = uniqueBy(accesses, generalKey).map((access) => ({ ...access, name: undefined }));
  const lacking = new Set((await cluster.denied(general, { signal })).map(generalKey));
  const doubtful = accesses.filter((access) => lacking.has(generalKey(access)));
  return doubtful.length === 0 ? [] : uniqueBy(await cluster.denied(doubtful, { signal }), generalKey);
}

/** Asked early, as the answer does not depend on the plan. */
export async function checkRecordRights(cluster: Cluster, intent: Intent, signal: AbortSignal): Promise<Fault[]> {
  const namespace: Access[] = intent.createsNamespace ? [{ verb: 'create', apiVersion: 'v1', kind: 'Namespace' }] : [];
  const accesses = [...intent.recordAccess, ...namespace];
  return accesses.length === 0 ? [] : (await cluster.denied(accesses, { signal })).map(missingRight);
}

export async function checkRights(
  cluster: Cluster,
  intent: Intent,
  tasks: readonly Task[],
  removals: readonly Removal[],
  signal: AbortSignal,
): Promise<Fault[]> {
  const accesses = untriedAccess(intent, tasks, removals);
  return accesses.length === 0 ? [] : (await deniedOf(cluster, accesses, signal)).map(missingRight);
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
