import { amended, DavitError, isDavitError, messageOf } from '../base/errors.ts';
import { strangersOf } from '../execute/restore-strangers.ts';
import type { Task } from '../plan/task.ts';
import { lastSuccess } from '../release/history.ts';
import { type Resource, runsOnce } from '../resource/resource.ts';
import { type Failure, makeRevision } from './make-revision.ts';
import type { RevisionOptions } from './options.ts';
import { type PreparedDraft, planDraft } from './plan-draft.ts';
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

function createdBy(failure: Failure): Set<string> {
  const tasks = ownTasks(failure).filter(({ live, seen }) => !live || seen.state === 'terminating');
  return new Set(tasks.map(({ resource }) => resource.key));
}

function checkStillLatest({ history }: Ground, { prepared }: Failure): void {
  if (history[0]?.number === prepared.plan.release?.revision && history[0]?.status === 'failed') return;
  throw new DavitError('conflict', 'another run has changed the release since, or the failure could not be recorded');
}

/** What earlier failed revisions made, and the failed run did not create anew. */
function inheritedBy(failure: Failure): Resource[] {
  const { held, deployed } = failure.prepared.work.intent;
  const created = createdBy(failure);
  return held.filter(({ key, role }) => role === 'object' && !deployed.has(key) && !created.has(key));
}

/** Deletes what the failed run created, and nothing that was there before it. */
async function removeCreated(session: Session, failure: Failure, isInstall: boolean): Promise<void> {
  const created = createdBy(failure);
  const isTraceless = isInstall && failure.prepared.history.length === 0;
  await removeRelease(session, {
    selects: ({ key, role }) =>
      created.has(key) || (isInstall && role === 'injection') || (isTraceless && role === 'hook'),
    check: (ground) => checkStillLatest(ground, failure),
    ending: async (failed) =>
      isTraceless ? undefined : { status: 'failed', description: (await failed.record()).info.description },
  });
}

async function rollBack(session: Session, failure: Failure, options: RecoveryOptions): Promise<string> {
  const base = lastSuccess(failure.prepared.history);
  if (!base) {
    session.emit({ type: 'rolling-back', message: 'the install failed; removing what it created' });
    await removeCreated(session, failure, true);
    return 'what the install had created was removed';
  }

  session.emit({ type: 'rolling-back', message: `the deploy failed; rolling back to revision ${base.number}` });
  const recreated = new Set(
    ownTasks(failure)
      .filter(({ decision, resource }) => decision.action === 'recreate' && failure.progress.current.has(resource.key))
      .map(({ resource }) => resource.key),
  );
  // Only what the failed run recreated is recreated again: a claim that it enlarged must not be deleted to shrink it.
  const adjust = (resource: Resource): Resource =>
    recreated.has(resource.key) || resource.role === 'hook' || runsOnce(resource.ref)
      ? resource
      : neverRecreated(resource);
  const inherited = inheritedBy(failure);
  const spared = [...strangersOf(failure.prepared.work).map(({ resource }) => resource), ...inherited].map(
    ({ key }) => key,
  );
  const consent = { ...options, recreateImmutable: true, allowDataLoss: true };
  const prepare = async (ground: Ground): Promise<PreparedDraft> => {
    checkStillLatest(ground, failure);
    const target = ground.history.find(({ number }) => number === base.number) ?? base;
    const draft = await draftFrom(ground, target, undefined);
    const prepared = await planDraft(session, ground, draft, consent, { spared, adjust });
    // They stay the release's own, so that the next deploy takes them up or prunes them.
    const staying = new Set(prepared.work.leftovers.map(({ resource }) => resource.key));
    prepared.work.carried.push(...inherited.filter(({ key }) => staying.has(key)));
    return prepared;
  };
  const { revision } = await makeRevision(session, consent, prepare, async ({ error }) => error);
  return `rolled back to revision ${base.number}, as revision ${revision}`;
}

/** Undoes a failed run as far as the options ask, and gives its error with what came of that. */
export async function recover(given: Session, failure: Failure, options: RecoveryOptions): Promise<unknown> {
  const { error } = failure;
  const isAsked = options.rollbackOnFailure || options.cleanupOnFail;
  if (!isAsked || !isDavitError(error) || error.code === 'locked') return error;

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
  return amended(error, { details: [...error.details, ...outcome] });
}
