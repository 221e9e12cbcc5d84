import { pause } from '../base/deadline.ts';
import { isDavitError } from '../base/errors.ts';
import { describeRef, type ObjectRef } from '../base/object.ts';
import type { Action } from '../plan/decide.ts';
import { readLive } from '../plan/read-live.ts';
import { stateOf } from '../plan/receipts.ts';
import { eventOf } from '../plan/stages.ts';
import type { Step } from '../plan/step-graph.ts';
import type { Task } from '../plan/task.ts';
import { hasReadiness, isWaitedFor } from '../plan/task.ts';
import { isAdmissionRule } from '../resource/resource.ts';
import { awaitExternal, awaitReady } from './await-object.ts';
import { cleanUp, clearPlace, removeObject } from './delete-object.ts';
import type { StepAction } from './events.ts';
import type { Run } from './run.ts';
import { requestWithin } from './within-time.ts';
import { writeObject } from './write-object.ts';

/** The API server learns of webhooks and admission policies by a watch. What is written at once could slip past. */
const ADMISSION_LAG_MS = 200;

async function reported(
  run: Run,
  about: { action: StepAction; ref: ObjectRef; hook?: string },
  work: () => Promise<unknown>,
): Promise<void> {
  const startedAt = performance.now();
  const finish = (outcome: 'done' | 'failed' | 'cancelled'): void =>
    run.emit({ type: 'step-finished', ...about, outcome, ms: Math.round(performance.now() - startedAt) });
  run.emit({ type: 'step-started', ...about });
  try {
    await work();
  } catch (error) {
    finish(run.stopping.aborted ? 'cancelled' : 'failed');
    throw error;
  }
  finish('done');
}

/** Runs one of a task's steps, and notes how the task stands. */
async function runPart(
  run: Run,
  task: Task,
  action: StepAction,
  isLast: boolean,
  work: () => Promise<unknown>,
): Promise<void> {
  const { progress } = run;
  const { ref, role, policy } = task.resource;
  const hook = role === 'hook' ? eventOf(task.stage, run.work.intent.operation) : undefined;
  const started_at = progress.hookRuns.get(task)?.started_at ?? new Date().toISOString();
  const note = (phase: 'Running' | 'Succeeded' | 'Failed' | 'Unknown'): void => {
    if (hook)
      progress.hookRuns.set(task, {
        started_at,
        completed_at: phase === 'Running' ? undefined : new Date().toISOString(),
        phase,
      });
  };
  note('Running');
  try {
    await reported(run, { action, ref, hook }, work);
  } catch (error) {
    // A hook that was cut short runs on, and a later run must apply its delete policy.
    note(run.stopping.aborted ? 'Unknown' : 'Failed');
    if (run.stopping.aborted) throw error;
    progress.failed.add(task);
    const isUnhealthy = action === 'wait' && (isDavitError(error, 'not-ready') || isDavitError(error, 'timeout'));
    if (!isUnhealthy || !policy.tracking.ignoreFailure) throw error;
    run.emit({ type: 'warning', message: `${describeRef(ref)} failed, which its fail-mode allows: ${error.message}` });
    if (task.decision.deleteOnFailure) await cleanUp(run, task);
    return;
  }
  if (!isLast) return;
  note('Succeeded');
  progress.succeeded.add(task);
}

async function observeAgain(run: Run, tasks: readonly Task[]): Promise<void> {
  const queries = tasks.map(({ resource }) => ({ ref: resource.ref, whole: false }));
  const found = await requestWithin(
    { timeoutMs: run.timeoutMs, signal: run.stopping },
    'reading the release',
    async (signal) => readLive(run.cluster, await run.cluster.discovery({ signal }), queries, signal),
  );
  for (const task of tasks) {
    const [before, now] = [task.live, found.get(task.resource.key)];
    const isSame =
      before &&
      now &&
      before.metadata.uid === now.metadata.uid &&
      stateOf(task.resource, before) === stateOf(task.resource, now);
    if (isSame) continue;
    run.progress.touched.add(task);
    run.progress.current.set(task.resource.key, now);
  }
}

async function write(run: Run, { task, mode }: Extract<Step, { type: 'write' }>, isAwaited: boolean): Promise<void> {
  if (run.progress.touched.has(task)) {
    await runPart(run, task, 'apply', true, () => writeObject(run, task));
    if (
      !isAwaited &&
      isWaitedFor(task.resource, run.work.settings) &&
      hasReadiness(task) &&
      !task.resource.policy.tracking.nonBlocking
    ) {
      await runPart(run, task, 'wait', true, () => awaitReady(run, task));
    }
  } else if (mode === 'adopt') {
    await writeObject(run, task);
  } else if (mode === 'planned') {
    await runPart(run, task, task.decision.action as Action, !isAwaited, async () => {
      if (task.decision.action === 'recreate') await clearPlace(run, task);
      await writeObject(run, task);
      if (isAdmissionRule(task.resource.ref)) await pause(ADMISSION_LAG_MS, run.stopping);
    });
  }
}

export function runCleanUp(run: Run, task: Task): Promise<void> {
  const hook = task.resource.role === 'hook' ? eventOf(task.stage, run.work.intent.operation) : undefined;
  run.progress.succeeded.delete(task);
  return reported(run, { action: 'delete', ref: task.resource.ref, hook }, () => cleanUp(run, task));
}

/** `awaited` holds the tasks that have a step that waits for them. */
export async function runStep(run: Run, step: Step, awaited: ReadonlySet<Task>): Promise<void> {
  switch (step.type) {
    case 'write':
      return write(run, step, awaited.has(step.task));
    case 'wait':
      return runPart(run, step.task, 'wait', true, () => awaitReady(run, step.task));
    case 'await-external':
      return awaitExternal(run, step.dependency);
    case 'clean-up':
      return run.progress.failed.has(step.task) ? undefined : runCleanUp(run, step.task);
    case 'delete':
      return reported(run, { action: 'delete', ref: step.removal.resource.ref }, () =>
        removeObject(run, step.removal, step.patience),
      );
    case 'observe-again':
      return observeAgain(run, step.tasks);
    case 'gate':
      return undefined;
  }
}
