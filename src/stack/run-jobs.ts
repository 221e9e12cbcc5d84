import pLimit from 'p-limit';
import { makeRevision } from '../actions/make-revision.ts';
import { type PreparedDraft, planDraft } from '../actions/plan-draft.ts';
import { recover } from '../actions/recover.ts';
import { baseOf, checkBase, stale } from '../actions/saved-plan.ts';
import { checkConsent, type Ground, openSession } from '../actions/session.ts';
import { uninstall } from '../actions/uninstall.ts';
import { DavitError } from '../base/errors.ts';
import { runGraph, sortGraph } from '../base/graph.ts';
import { describeRef } from '../base/object.ts';
import type { RunEvent } from '../execute/events.ts';
import type { Plan } from '../plan/plan.ts';
import {
  type Agenda,
  ancestorsOf,
  blame,
  type DeployJob,
  isDeploy,
  type Job,
  optionsOf,
  predecessorsOf,
  type RemovalJob,
} from './job.ts';
import { DEFAULT_PARALLEL } from './limits.ts';
import { expectedPlanOf, sparingMoves } from './moves.ts';
import { describeAgenda } from './plan-jobs.ts';
import type { ReleaseOutcome, StackResult, StackRunOptions } from './types.ts';
import { precedingOf, stillUpcomingFor } from './upcoming.ts';

export interface RunTerms {
  /** Someone has seen the plan, so nothing else may run. */
  isReviewed: boolean;
  /** Uninstalling is what was asked for, so it needs no further consent. */
  isUninstall?: boolean;
}

interface Turn extends RunTerms {
  signal: AbortSignal | undefined;
  onEvent(event: RunEvent): void;
  /** A release before this one has changed something. */
  followsChange: boolean;
}

type Done = Pick<ReleaseOutcome, 'outcome' | 'plan' | 'notes' | 'error' | 'reason'>;

/** What earlier releases did may make a reviewed change needless, but it may not add one. */
function checkWithin(reviewed: Plan, fresh: Plan): void {
  const entriesOf = ({ changes }: Plan): string[] =>
    changes.map((change) => {
      const what = `${change.action === 'apply' ? 'update' : change.action} ${describeRef(change)}`;
      return change.dataLoss ? `${what}, with loss of data` : what;
    });
  const allowed = new Set(entriesOf(reviewed));
  const excess = entriesOf(fresh).filter((entry) => !allowed.has(entry));
  if (excess.length > 0) throw stale('the release now needs changes that it did not show', excess);
}

async function runDeploy(job: DeployJob, { isReviewed, followsChange, signal, onEvent }: Turn): Promise<Done> {
  const planned = job.prepared as PreparedDraft;
  const isSettled = isReviewed || !followsChange;
  if (isSettled && !planned.plan.hasChanges && planned.work.obstacles.length === 0) {
    onEvent({ type: 'planned', plan: planned.plan });
    return { outcome: 'unchanged', plan: planned.plan };
  }

  const options = { ...optionsOf(job, signal), onEvent };
  const session = openSession(job.cluster, options);
  let reusable = followsChange ? undefined : planned;
  const prepare = async (read: Ground): Promise<PreparedDraft> => {
    const ground = { ...read, preceding: precedingOf(job) };
    const known = baseOf(ground.history) === baseOf(planned.history) && reusable;
    reusable = undefined;
    if (known) return { ...known, history: ground.history };
    const upcoming = stillUpcomingFor(job, ground.discovery);
    if (!isReviewed) return job.prepare(session, ground, upcoming);
    checkBase(ground.history, baseOf(planned.history));
    const fresh = await planDraft(session, ground, planned.draft, { ...options, upcoming });
    checkWithin(planned.plan, fresh.plan);
    return fresh;
  };
  const { changed, plan, notes } = await makeRevision(
    session,
    options,
    async (ground) => sparingMoves(job, await prepare(ground)),
    (failure) => recover(session, failure, options),
  );
  return { outcome: changed ? 'changed' : 'unchanged', plan, notes: changed ? notes : undefined };
}

