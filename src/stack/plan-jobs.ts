import { openSession, preview } from '../actions/session.ts';
import { planUninstall } from '../actions/uninstall.ts';
import { amended, DavitError, formatPosition, isDavitError } from '../base/errors.ts';
import { sortGraph } from '../base/graph.ts';
import type { LookupQuery } from '../chart/types.ts';
import { settleClaims } from './claims.ts';
import {
  type Agenda,
  ancestorsOf,
  blame,
  type DeployJob,
  isDeploy,
  type Job,
  optionsOf,
  planOf,
  predecessorsOf,
  type RemovalJob,
} from './job.ts';
import { expectedPlanOf } from './moves.ts';
import { checkSavedRemoval } from './saved-stack.ts';
import type { StackPlan } from './types.ts';
import { bearsOn, mayMakeRoom, precedingOf, upcomingIn } from './upcoming.ts';

interface Failure {
  job: Job;
  error: unknown;
}

/** `needsArePlanned` gives false if one of them could not be. */
async function planDeploy(
  job: DeployJob,
  needsArePlanned: Promise<boolean>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const session = openSession(job.cluster, optionsOf(job, signal));
  // Neither a download nor the planning of other releases counts against this one's timeout.
  await job.inputs;
  // Mostly what its needs change has no bearing on an installed release, so it is planned without waiting to know.
  const lookups: LookupQuery[] = [];
  const early = preview(session, async (ground) =>
    job.needs.length === 0 || ground.history.length > 0 ? job.prepare(session, { ...ground, lookups }, []) : undefined,
  );
  const guess = await early.catch(() => undefined);
  if (!(await needsArePlanned)) return;
  const preceding = precedingOf(job);
  const upcoming = upcomingIn(preceding);
  // A failure stands only if nothing is to come that might lift it.
  const stands = guess ? !bearsOn(upcoming, guess, lookups) : preceding.length === 0;
  job.prepared =
    (stands && (await early)) ||
    (await preview(session, (ground) => job.prepare(session, { ...ground, preceding }, upcoming)));
}

async function planRemoval(job: RemovalJob, signal: AbortSignal | undefined): Promise<void> {
  job.plan = await planUninstall(job.cluster, { ...optionsOf(job, signal), ignoreNotFound: true });
  if (job.checkOwner && job.plan?.hasChanges) {
    const { store, release } = openSession(job.cluster, optionsOf(job, signal));
    job.checkOwner((await store.history(release.name, signal))[0]);
  }
  await checkSavedRemoval(job, signal);
}

function isRejection(error: unknown, words: RegExp): error is DavitError {
  return isDavitError(error, 'rejected') && [error.message, ...error.details].some((text) => words.test(text));
}

/** An error that one of the other releases might have spared says so. */
function withNeedsHint(error: unknown): unknown {
  if (!isRejection(error, /namespace \S+ does not exist|the cluster has no kind/)) return error;
  const hint = `${error.hint ? `${error.hint}; ` : ''}if another release brings it, list that one under needs`;
  return amended(error, { hint });
}

/** One error for all releases that cannot be planned. A fault that they share, such as of the connection, is told once. */
function joined(failures: readonly Failure[]): unknown {
  const unexpected = failures.find(({ error }) => !isDavitError(error) || error.code === 'aborted');
  if (unexpected) return unexpected.error;
  const seen = new Set<string>();
  const errors = failures.flatMap(({ job, error }) => {
    const { message, details } = error as DavitError;
    const text = [message, ...details].join('\n');
    return seen.has(text) || !seen.add(text) ? [] : [blame(withNeedsHint(error), job) as DavitError];
  });
  const [first] = errors;
  if (!first || errors.length === 1) return first;
  const details = errors.flatMap(({ message, at, details, hint }) => [
    message,
    ...[at && `at ${formatPosition(at)}`, ...details, hint && `hint: ${hint}`].flatMap((line) =>
      line ? `  ${line}` : [],
    ),
  ]);
  return new DavitError(first.code, `${errors.length} releases cannot be planned, so nothing was changed`, { details });
}

/** Has a release that finds a quota full, or a node port taken, follow those that may free it. False if none is new. */
function awaitRoom({ job, error }: Failure, jobs: readonly Job[]): boolean {
  if (!isDeploy(job) || !isRejection(error, /exceeded quota|together would exceed|already allocated/)) return false;
  const known = ancestorsOf(job);
  // They are planned and this one is not, so none of them comes after it.
  const givers = jobs
    .filter(isDeploy)
    .filter((other) => other.cluster.server === job.cluster.server && !known.includes(other) && mayMakeRoom(other));
  job.follows = [...job.follows, ...givers];
  return givers.length > 0;
}

async function planRemaining(jobs: readonly Job[], signal: AbortSignal | undefined): Promise<Failure[]> {
  const planning = new Map<Job, Promise<unknown>>();
  for (const job of sortGraph(jobs, predecessorsOf).filter((one) => !planOf(one))) {
    const earlier = [...predecessorsOf(job)];
    const needsArePlanned = Promise.all(earlier.map((other) => planning.get(other))).then(() => earlier.every(planOf));
    const planned = isDeploy(job) ? planDeploy(job, needsArePlanned, signal) : planRemoval(job, signal);
    planning.set(
      job,
      planned.catch((error: unknown) => error),
    );
  }
  const outcomes = await Promise.all(jobs.map(async (job) => ({ job, error: await planning.get(job) })));
  return outcomes.filter(({ error }) => error !== undefined);
}

/** Plans every job, each on top of what the releases before it will have done. It writes nothing. */
export async function planJobs(jobs: readonly Job[], signal: AbortSignal | undefined): Promise<void> {
  let failures = await planRemaining(jobs, signal);
  while (failures.filter((failure) => awaitRoom(failure, jobs)).length > 0)
    failures = await planRemaining(jobs, signal);
  if (failures.length > 0) throw joined(failures);
  settleClaims(jobs);
}

export function describeAgenda({ name, environment, jobs, dropped, warnings }: Agenda): StackPlan {
  const releases = sortGraph(jobs, predecessorsOf).map((job) => ({
    ...job.member,
    action: job.action,
    after: [...predecessorsOf(job)].map(({ member }) => member.id),
    plan: expectedPlanOf(job),
  }));
  const hasChanges = releases.some(({ plan }) => plan?.hasChanges);
  return { formatVersion: 1, name, environment, hasChanges, releases, dropped, warnings };
}
