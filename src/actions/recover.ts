import { DavitError, isDavitError, messageOf } from '../base/errors.ts';
import { refOf } from '../base/object.ts';
import { requestWithin } from '../execute/within-time.ts';
import type { Task } from '../plan/task.ts';
import { patchTo } from '../plan/write-spec.ts';
import { lastSuccess } from '../release/history.ts';
import { FIELD_MANAGER } from '../resource/ownership.ts';
import { type Resource, runsOnce } from '../resource/resource.ts';
import { type Failure, makeRevision } from './make-revision.ts';
import type { RevisionOptions } from './options.ts';
import { planDraft } from './plan-draft.ts';
import { draftFrom, neverRecreated } from './restore.ts';
import type { Ground, Session } from './session.ts';
import { removeRelease } from './uninstall.ts';

export interface RecoveryOptions extends Pick<RevisionOptions, 'cleanupOnFail' | 'historyMax' | 'hooks' | 'wait'> {
  /** After a failure, restore what was there before. */
  rollbackOnFailure?: boolean;
}

function ownTasks({ prepared }: Failure): Task[] {
  return prepared.work.tasks.filter(({ resource }) => resource.role === 'object');
}

/** The objects that were in the cluster before the run, but not as part of the last good revision. */
function adoptedTasks(failure: Failure): Task[] {
  return ownTasks(failure).filter(
    ({ live, resource }) => live && !failure.prepared.work.intent.deployed.has(resource.key),
  );
}

function checkStillLatest({ history }: Ground, { prepared }: Failure): void {
  if (history[0]?.number === prepared.plan.release?.revision && history[0]?.status === 'failed') return;
  throw new DavitError('conflict', 'the failed revision is not the newest one');
}

async function restoreAdopted(session: Session, failure: Failure): Promise<void> {
  const { cluster } = session;
  const changed = adoptedTasks(failure).filter(
    (task) => task.decision.action !== 'skip' && task.seen.state !== 'terminating',
  );
  await requestWithin(session, 'restoring adopted objects', (signal) =>
    Promise.all(
      changed.map(async ({ live }) => {
        const now = live && (await cluster.get(refOf(live), { signal }));
        if (!now || now.metadata.uid !== live.metadata.uid) return;
        await cluster.patch(refOf(live), 'json', patchTo(now, live), { fieldManager: FIELD_MANAGER, signal });
      }),
    ),
  );
}

/** Deletes what the failed run created, and nothing that was there before it. */
async function removeCreated(session: Session, failure: Failure, isInstall: boolean): Promise<void> {
  const created = new Set(
    ownTasks(failure)
      .filter(({ live }) => !live)
      .map(({ resource }) => resource.key),
  );
  const isTraceless = isInstall && failure.prepared.history.length === 0;
  await removeRelease(session, {
    selects: ({ key, role }) =>
      created.has(key) || (isInstall && role === 'injection') || (isTraceless && role === 'hook'),
    check: (ground) => checkStillLatest(ground, failure),
    ending: async (failed) => (isTraceless ? undefined : (await failed.record()).info),
  });
}

async function rollBack(session: Session, failure: Failure, options: RecoveryOptions): Promise<string> {
  const base = lastSuccess(failure.prepared.history);
  if (!base) {
    session.emit({ type: 'rolling-back', message: 'the install failed; removing what it created' });
    await removeCreated(session, failure, true);
    await restoreAdopted(session, failure);
    return 'what the install had created was removed';
  }

  session.emit({ type: 'rolling-back', message: `the deploy failed; rolling back to revision ${base.number}` });
  const recreated = new Set(
    ownTasks(failure)
      .filter(({ decision }) => decision.action === 'recreate')
      .map(({ resource }) => resource.key),
  );
  // Only what the failed run recreated is recreated again: a claim that it enlarged must not be deleted to shrink it.
  const adjust = (resource: Resource): Resource =>
    recreated.has(resource.key) || resource.role === 'hook' || runsOnce(resource.ref)
      ? resource
      : neverRecreated(resource);
  const spared = adoptedTasks(failure).map(({ resource }) => resource.key);
  const consent = { ...options, recreateImmutable: true, allowDataLoss: true };
  const prepare = async (ground: Ground): ReturnType<typeof planDraft> => {
    checkStillLatest(ground, failure);
    const target = ground.history.find(({ number }) => number === base.number) ?? base;
    return planDraft(session, ground, await draftFrom(ground, target, undefined), consent, { spared, adjust });
  };
  const { revision } = await makeRevision(session, consent, prepare, async ({ error }) => error);
  await restoreAdopted(session, failure);
  return `rolled back to revision ${base.number}, as revision ${revision}`;
}

/** Undoes a failed run as far as the options ask, and gives its error with what came of that. */
export async function recover(given: Session, failure: Failure, options: RecoveryOptions): Promise<unknown> {
  const { error } = failure;
  const isAsked = options.rollbackOnFailure || options.cleanupOnFail;
  if (!isAsked || given.signal?.aborted || !isDavitError(error) || error.code === 'locked') return error;

  const session = { ...given, options: { ...given.options, confirm: undefined } };
  const { hooks, wait, historyMax } = options;
  let outcome: readonly string[];
  try {
    if (options.rollbackOnFailure) outcome = [await rollBack(session, failure, { hooks, wait, historyMax })];
    else
      outcome = await removeCreated(session, failure, false).then(() => ['the objects that it created were deleted']);
  } catch (second) {
    outcome = [`undoing it failed too: ${messageOf(second)}`, ...(isDavitError(second) ? second.details : [])];
  }
  return new DavitError(error.code, error.message, {
    at: error.at,
    hint: error.hint,
    details: [...error.details, ...outcome],
  });
}