async function runRemoval(job: RemovalJob, { isReviewed, isUninstall, signal, onEvent }: Turn): Promise<Done> {
  const planned = job.plan;
  if (!planned?.hasChanges) return { outcome: 'unchanged', plan: planned };
  const confirm = (fresh: Plan): boolean => {
    if (fresh.release?.revision !== planned.release?.revision) throw stale('the release was deployed again meanwhile');
    if (isReviewed) checkWithin(planned, fresh);
    if (!isUninstall) checkConsent(fresh, job.options.allowDataLoss);
    return true;
  };
  const result = await uninstall(job.cluster, { ...optionsOf(job, signal), ignoreNotFound: true, onEvent, confirm });
  return { outcome: result?.changed ? 'changed' : 'unchanged', plan: result?.plan };
}

function checkAllConsent(jobs: readonly Job[]): void {
  const refusals = jobs.flatMap((job) => {
    const plan = expectedPlanOf(job);
    try {
      if (plan) checkConsent(plan, job.options.allowDataLoss);
      return [];
    } catch (error) {
      return [{ job, error: error as DavitError }];
    }
  });
  const [first] = refusals;
  if (!first) return;
  const details = refusals.flatMap(({ job, error }) => error.details.map((line) => `${job.member.id}: ${line}`));
  throw new DavitError('data-loss', first.error.message, { details, hint: first.error.hint });
}

function reasonToSkip(job: Job, done: ReadonlyMap<Job, Done>, signal: AbortSignal | undefined): string | undefined {
  if (signal?.aborted) return 'the run was interrupted';
  const blocker = job.needs.find((need) => !isSuccess(done.get(need)));
  return blocker && `${blocker.member.id} ${done.get(blocker)?.outcome === 'failed' ? 'failed' : 'was skipped'}`;
}

function isSuccess(done: Done | undefined): boolean {
  return done?.outcome === 'changed' || done?.outcome === 'unchanged';
}

/** Runs planned jobs, each as soon as those before it have ended. A failure skips only the jobs that need it. */
export async function runJobs(agenda: Agenda, options: StackRunOptions, terms: RunTerms): Promise<StackResult> {
  const { jobs, dropped } = agenda;
  const { signal, confirm, onEvent = (): void => {}, parallel } = options;
  const plan = describeAgenda(agenda);
  options.onPlan?.(plan);
  if (!terms.isUninstall) checkAllConsent(jobs);
  if (confirm && plan.hasChanges && !(await confirm(plan)))
    throw new DavitError('aborted', 'cancelled; nothing was changed');

  const done = new Map<Job, Done>();
  const takeTurn = async (job: Job): Promise<Done> => {
    const reason = reasonToSkip(job, done, signal);
    if (reason) return { outcome: 'skipped', reason };
    const followsChange = ancestorsOf(job).some((earlier) => done.get(earlier)?.outcome === 'changed');
    const turn: Turn = { ...terms, signal, followsChange, onEvent: (event) => onEvent(event, job.member.id) };
    try {
      return await (isDeploy(job) ? runDeploy(job, turn) : runRemoval(job, turn));
    } catch (error) {
      return { outcome: 'failed', error: blame(error, { member: job.member }) };
    }
  };
  const limit = pLimit(parallel || DEFAULT_PARALLEL);
  await runGraph(jobs, predecessorsOf, async (job) => void done.set(job, await limit(takeTurn, job)));

  const releases = sortGraph(jobs, predecessorsOf).map((job) => ({
    ...job.member,
    action: job.action,
    ...(done.get(job) as Done),
  }));
  const changed = releases.some(({ outcome }) => outcome === 'changed');
  return { succeeded: releases.every(isSuccess), changed, releases, dropped };
}
