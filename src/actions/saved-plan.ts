import { DavitError } from '../base/errors.ts';
import { sha256 } from '../base/hash.ts';
import { canonicalJson, dig, stringifyJson, withPath } from '../base/json.ts';
import { describeRef } from '../base/object.ts';
import { readUserText } from '../base/text.ts';
import { writeFileAtomically } from '../base/write-file.ts';
import { lazyDocument } from '../chart/manifest.ts';
import type { RenderedHook } from '../chart/types.ts';
import { type Cluster, type ClusterIdentity, sameCluster } from '../kube/types.ts';
import { stateOf } from '../plan/receipts.ts';
import { isWritten } from '../plan/task.ts';
import type { History } from '../release/history.ts';
import type { StoredChart } from '../release/record.ts';
import { contentOf } from '../resource/field-diff.ts';
import type { ReleaseId, SourceDocument } from '../resource/resource.ts';
import type { Draft } from './draft.ts';
import { makeRevision } from './make-revision.ts';
import type { OperationOptions, RevisionOptions, RevisionResult } from './options.ts';
import { type DraftOptions, type PreparedDraft, planDraft } from './plan-draft.ts';
import { type RecoveryOptions, recover } from './recover.ts';
import { type Ground, openSession, type Session } from './session.ts';

const SAVED_OPTIONS = [
  'wait',
  'hooks',
  'takeOwnership',
  'recreateImmutable',
  'allowDataLoss',
  'allowUnknownFields',
  'createNamespace',
  'skipCrds',
  'only',
  'skip',
  'timeoutMs',
  'historyMax',
  'rollbackOnFailure',
  'cleanupOnFail',
  'logs',
] as const;

type SavedOptions = Pick<DraftOptions & RecoveryOptions, (typeof SAVED_OPTIONS)[number]>;
type Text<T> = Omit<T, 'object'>;

/** The plan of one release: what was rendered, and what must still be true for it to run. */
export interface SavedRelease {
  release: ReleaseId;
  driver: string;
  context: string;
  cluster: ClusterIdentity;
  /** The newest revision when it was planned, or `none`. */
  base: string;
  options: SavedOptions;
  draft: Omit<Draft, 'chart' | 'manifests' | 'hooks' | 'crds'> & {
    chart: StoredChart;
    manifests: Text<SourceDocument>[];
    hooks: Text<RenderedHook>[];
    crds: Text<SourceDocument>[];
  };
  /** For each object that changes, by its description: the action, and a digest of its live content. */
  changes: Record<string, string>;
}

const FORMAT = 'davit-plan';
const FORMAT_VERSION = 1;

export function baseOf([latest]: History): string {
  return latest ? `${latest.number} ${latest.status} ${latest.holder.metadata.uid}` : 'none';
}

function changesOf({ work }: PreparedDraft): Record<string, string> {
  const writes = work.tasks.filter((task) => isWritten(task) && task.resource.role !== 'hook');
  return Object.fromEntries([
    ...writes.map(({ resource, decision, live, spec, dataLoss }) => {
      // An autoscaler's work is no change to what was reviewed.
      const content =
        live &&
        withPath(contentOf(live), ['spec', 'replicas'], spec.keepsReplicas ? undefined : dig(live, 'spec', 'replicas'));
      const action = decision.action === 'apply' ? 'update' : decision.action;
      return [
        describeRef(resource.ref),
        `${action} ${sha256(canonicalJson([live?.metadata.uid ?? null, content ?? null, dataLoss ?? null]))}`,
      ];
    }),
    ...work.removals.map(({ resource, live, dataLoss }) => [
      describeRef(resource.ref),
      `delete ${sha256(canonicalJson([live.metadata.uid ?? null, stateOf(resource, live), dataLoss ?? null]))}`,
    ]),
  ]);
}

export async function toSavedRelease(
  { cluster, store, release, signal }: Session,
  prepared: PreparedDraft,
  options: SavedOptions,
): Promise<SavedRelease> {
  const { draft, history } = prepared;
  const texts = <T extends SourceDocument>(documents: readonly T[]): Text<T>[] =>
    documents.map(({ object: _, ...rest }) => rest);
  return {
    release,
    driver: store.kind.toLowerCase(),
    context: cluster.context,
    cluster: await cluster.identity({ signal }),
    base: baseOf(history),
    options: Object.fromEntries(SAVED_OPTIONS.map((name) => [name, options[name]])),
    draft: {
      ...draft,
      chart: draft.chart(),
      manifests: texts(draft.manifests),
      hooks: texts(draft.hooks),
      crds: texts(draft.crds),
    },
    changes: changesOf(prepared),
  };
}

