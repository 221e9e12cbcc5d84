import { eitherSignal } from '../base/deadline.ts';
import { DavitError, isDavitError, messageOf } from '../base/errors.ts';
import { runGraph } from '../base/graph.ts';
import type { Cluster } from '../kube/types.ts';
import { WITHOUT_HOOKS } from '../plan/faults.ts';
import type { Work } from '../plan/make-plan.ts';
import { prerequisitesOf, type Step } from '../plan/step-graph.ts';
import { createTracker } from '../readiness/tracker.ts';
import { type Redact, redactError } from '../resource/redact.ts';
import { awaitNewKinds } from './await-object.ts';
import type { RunEvent } from './events.ts';
import type { Guard, Progress, Run, RunOptions } from './run.ts';
import { runCleanUp, runStep } from './run-step.ts';
import { describeSuspects } from './suspects.ts';
import { withGrace } from './within-time.ts';

const CLEAN_UP_MS = 10_000;

export interface Lease {
  guard: Guard;
  lost?: AbortSignal;
  /** What to do after a step has failed, while the lease still lasts. Not done after an interrupt. */
  undo?(run: Run): Promise<void>;
}

const NO_LEASE: Lease = { guard: (signal, write) => write({ signal }) };

function redactEvent(event: RunEvent, redact: Redact): RunEvent {
  if (event.type === 'status') return { ...event, status: redact(event.status) };
  if (event.type === 'log') return { ...event, line: redact(event.line) };
  return 'message' in event ? { ...event, message: redact(event.message) } : event;
}

/** What failed goes if its policy says so, and so does what succeeded in a stage that will now not end. */
async function cleanUpAfterFailure(run: Run, lease: Lease): Promise<void> {
  const { failed, succeeded } = run.progress;
  const due = [
    ...[...failed].filter(({ decision }) => decision.deleteOnFailure),
    ...[...succeeded].filter(({ decision }) => decision.deleteOnSuccess),
  ];
  if (due.length === 0) return;
  const signal = eitherSignal(AbortSignal.timeout(CLEAN_UP_MS), lease.lost);
  const warn = (error: unknown): void =>
    run.emit({ type: 'warning', message: `could not clean up: ${messageOf(error)}` });
  await Promise.all(due.map((task) => runCleanUp({ ...run, stopping: signal, stopped: signal }, task).catch(warn)));
}

async function withWaitingDetails(error: unknown, run: Run): Promise<unknown> {
  if (!isDavitError(error, 'timeout') && !isDavitError(error, 'not-ready')) return error;
  const details = error.code === 'timeout' ? await run.tracker.explainWaiting() : error.details;
  const isDeleteHook =
    run.work.intent.operation === 'uninstall' &&
    [...run.progress.failed].some(({ resource }) => resource.role === 'hook');
  return new DavitError(error.code, error.message, {
    hint: isDeleteHook ? WITHOUT_HOOKS : error.hint,
    details: [...details, ...describeSuspects(run)],
  });
}

async function followGraph(run: Run, steps: readonly Step[], failure: AbortController): Promise<void> {
  const included = new Set(steps);
  const awaited = new Set(steps.flatMap((step) => (step.type === 'wait' ? [step.task] : [])));
  // Opened later, a watch would queue behind the writes.
  run.tracker.prepare([...awaited].map(({ resource }) => resource.object));
  await runGraph(
    steps,
    (step) => [...prerequisitesOf(step)].filter((earlier) => included.has(earlier)),
    async (step) => {
      try {
        run.stopping.throwIfAborted();
        await runStep(run, step, awaited);
      } catch (error) {
        failure.abort(error);
        throw error;
      }
    },
  );
}

/** Runs steps of a plan along their graph. The first failure stops the others. */
export function runSteps(
  cluster: Cluster,
  work: Work,
  steps: readonly Step[],
  progress: Progress,
  options: RunOptions,
  lease: Lease = NO_LEASE,
): Promise<void> {
  const emit = (event: RunEvent): void => options.emit(redactEvent(event, work.redact));
  const failure = new AbortController();
  const interrupted = eitherSignal(options.signal, lease.lost);
  const stopping = eitherSignal(options.signal, lease.lost, failure.signal);
  return withGrace(stopping, async (graceOver) => {
    const stopped = eitherSignal(lease.lost, graceOver);
    const tracker = createTracker(cluster, emit);
    const run: Run = { ...options, cluster, work, progress, emit, stopping, stopped, guard: lease.guard, tracker };
    try {
      await followGraph(run, steps, failure);
      await awaitNewKinds(run);
    } catch (thrown) {
      const error = await withWaitingDetails(stopping.reason ?? thrown, run);
      await cleanUpAfterFailure(run, lease);
      if (!interrupted.aborted) await lease.undo?.({ ...run, stopping: interrupted, stopped: interrupted });
      throw redactError(error, work.redact);
    } finally {
      tracker.close();
    }
  });
}
