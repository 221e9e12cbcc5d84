import { pause } from '../base/deadline.ts';
import { DavitError } from '../base/errors.ts';
import { describeRef, type KubeObject } from '../base/object.ts';
import { type Cluster, isKubeError, type KubeError } from '../kube/types.ts';
import { isWithdrawal } from '../plan/injection.ts';
import {
  describeRefusal,
  fallbackFor,
  isMissingRight,
  isQuotaRefusal,
  isUnreachableWebhook,
} from '../plan/refusals.ts';
import { claimRemoval, withoutInjection } from '../plan/take-over.ts';
import type { Task } from '../plan/task.ts';
import { hasReadiness } from '../plan/task.ts';
import { dependsOnLive, guarded, managerOf, objectToSend, patchTo, type WriteSpec } from '../plan/write-spec.ts';
import type { Permit } from '../release/lock.ts';
import { isClientSideEntry } from '../resource/managed-fields.ts';
import { isCustom } from '../resource/resource.ts';
import { mergeThreeWay } from '../resource/three-way.ts';
import type { Run } from './run.ts';
import { QUOTA_SETTLING_MS, SETTLING_MS, writeWithin } from './within-time.ts';

/** The apply has taken over the chart's fields, so Helm 3's claim would only cause conflicts and leftovers. */
async function dropClientSideClaims(
  cluster: Cluster,
  spec: WriteSpec,
  applied: KubeObject,
  permit: Permit,
): Promise<KubeObject> {
  const entries = applied.metadata.managedFields ?? [];
  const patch = entries.flatMap((entry, index) => {
    const path = `/metadata/managedFields/${index}`;
    return isClientSideEntry(entry)
      ? [
          { op: 'remove', path },
          { op: 'test', path, value: entry },
        ]
      : [];
  });
  if (patch.length === 0) return applied;
  try {
    return await cluster.patch(spec.resource.ref, 'json', patch.reverse(), {
      fieldManager: managerOf(spec),
      ...permit,
    });
  } catch (error) {
    // A controller's write has moved the entry.
    const live = isKubeError(error, 409, 422) ? await cluster.get(spec.resource.ref, permit) : undefined;
    if (!live || live.metadata.resourceVersion === applied.metadata.resourceVersion) throw error;
    return dropClientSideClaims(cluster, spec, live, permit);
  }
}

async function send(cluster: Cluster, task: Task, exists: boolean, permit: Permit): Promise<KubeObject | undefined> {
  const { spec, resource } = task;
  const isInjection = resource.role === 'injection';
  const metadataOnly = !hasReadiness(task);
  const options = { fieldManager: managerOf(spec), fieldValidation: 'Strict', metadataOnly, ...permit } as const;
  const isRead = isInjection || (exists && dependsOnLive(spec));
  let live = isRead ? await cluster.get(resource.ref, permit) : exists ? task.live : undefined;
  if (isInjection && !live) {
    if (isWithdrawal(resource)) return undefined;
    throw new DavitError('rejected', `${describeRef(resource.ref)} does not exist, so nothing can be injected into it`);
  }

  const object = objectToSend(spec, live);
  if (!live && (spec.method === 'direct' || !object.metadata.name)) return cluster.create(object, options);
  if (live && spec.method !== 'apply') {
    const guard = { op: 'replace', path: '/metadata/resourceVersion', value: live.metadata.resourceVersion };
    const base = await withoutInjection(cluster, spec, live, permit);
    const { merged } = mergeThreeWay(base, object, spec.earlier, spec.dropsWhole);
    const patch = [guard, ...patchTo(live, merged), ...claimRemoval(spec, live)];
    live = await cluster.patch(resource.ref, 'json', patch, options);
    if (spec.method === 'direct') return live;
  }
  const applied = await cluster.apply(live && dependsOnLive(spec) ? guarded(object, live) : object, {
    ...options,
    force: !isInjection,
  });
  return isInjection ? applied : dropClientSideClaims(cluster, spec, applied, permit);
}

/** How long after the first try a refusal is still worth another. */
function patienceFor(task: Task, error: KubeError, timeoutMs: number): number {
  if (isUnreachableWebhook(error) || (error.status === 409 && dependsOnLive(task.spec))) return timeoutMs;
  if (error.status === 404 && task.isUnserved) return timeoutMs;
  if (isQuotaRefusal(error)) return Math.min(timeoutMs, QUOTA_SETTLING_MS);
  const awaitsCache =
    task.refusal !== undefined || task.isUnserved || (error.status === 404 && isCustom(task.resource.ref));
  const missesAccount = /service ?account.* not found/i.test(error.message);
  return (awaitsCache || missesAccount) && !isMissingRight(error) ? Math.min(timeoutMs, SETTLING_MS) : 0;
}

/** Makes the task's object as the plan wants it, and gives it as the server has it then. */
export async function writeObject(run: Run, task: Task): Promise<KubeObject | undefined> {
  const { ref, key, document } = task.resource;
  const exists = run.progress.existing(task) !== undefined;
  const startedAt = performance.now();
  for (let delay = 25; ; delay = Math.min(delay * 2, 1000)) {
    try {
      const written = await writeWithin(run, `writing ${describeRef(ref)}`, (permit) =>
        send(run.cluster, task, exists, permit),
      );
      if (written) run.progress.written.set(task, written);
      run.progress.current.set(key, written);
      return written;
    } catch (error) {
      if (!isKubeError(error)) throw error;
      // No dry run could find this out if the object's CRD or namespace was still to come.
      const fallback = fallbackFor(task.spec, error);
      if (fallback) {
        task.spec = fallback;
        continue;
      }
      const details = describeRefusal(error, task.resource, run.work.redact);
      if (performance.now() - startedAt >= patienceFor(task, error, run.timeoutMs)) {
        const code = isMissingRight(error) ? 'forbidden' : 'rejected';
        throw new DavitError(code, `${describeRef(ref)} was rejected by the cluster`, {
          at: { file: document.source },
          details,
        });
      }
      if (delay >= 400) run.emit({ type: 'status', ref, status: `trying again: ${details.join('; ')}` });
      await pause(delay, run.stopping);
    }
  }
}
