import { pause } from '../base/deadline.ts';
import { DavitError, messageOf } from '../base/errors.ts';
import { digNumber } from '../base/json.ts';
import { describeRef, type KubeObject, type ObjectRef, refOf } from '../base/object.ts';
import type { Task } from '../plan/task.ts';
import { isPodReady } from '../readiness/pods.ts';
import { definedKind } from '../resource/crd.ts';
import { isCrd } from '../resource/resource.ts';
import { mayMutatePods } from '../resource/webhooks.ts';
import { isPodOf } from '../resource/workload-pods.ts';
import { makeRoom } from './make-room.ts';
import type { Run } from './run.ts';
import { requestWithin, waitWithin, writeWithin } from './within-time.ts';

const RECOUNT_MS = 500;

/** A StatefulSet never replaces a pod that is not ready, even with the revision that would mend it. */
async function replaceStuckPod(run: Run, pod: KubeObject): Promise<void> {
  const ref = refOf(pod);
  const what = `${describeRef(ref)} runs an older revision, is not ready and holds up the rollout`;
  try {
    await writeWithin(run, `deleting ${describeRef(ref)}`, (permit) =>
      run.cluster.delete(ref, { uid: pod.metadata.uid, ...permit }),
    );
    run.emit({ type: 'warning', message: `${what}, so it is replaced` });
  } catch (error) {
    const command = `kubectl delete pod ${ref.name} -n ${ref.namespace}`;
    run.emit({ type: 'warning', message: `${what}; replace it with ${command} (${messageOf(error)})` });
  }
}

/** Reads a workload once its status counts no more ready pods than it has: for a moment, it counts deleted ones. */
async function readRecounted({ cluster }: Run, ref: ObjectRef, signal: AbortSignal): Promise<KubeObject | undefined> {
  for (; ; await pause(RECOUNT_MS, signal)) {
    const workload = await cluster.get(ref, { signal });
    const counted = digNumber(workload, 'status', ref.kind === 'DaemonSet' ? 'numberReady' : 'readyReplicas');
    if (!workload || !counted) return workload;
    const pods = await cluster.list({ apiVersion: 'v1', kind: 'Pod', namespace: ref.namespace }, { signal });
    const ready = pods.filter((pod) => isPodOf(pod, workload) && isPodReady(pod) && !pod.metadata.deletionTimestamp);
    if (ready.length >= counted) return workload;
  }
}

export function awaitReady(run: Run, task: Task): Promise<void> {
  const { ref, key, policy, role } = task.resource;
  const hook = role === 'hook';
  return waitWithin(run, describeRef(ref), async (signal) => {
    const object = run.progress.evicted.has(key)
      ? await readRecounted(run, ref, signal)
      : (run.progress.written.get(task) ?? (await run.cluster.get(ref, { signal })));
    if (!object)
      throw new DavitError('not-ready', `${describeRef(ref)} was deleted while the deploy ran`, {
        hint: 'deploy again',
      });
    const onStuckPod = role === 'injection' ? undefined : (pod: KubeObject): void => void replaceStuckPod(run, pod);
    const isFleeting = hook && task.decision.deleteOnSuccess;
    const mayBeMended = (): boolean => run.work.intent.wanted.some((other) => mayMutatePods(other.object));
    const options = {
      policy: policy.tracking,
      hook,
      logs: hook || run.logs,
      isFleeting,
      mayBeMended,
      onStuckPod,
      onCrowded: (cause: string): void => void makeRoom(run, task, cause),
      signal,
    };
    run.progress.ready.set(task, await run.tracker.ready(object, options));
  });
}

export function awaitExternal(
  run: Run,
  { type, name, namespace }: { type: string; name: string; namespace: string },
): Promise<void> {
  return waitWithin(run, `${type} ${name}, which is outside the release`, async (signal) => {
    let resource = (await run.cluster.discovery({ signal })).findByName(type);
    if (!resource) run.emit({ type: 'waiting', message: `waiting for the cluster to serve the kind ${type}` });
    for (; !resource; resource = (await run.cluster.discovery({ refresh: true, signal })).findByName(type))
      await pause(1000, signal);
    const ref: ObjectRef = {
      apiVersion: resource.apiVersion,
      kind: resource.kind,
      name,
      namespace: resource.namespaced ? namespace : undefined,
    };
    await run.tracker.ready(await run.tracker.present(ref, signal), { policy: {}, signal });
  });
}

/**
 * Discovery lags behind a CRD's being established, and the next release is rendered and planned from discovery. This
 * comes last in a run, when one look is mostly enough.
 */
export async function awaitNewKinds({ cluster, progress, timeoutMs, stopping }: Run): Promise<void> {
  const kinds = [...progress.ready]
    .filter(([{ resource, decision }]) => isCrd(resource.ref) && !decision.deleteOnSuccess)
    .map(([, crd]) => definedKind(crd))
    .flatMap(({ kind, apiVersions }) => apiVersions.map((apiVersion) => ({ apiVersion, kind })));
  if (kinds.length === 0) return;
  await requestWithin({ timeoutMs, signal: stopping }, 'reading which kinds the cluster serves', (signal) =>
    Promise.all(kinds.map((kind) => cluster.awaitKind(kind, { signal }))),
  );
}