/** Writes a plan file, readable by its owner alone. `body` is the plan of one release, or of several. */
export function writePlanFile(file: string, body: object): void {
  const content = stringifyJson(body);
  const digest = sha256(JSON.stringify(JSON.parse(content)));
  writeFileAtomically(
    file,
    `{"format":"${FORMAT}","formatVersion":${FORMAT_VERSION},"digest":"${digest}","plan":${content}}\n`,
    0o600,
  );
}

export function readPlanFile(file: string): unknown {
  const refuse = (message: string, hint = 'make a new one with davit plan --out'): DavitError =>
    new DavitError('file', message, { at: { file }, hint });
  const text = readUserText(file);
  let saved: unknown;
  try {
    saved = JSON.parse(text);
  } catch {
    throw refuse('the file is not a saved plan, or is cut short');
  }
  if (dig(saved, 'format') !== FORMAT) throw refuse('the file is not a saved plan');
  if (dig(saved, 'formatVersion') !== FORMAT_VERSION)
    throw refuse('the plan was saved by a newer davit', 'use that version');
  const body = dig(saved, 'plan');
  if (dig(saved, 'digest') !== sha256(JSON.stringify(body ?? null)))
    throw refuse('the plan was changed after it was saved');
  return body;
}

export async function savePlan(
  file: string,
  session: Session,
  prepared: PreparedDraft,
  options: SavedOptions,
): Promise<void> {
  writePlanFile(file, await toSavedRelease(session, prepared, options));
}

export function readSavedPlan(file: string): SavedRelease {
  const saved = readPlanFile(file);
  if (dig(saved, 'draft')) return saved as SavedRelease;
  throw new DavitError('file', 'the plan is for several releases', { at: { file }, hint: 'use readAnySavedPlan' });
}

export function stale(why: string, details?: readonly string[]): DavitError {
  return new DavitError('stale-plan', `the saved plan no longer holds: ${why}`, {
    details,
    hint: 'nothing was changed; make a new plan',
  });
}

export async function checkCluster(cluster: Cluster, planned: ClusterIdentity, signal?: AbortSignal): Promise<void> {
  if (!sameCluster(planned, await cluster.identity({ signal })))
    throw stale(`it was made for another cluster, at ${planned.server}`);
}

export function checkBase(history: History, planned: string): void {
  if (baseOf(history) !== planned)
    throw stale(`the release has changed, and is now at revision ${history[0]?.number ?? 'none'}`);
}

/** Plans the saved draft again, and refuses unless that gives the plan that was reviewed. */
export async function replan(
  session: Session,
  ground: Ground,
  saved: SavedRelease,
  options: DraftOptions,
): Promise<PreparedDraft> {
  await checkCluster(session.cluster, saved.cluster, ground.signal);
  checkBase(ground.history, saved.base);

  const parsed = <T extends Text<SourceDocument>>(documents: readonly T[]): (T & SourceDocument)[] =>
    documents.map((document) => Object.assign(lazyDocument(document.source, document.text), document));
  const { chart, manifests, hooks, crds } = saved.draft;
  const draft: Draft = {
    ...saved.draft,
    chart: () => chart,
    manifests: parsed(manifests),
    hooks: parsed(hooks),
    crds: parsed(crds),
  };
  const prepared = await planDraft(session, ground, draft, options);
  const changes = changesOf(prepared);
  const differing = Object.keys({ ...saved.changes, ...changes }).filter(
    (name) => saved.changes[name] !== changes[name],
  );
  if (differing.length > 0) throw stale('objects have changed since it was made', differing);
  return prepared;
}

export type DeploySavedOptions = Omit<
  OperationOptions,
  'release' | 'namespace' | 'driver' | 'wait' | 'hooks' | 'description'
> &
  Pick<RevisionOptions, 'allowDataLoss' | 'historyMax' | 'cleanupOnFail'> &
  Pick<RecoveryOptions, 'rollbackOnFailure'>;

/** Applies exactly what a saved plan showed, generated values included. */
export async function deploySaved(
  cluster: Cluster,
  saved: SavedRelease,
  given: DeploySavedOptions = {},
): Promise<RevisionResult> {
  const overrides = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const options = {
    ...saved.options,
    ...overrides,
    release: saved.release.name,
    namespace: saved.release.namespace,
    driver: saved.driver,
  };
  const session = openSession(cluster, options);
  return makeRevision(
    session,
    options,
    (ground) => replan(session, ground, saved, options),
    (failure) => recover(session, failure, options),
  );
}
