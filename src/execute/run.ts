import type { KubeObject } from '../base/object.ts';
import type { Cluster } from '../kube/types.ts';
import type { Work } from '../plan/make-plan.ts';
import type { Removal } from '../plan/removals.ts';
import type { Task } from '../plan/task.ts';
import type { Tracker } from '../readiness/types.ts';
import type { Permit } from '../release/lock.ts';
import type { HookRun } from '../release/record.ts';
import type { Emit } from './events.ts';

export interface RunOptions {
  /** For each step, as in Helm. */
  timeoutMs: number;
  /** Show the logs and events of new pods. Those of hooks are always shown. */
  logs: boolean;
  signal: AbortSignal | undefined;
  emit: Emit;
}

/** Runs a write while the right to write lasts. */
export type Guard = <T>(signal: AbortSignal, write: (permit: Permit) => Promise<T>) => Promise<T>;

/** What a run has done so far. */
export class Progress {
  /** Each task's object as the server returned it. */
  readonly written: Map<Task, KubeObject> = new Map();
  /** Each awaited object as it was when it became ready. */
  readonly ready: Map<Task, KubeObject> = new Map();
  readonly failed: Set<Task> = new Set();
  /** Those that were written and, where that is awaited, became ready. */
  readonly succeeded: Set<Task> = new Set();
  readonly hookRuns: Map<Task, HookRun> = new Map();
  /** The up-to-date objects that a hook then changed. */
  readonly touched: Set<Task> = new Set();
  /** The keys of the workloads whose pods were deleted to free a claim. */
  readonly evicted: Set<string> = new Set();
  /** The deletions that have begun. */
  readonly removing: Set<Removal> = new Set();
  /** By key, the objects that this run has written or deleted. */
  readonly current: Map<string, KubeObject | undefined> = new Map();
  /** The run made its revision, and then a step failed. */
  hasFailed = false;

  existing({ resource, live }: Task): KubeObject | undefined {
    return this.current.has(resource.key) ? this.current.get(resource.key) : live;
  }
}

/** All that a step needs. */
export interface Run extends Omit<RunOptions, 'signal'> {
  cluster: Cluster;
  work: Work;
  tracker: Tracker;
  progress: Progress;
  guard: Guard;
  /** Aborts when the run fails or is interrupted. */
  stopping: AbortSignal;
  /** Aborts a little later, so that a write under way is answered before the lock is given up. */
  stopped: AbortSignal;
}
