import { abortable } from '../base/abort.ts';
import { pause } from '../base/deadline.ts';
import { DavitError, isDavitError } from '../base/errors.ts';
import { describeRef } from '../base/object.ts';
import type { LookupQuery } from '../chart/types.ts';
import type { RunOptions } from '../execute/run.ts';
import { requestWithin } from '../execute/within-time.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import { errorFor } from '../plan/faults.ts';
import type { Intent } from '../plan/intent.ts';
import type { Work } from '../plan/make-plan.ts';
import type { Plan } from '../plan/plan.ts';
import type { ReadAhead } from '../plan/read-live.ts';
import type { History } from '../release/history.ts';
import { DEAD_AFTER_MS } from '../release/limits.ts';
import { awaitTurn, unfinishedRevision } from '../release/queue.ts';
import { checkReleaseName } from '../release/record.ts';
import { ReleaseStore } from '../release/store.ts';
import type { ReleaseId } from '../resource/resource.ts';
import { checkCall } from './check-call.ts';
import type { OperationOptions } from './options.ts';

const DEFAULT_TIMEOUT_MS = 5 * 60_000;
const REPLAN_MS = 1000;

/** The connections that were in use before a plan. What they know of the cluster's kinds may be old. */
const usedClusters = new WeakSet<Cluster>();

/** One operation on one release. */
export interface Session extends RunOptions {
  cluster: Cluster;
  store: ReleaseStore;
  release: ReleaseId;
  options: OperationOptions;
}

/** What a plan starts from. */
export interface Ground {
  history: History;
  discovery: Discovery;
  /** Ends at the timeout. */
  signal: AbortSignal;
  warnings: string[];
  /** The release's namespace is yet to be made. */
  lacksNamespace: boolean;
  ahead?: ReadAhead;
  preceding?: Intent['preceding'];
  /** Collects what the chart's `lookup` asks for. */
  lookups?: LookupQuery[];
}

export interface Prepared {
  work: Work;
  plan: Plan;
  history: History;
}

export function runOptionsFrom({
  timeoutMs = DEFAULT_TIMEOUT_MS,
  logs = false,
  signal,
  onEvent,
}: Pick<OperationOptions, 'timeoutMs' | 'logs' | 'signal' | 'onEvent'>): RunOptions {
  if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0))
    throw new DavitError('usage', 'timeoutMs must be a number of milliseconds', { hint: 'use 0 for no limit' });
  return { timeoutMs: timeoutMs || Number.POSITIVE_INFINITY, logs, signal, emit: onEvent ?? ((): void => {}) };
}

export function openSession(cluster: Cluster, options: OperationOptions): Session {
  checkCall(cluster, options);
  checkReleaseName(options.release);
  if (cluster.requestCount > 0) usedClusters.add(cluster);
  const release = { name: options.release, namespace: options.namespace || cluster.namespace };
  return {
    ...runOptionsFrom(options),
    cluster,
    store: new ReleaseStore(cluster, release.namespace, options.driver),
    release,
    options,
  };
}

export function releaseNotFound({ name, namespace }: ReleaseId): DavitError {
  return new DavitError('release-not-found', `release ${name} was not found in namespace ${namespace}`, {
    hint: 'see the releases of all namespaces with davit list -A',
  });
}

async function isMissing(cluster: Cluster, name: string, signal: AbortSignal): Promise<boolean> {
  try {
    return !(await cluster.get({ apiVersion: 'v1', kind: 'Namespace', name }, { metadataOnly: true, signal }));
  } catch (error) {
    // Whoever may not read namespaces may hardly create them, and a dry run tells if it is missing.
    if (isKubeError(error, 403)) return false;
    throw error;
  }
}

async function readGround({ cluster, store, release }: Session, signal: AbortSignal): Promise<Ground> {
  const [history, discovery, lacksNamespace] = await Promise.all([
    store.history(release.name, signal),
    cluster.discovery({ signal, refresh: usedClusters.has(cluster) }),
    isMissing(cluster, release.namespace, signal),
  ]);
  usedClusters.add(cluster);
  return { history, discovery, signal, warnings: [], lacksNamespace: lacksNamespace && history.length === 0 };
}

