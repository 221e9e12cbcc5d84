import { DavitError } from '../base/errors.ts';
import { type KubeObject, keyOf } from '../base/object.ts';
import { describePlan } from '../plan/describe.ts';
import type { Effect } from '../plan/explain.ts';
import { planWithinRights } from '../plan/forbidden-crds.ts';
import { checkInjections } from '../plan/injection.ts';
import type { Intent, PlanSettings } from '../plan/intent.ts';
import { checkOwnersStay } from '../plan/orphans.ts';
import { scopeOf } from '../plan/scope.ts';
import { type Filters, selectionOf } from '../plan/selection.ts';
import { finishing, withOwedStages } from '../plan/unfinished.ts';
import { withoutOutdatedVersions, withVersionsBeforeHooks } from '../plan/versions.ts';
import { beyondLimit, lastSuccess } from '../release/history.ts';
import { objectsIn } from '../resource/documents.ts';
import { resourcesFrom, withoutRepeats } from '../resource/from-documents.ts';
import { isKind, type Resource, type Role, type SourceDocument } from '../resource/resource.ts';
import type { Draft } from './draft.ts';
import { withLivingOwners } from './living-owners.ts';
import type { RevisionOptions } from './options.ts';
import type { RecoveryOptions } from './recover.ts';
import { type Placement, readReleaseState, StoredReader } from './release-state.ts';
import type { Ground, Prepared, Session } from './session.ts';
import { historyMaxOf } from './trim-history.ts';

export interface DraftOptions
  extends Omit<RevisionOptions, 'release'>,
    Filters,
    Pick<RecoveryOptions, 'rollbackOnFailure'> {
  /** Create the release's namespace if it is missing. */
  createNamespace?: boolean;
  /** Leave the CRDs of `crds/` alone. */
  skipCrds?: boolean;
  /** Objects that will have been created or changed by the time that the plan runs, as by an earlier release. */
  upcoming?: readonly KubeObject[];
}

/** What a rollback changes about the objects that it restores. */
export interface Adjustments {
  /** Keys of objects that must not be deleted. */
  spared?: readonly string[];
  adjust?(resource: Resource): Resource;
}

export interface PreparedDraft extends Prepared {
  draft: Draft;
}

export function placementOf(
  { release }: Session,
  { discovery }: Ground,
  documents: readonly SourceDocument[],
  upcoming: readonly KubeObject[] = [],
): Placement {
  const definitions = documents
    .filter(({ text }) => text.includes('CustomResourceDefinition'))
    .flatMap(({ object }) => objectsIn(object))
    .filter(({ apiVersion }) => typeof apiVersion === 'string') as KubeObject[];
  return { namespace: release.namespace, isNamespaced: scopeOf(discovery, [...upcoming, ...definitions]) };
}

function readWanted(draft: Draft, placement: Placement, warnings: string[]): Resource[] {
  const onWarning = (message: string): void => void warnings.push(message);
  // What was deployed once must be restorable, whatever davit would now say against it.
  const onFault = draft.operation === 'rollback' ? (): void => {} : undefined;
  const read = (documents: readonly SourceDocument[], role: Role): Resource[] =>
    resourcesFrom(documents, { ...placement, role, onWarning, onFault });
  const objects = withoutRepeats(read(draft.manifests, 'object'), { onWarning, onFault });
  const templated = new Set(objects.map(({ key }) => key));
  // Subcharts often bring the same CRD. As in Helm, the first one counts.
  const crds = withoutRepeats(read(draft.crds, 'crd'), { onFault: () => {} }).filter(({ key }) => !templated.has(key));
  const hooks = read(draft.hooks, 'hook');
  if (draft.operation === 'rollback') return withoutOutdatedVersions([...objects, ...hooks]);
  checkInjections([...crds, ...hooks]);
  return [...crds, ...objects, ...hooks];
}

function checkNamespace(
  { release }: Session,
  wanted: readonly Resource[],
  { createNamespace, upcoming = [] }: DraftOptions,
): void {
  const isIt = (object: KubeObject): boolean =>
    isKind(object, 'Namespace') && object.metadata.name === release.namespace;
  if (createNamespace || upcoming.some(isIt) || wanted.some(({ object }) => isIt(object))) return;
  throw new DavitError('rejected', `namespace ${release.namespace} does not exist`, {
    hint: 'add --create-namespace, or choose another with -n',
  });
}

