import { Progress } from '../execute/run.ts';
import { runRevision } from '../execute/run-revision.ts';
import { documentRedactor } from '../resource/redactors.ts';
import { pendingRecord } from './draft.ts';
import type { RevisionOptions, RevisionResult } from './options.ts';
import type { PreparedDraft } from './plan-draft.ts';
import { checkConsent, type Ground, operate, type Session } from './session.ts';
import { expendableFor, historyMaxOf } from './trim-history.ts';

/** A run that failed after it had made its revision. */
export interface Failure {
  error: unknown;
  prepared: PreparedDraft;
  progress: Progress;
}

/** Plans and makes a revision. `recover` may undo a failed one, and gives the error to throw. */
export async function makeRevision(
  session: Session,
  options: Pick<RevisionOptions, 'historyMax' | 'allowDataLoss'> & { rollbackOnFailure?: boolean },
  prepare: (ground: Ground) => Promise<PreparedDraft>,
  recover: (failure: Failure) => Promise<unknown>,
): Promise<RevisionResult> {
  const { cluster, store, release } = session;
  const historyMax = historyMaxOf(options);
  const run = async (prepared: PreparedDraft): Promise<boolean> => {
    const { draft, work, history } = prepared;
    const firstDeployed = draft.operation === 'install' ? undefined : (await history[0]?.record())?.info.first_deployed;
    const record = pendingRecord(draft, work, { ...release, version: (history[0]?.number ?? 0) + 1 }, firstDeployed);
    const progress = new Progress();
    try {
      const { labels, description } = draft;
      const isAtomic = options.rollbackOnFailure ?? false;
      const expendable = await expendableFor(record, history, historyMax);
      const revision = { work, history, record, labels, description, historyMax, expendable, isAtomic };
      return await runRevision(cluster, store, revision, progress, session);
    } catch (error) {
      if (!progress.hasFailed || session.signal?.aborted) throw error;
      throw await recover({ error, prepared, progress });
    }
  };

  const { plan, draft } = await operate(session, {
    prepare,
    run,
    check: (prepared) => checkConsent(prepared.plan, options.allowDataLoss),
  });
  // Notes often tell a generated password on purpose, as they do in Helm.
  const notes = documentRedactor(draft.extras.secrets ?? [])(draft.notes);
  return { changed: plan.hasChanges, plan, revision: plan.release?.revision ?? 0, notes };
}
