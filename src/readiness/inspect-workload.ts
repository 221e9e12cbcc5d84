import { digNumber, digString } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { TrackingPolicy } from '../resource/tracking-policy.ts';
import { failed, ready, waiting } from './conditions.ts';
import type { Inspector, Shared, Subject } from './context.ts';
import { DoomJudge, isNewPod } from './doom.ts';
import { currentPods, podProblem, REVISION_LABEL, uidOf } from './pods.ts';
import { invalidPodAttempt, type Related } from './refused-pods.ts';
import { LastReads } from './report.ts';
import { stuckPods } from './stuck-pods.ts';

/** Looks at a workload's pods: for what holds it up, and for signs that it will never be ready. */
export function inspectWorkload(subject: Subject, { cluster, patience, peers, surroundings }: Shared): Inspector {
  const { applied, options, since, startedAt, wake } = subject;
  const failuresAllowed = options.policy.failuresAllowedPerReplica;
  const judge = new DoomJudge(subject, { since, failuresAllowed, patience, peers });
  const related: Related = (kind, uid) => surroundings.related(kind, applied.metadata.namespace ?? '', uid, wake);
  const reported = new Set<string | undefined>();
  let stuck: { uid: string; since: number } | undefined;

  function findStuckPod(statefulSet: KubeObject, now: number): string | undefined {
    const [pod] = stuckPods(statefulSet, related('Pod', uidOf(statefulSet)));
    if (!pod) {
      stuck = undefined;
      return undefined;
    }
    if (stuck?.uid !== uidOf(pod)) stuck = { uid: uidOf(pod), since: now };
    // A pod of the last good revision that shows no fault may be recovering, and is left to it for a while.
    const wasGood = pod.metadata.labels?.[REVISION_LABEL] === digString(statefulSet, 'status', 'currentRevision');
    const limit = wasGood && !podProblem(pod) ? patience.stuckPod : patience.tick;
    if (now - stuck.since >= limit && !reported.has(pod.metadata.name)) {
      reported.add(pod.metadata.name);
      options.onStuckPod?.(pod);
    }
    return `pod ${pod.metadata.name} of an older revision is not ready and holds up the rollout`;
  }

  function findRefusal(workload: KubeObject, now: number): string | undefined {
    const readsEvents = options.logs || now - startedAt >= patience.events;
    const attempt = invalidPodAttempt(workload, (kind, uid) =>
      kind !== 'Event' || readsEvents ? related(kind, uid) : [],
    );
    // The cause of an earlier refusal may be gone, and a controller backs off for minutes before it tries again.
    if (!attempt || attempt.at < since) return undefined;
    return mayBeOvertaken(workload, attempt.at) ? undefined : `the cluster refuses its pods: ${attempt.message}`;
  }

  /** An attempt may be the last template's, in the same second, while the watch has yet to bring this one's pod. */
  function mayBeOvertaken(workload: KubeObject, at: number): boolean {
    // Their pods have a creator for each template.
    if (workload.kind === 'Deployment' || workload.kind === 'Job') return false;
    const key = `pod of ${uidOf(workload)} at generation ${workload.metadata.generation} since ${at}`;
    const lookUp = async (): Promise<boolean> =>
      (await new LastReads(cluster).pods(workload)).some((pod) => isNewPod(pod, at));
    return surroundings.fact(key, lookUp, wake) !== false;
  }

  return (workload, status, now) => {
    if (status.state !== 'waiting') return status;
    if (!options.logs && workload.kind !== 'Pod' && now - startedAt < patience.tick) return status;
    const pods = currentPods(workload, related);
    if (options.isFleeting && hasDoneItsWork(workload, pods, options.policy)) return { ...ready('complete'), pods };
    const doom = judge.judge(workload, pods, now);
    if (doom) return { ...failed(doom.message), culprit: doom.pod, pods };
    if (workload.kind === 'Pod') return { ...status, pods };
    const refusal = findRefusal(workload, now);
    if (refusal && !options.mayBeMended?.()) return { ...failed(refusal), pods };
    const cause =
      refusal ?? (workload.kind === 'StatefulSet' ? findStuckPod(workload, now) : undefined) ?? firstProblem(pods);
    return { ...waiting(cause ? `${status.message}; ${cause}` : status.message), pods, explained: cause !== undefined };
  };
}

/** The Job controller takes a further second to say so. A pod that is being deleted may exit well with its work undone. */
function hasDoneItsWork(job: KubeObject, pods: readonly KubeObject[], policy: TrackingPolicy): boolean {
  if (job.kind !== 'Job' || digNumber(job, 'spec', 'completions') !== 1 || policy.readyWhen || policy.failedWhen)
    return false;
  return pods.some((pod) => digString(pod, 'status', 'phase') === 'Succeeded' && !pod.metadata.deletionTimestamp);
}

/** Always of the same pod, so that the message holds still. */
function firstProblem(pods: readonly KubeObject[]): string | undefined {
  const problems = pods.flatMap((pod) => {
    const problem = pod.metadata.deletionTimestamp ? undefined : podProblem(pod);
    return problem ? `pod ${pod.metadata.name}, ${problem}` : [];
  });
  return problems.sort()[0];
}