/** Plans without waiting for other runs, and writes nothing. */
export function preview<T>(session: Session, prepare: (ground: Ground) => Promise<T>): Promise<T> {
  const planNow = async (signal: AbortSignal): Promise<T> => {
    const ground = await readGround(session, signal);
    const busy = unfinishedRevision(ground.history);
    if (busy)
      ground.warnings.push(
        `revision ${busy.number} is ${busy.status}, so this plan may be out of date by the time that it runs`,
      );
    return prepare(ground);
  };
  return abortable(session.signal, () => requestWithin(session, 'planning', planNow));
}

export function checkConsent({ changes, hooks }: Plan, allowDataLoss: boolean | undefined): void {
  const losses = [...changes, ...hooks].filter(({ dataLoss }) => dataLoss);
  if (allowDataLoss || losses.length === 0) return;
  throw new DavitError('data-loss', 'the plan would destroy data, so nothing was changed', {
    details: losses.map((change) => `${change.action} ${describeRef(change)}: ${change.dataLoss}`),
    hint: 'if that is intended, add --allow-data-loss; to keep an object that the chart drops, annotate it with helm.sh/resource-policy=keep',
  });
}

/** Another run's changes can make a plan fail that would hold before them and after them. */
async function prepareUnlessOvertaken<T>(
  { store, release }: Session,
  ground: Ground,
  prepare: (ground: Ground) => Promise<T>,
): Promise<T | undefined> {
  const { history, signal } = ground;
  try {
    return await prepare(ground);
  } catch (error) {
    if (signal.aborted || !isDavitError(error)) throw error;
    const [latest] = await store.revisions(`name=${release.name}`, signal);
    if (latest?.holder.metadata.resourceVersion === history[0]?.holder.metadata.resourceVersion) throw error;
    return undefined;
  }
}

async function planInTurn<T extends Prepared>(session: Session, prepare: (ground: Ground) => Promise<T>): Promise<T> {
  const { store, release, timeoutMs, options, emit } = session;
  for (;;) {
    let history: History = [];
    const prepared = await requestWithin(session, 'planning', async (signal) => {
      const ground = await readGround(session, signal);
      history = ground.history;
      return unfinishedRevision(history) ? undefined : prepareUnlessOvertaken(session, ground, prepare);
    });
    if (prepared) return prepared;
    const onWaiting = (message: string): void => emit({ type: 'waiting', message });
    await requestWithin({ ...session, timeoutMs: timeoutMs + 2 * DEAD_AFTER_MS }, 'waiting for the release', (signal) =>
      awaitTurn(store, release.name, history, { timeoutMs, forceUnlock: options.forceUnlock, signal, onWaiting }),
    );
  }
}

/**
 * The one path of every operation that writes: wait for the release, plan, and run. `run` gives false if another
 * run came between, and then all begins afresh.
 */
export function operate<T extends Prepared>(session: Session, steps: OperationSteps<T>): Promise<T> {
  return abortable(session.signal, () => planAndRun(session, steps));
}

interface OperationSteps<T> {
  prepare(ground: Ground): Promise<T>;
  check?(prepared: T): void;
  run(prepared: T): Promise<boolean>;
}

async function planAndRun<T extends Prepared>(session: Session, steps: OperationSteps<T>): Promise<T> {
  const { emit, options, signal, timeoutMs } = session;
  let blockedSince: number | undefined;
  for (;;) {
    const prepared = await planInTurn(session, steps.prepare);
    const [obstacle, ...others] = prepared.work.obstacles;
    if (obstacle) {
      if (blockedSince === undefined)
        emit({ type: 'waiting', message: [obstacle.message, ...(obstacle.details ?? [])].join(': ') });
      blockedSince ??= performance.now();
      if (performance.now() - blockedSince + REPLAN_MS > timeoutMs) throw errorFor([obstacle, ...others]);
      await pause(REPLAN_MS, signal);
      continue;
    }

    emit({ type: 'planned', plan: prepared.plan });
    if (!prepared.plan.hasChanges) return prepared;
    steps.check?.(prepared);
    if (options.confirm && !(await options.confirm(prepared.plan)))
      throw new DavitError('aborted', 'cancelled; nothing was changed');
    if (await steps.run(prepared)) return prepared;
    emit({ type: 'waiting', message: 'another run has changed the release; planning again' });
    await pause(Math.random() * 200, signal);
  }
}
