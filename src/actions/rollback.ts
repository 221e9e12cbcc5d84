import type { Cluster } from '../kube/types.ts';
import type { Plan } from '../plan/plan.ts';
import { isKind, type Resource } from '../resource/resource.ts';
import { makeRevision } from './make-revision.ts';
import type { RevisionOptions, RevisionResult } from './options.ts';
import { type PreparedDraft, planDraft } from './plan-draft.ts';
import { recover } from './recover.ts';
import { chooseRevision, draftFrom, neverRecreated } from './restore.ts';
import { type Ground, openSession, preview, releaseNotFound, type Session } from './session.ts';

export interface RollbackOptions extends RevisionOptions {
  /** Default: the last good revision before the current one. */
  revision?: number;
}

async function prepare(session: Session, ground: Ground, options: RollbackOptions): Promise<PreparedDraft> {
  if (ground.history.length === 0) throw releaseNotFound(session.release);
  const draft = await draftFrom(ground, await chooseRevision(ground.history, options.revision), options.description);
  // A claim that has grown cannot shrink, and that should not hold up the rest.
  const adjust = (resource: Resource): Resource =>
    isKind(resource.ref, 'PersistentVolumeClaim') && !options.recreateImmutable ? neverRecreated(resource) : resource;
  return planDraft(session, ground, draft, options, { adjust });
}

/** What `rollback` would do. It writes nothing. */
export async function planRollback(cluster: Cluster, options: RollbackOptions): Promise<Plan> {
  const session = openSession(cluster, options);
  return (await preview(session, (ground) => prepare(session, ground, options))).plan;
}

/** Makes a new revision with the contents of an earlier one. */
export async function rollback(cluster: Cluster, options: RollbackOptions): Promise<RevisionResult> {
  const session = openSession(cluster, options);
  return makeRevision(
    session,
    options,
    (ground) => prepare(session, ground, options),
    (failure) => recover(session, failure, options),
  );
}