/** The record must name every object that an uninstall is to delete, even one that needs no write. */
function changesMembership(
  { wanted, held, deployed }: Pick<Intent, 'wanted' | 'held' | 'deployed'>,
  { selects, wait }: PlanSettings,
): boolean {
  const members = wanted.filter(({ role }) => role === 'object' || role === 'injection');
  const keys = new Set(members.map(({ key }) => key));
  const isDropped = (resource: Resource): boolean =>
    resource.role !== 'hook' &&
    deployed.has(resource.key) &&
    !keys.has(resource.key) &&
    (wait !== false || !resource.policy.versioned);
  return (
    members.some((resource) => selects(resource) && !deployed.has(resource.key)) ||
    held.some((resource) => isDropped(resource) && selects(resource))
  );
}

/** Compares a draft with the release's history and with the cluster. */
export async function planDraft(
  session: Session,
  ground: Ground,
  given: Draft,
  options: DraftOptions,
  adjustments: Adjustments = {},
): Promise<PreparedDraft> {
  const { cluster, release, store } = session;
  const { history, discovery, signal, warnings, lacksNamespace: createsNamespace } = ground;
  const placement = placementOf(session, ground, [...given.crds, ...given.manifests, ...given.hooks], options.upcoming);
  const draft = await withLivingOwners(session, ground, given, placement);
  const read = readWanted(draft, placement, warnings);
  const base = draft.operation === 'upgrade' ? await lastSuccess(history)?.record() : undefined;
  const unfinished = base?.davit?.unfinished;
  const due = withVersionsBeforeHooks(unfinished ? withOwedStages(read, unfinished) : read, draft.operation);
  const wanted = adjustments.adjust ? due.map(adjustments.adjust) : due;
  const state = await readReleaseState(history, new StoredReader(placement, read));
  if (createsNamespace) checkNamespace(session, wanted, options);

  const isSelected = selectionOf(options, discovery, { wanted, held: state.held }, (message) => warnings.push(message));
  const settings: PlanSettings = {
    wait: options.wait ?? true,
    hooks: options.hooks ?? true,
    takeOwnership: options.takeOwnership ?? false,
    recreateImmutable: options.recreateImmutable ?? false,
    allowUnknownFields: options.allowUnknownFields || draft.operation === 'rollback',
    recheck: options.recheck ?? false,
    deletesLast: options.rollbackOnFailure ?? false,
    selects: (resource) => !(options.skipCrds && resource.role === 'crd') && isSelected(resource),
    upcoming: options.upcoming ?? [],
  };
  const isRestated = draft.reasons.length === 0 && changesMembership({ wanted, ...state }, settings);
  const crdKeys = (draft.extras.crds ?? []).map((name) =>
    keyOf({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', name }),
  );
  const [replaced, ...surplus] = beyondLimit(history, historyMaxOf(options));
  const trimmed = surplus.map(({ holder }): Effect => ({ object: holder, stage: 'crds', action: 'delete' }));
  const intent: Intent = {
    ...state,
    operation: draft.operation,
    release,
    wanted,
    reasons: isRestated ? ["the release's list of objects changes"] : draft.reasons,
    spared: new Set([...(adjustments.spared ?? []), ...crdKeys]),
    secrets: [...(draft.extras.secrets ?? []), ...state.secrets],
    createsNamespace,
    ahead: ground.ahead,
    replacesRecord: replaced !== undefined,
    preceding: [...(ground.preceding ?? []), ...trimmed],
    recordAccess: store.accessFor('create', 'update'),
  };

  const whole = unfinished ? finishing(intent, settings, unfinished) : intent;
  const work = await planWithinRights(cluster, discovery, whole, settings, signal, (message) => warnings.push(message));
  checkOwnersStay(work);
  const { name, version, appVersion } = draft.metadata;
  const plan = describePlan(work, {
    release: { ...release, revision: (history[0]?.number ?? 0) + Number(work.hasChanges) },
    chart: { name, version, appVersion },
    cluster: { context: cluster.context, server: cluster.server },
    warnings,
    showSecrets: options.showSecrets,
  });
  return { work, plan, history, draft };
}
