import { uniqueBy } from '../base/collections.ts';
import { isDavitError } from '../base/errors.ts';
import { keyOf } from '../base/object.ts';
import { runUninstall, type Uninstallation } from '../execute/run-uninstall.ts';
import type { Cluster } from '../kube/types.ts';
import { describePlan } from '../plan/describe.ts';
import { DEFAULT_SETTINGS, type Intent, type PlanSettings, plainIntent } from '../plan/intent.ts';
import { makePlan } from '../plan/make-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { scopeOf } from '../plan/scope.ts';
import { stagesOf } from '../plan/stages.ts';
import type { Revision } from '../release/history.ts';
import type { Policy } from '../resource/policy.ts';
import { withoutFutileHooks } from './delete-hooks.ts';
import { alsoLeft, claimsOf } from './left-behind.ts';
import type { OperationOptions, OperationResult } from './options.ts';
import { readReleaseState, StoredReader } from './release-state.ts';
import { type Ground, openSession, operate, type Prepared, preview, releaseNotFound, type Session } from './session.ts';

export interface UninstallOptions extends OperationOptions {
  /** Keep the records, so that the release can be rolled back. */
  keepHistory?: boolean;
  /** Succeed, with no plan, if there is no such release. */
  ignoreNotFound?: boolean;
  /** For the objects that name no propagation of their own. Default: `Background`. */
  cascade?: Policy['propagation'];
}

/** How much of a release goes, and how its history ends. */
export interface Extent extends Pick<UninstallOptions, 'cascade'> {
  selects?: PlanSettings['selects'];
  check?(ground: Ground): void;
  ending(latest: Revision): Promise<Uninstallation['ending']>;
}

type PreparedRemoval = Prepared & Uninstallation;

async function prepare(session: Session, ground: Ground, extent: Extent): Promise<PreparedRemoval> {
  const { cluster, store, release, options } = session;
  const { history, discovery, signal, warnings } = ground;
  const [latest] = history;
  if (!latest) throw releaseNotFound(release);
  extent.check?.(ground);
  const reader = new StoredReader({ namespace: release.namespace, isNamespaced: scopeOf(discovery, []) });
  const [state, record, ending] = await Promise.all([
    readReleaseState(history, reader),
    latest.record(),
    extent.ending(latest),
  ]);
  const isInstalled = latest.status !== 'uninstalled';
  const stored = isInstalled ? await reader.resourcesOf(latest) : [];
  const current = options.hooks === false ? stored : await withoutFutileHooks(cluster, ground, stored);
  const { cascade } = extent;

  const intent: Intent = {
    ...plainIntent(
      'uninstall',
      current.filter((resource) => stagesOf(resource, 'uninstall').length > 0),
      release,
    ),
    ...state,
    held: state.held.map((resource) =>
      cascade && resource.policy.propagation === 'Background'
        ? { ...resource, policy: { ...resource.policy, propagation: cascade } }
        : resource,
    ),
    lastFailed: false,
    reasons: isInstalled ? ['the release is uninstalled'] : ending ? [] : ["the release's history is deleted"],
    // The records that are kept live in the namespace.
    spared: new Set(ending ? [keyOf({ apiVersion: 'v1', kind: 'Namespace', name: release.namespace })] : []),
    recordAccess: store.accessFor('update', ...(ending ? [] : ['delete'])),
  };
  const settings = {
    ...DEFAULT_SETTINGS,
    wait: options.wait ?? true,
    hooks: options.hooks ?? true,
    selects: extent.selects ?? DEFAULT_SETTINGS.selects,
  };
  const [work, claims] = await Promise.all([
    makePlan(cluster, discovery, intent, settings, signal),
    claimsOf(cluster, state.held, signal),
  ]);
  const { name, version, appVersion } = record.chart.metadata;
  const plan = describePlan(work, {
    release: { ...release, revision: latest.number },
    chart: { name, version, appVersion },
    cluster: { context: cluster.context, server: cluster.server },
    warnings,
    showSecrets: options.showSecrets,
  });
  if (isInstalled) plan.kept = uniqueBy([...plan.kept, ...claims, ...alsoLeft(work, record)], keyOf);
  return { work, plan, history, ending };
}

export function removeRelease(session: Session, extent: Extent): Promise<Prepared> {
  return operate(session, {
    prepare: (ground) => prepare(session, ground, extent),
    run: (prepared) => runUninstall(session.cluster, session.store, prepared, session),
  });
}

function extentOf({ keepHistory, description, cascade }: UninstallOptions): Extent {
  const ending = {
    status: 'uninstalled',
    description: description || 'Uninstallation complete',
    deleted: new Date().toISOString(),
  } as const;
  return { cascade, ending: async () => (keepHistory ? ending : undefined) };
}

async function unlessAbsent<T>({ ignoreNotFound }: UninstallOptions, operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (ignoreNotFound && isDavitError(error, 'release-not-found')) return undefined;
    throw error;
  }
}

/** What `uninstall` would do. It writes nothing. */
export async function planUninstall(cluster: Cluster, options: UninstallOptions): Promise<Plan | undefined> {
  const session = openSession(cluster, options);
  return (
    await unlessAbsent(
      options,
      preview(session, (ground) => prepare(session, ground, extentOf(options))),
    )
  )?.plan;
}

/** Deletes the release's own objects. The plan's `kept` lists all that is left. */
export async function uninstall(cluster: Cluster, options: UninstallOptions): Promise<OperationResult | undefined> {
  const removed = await unlessAbsent(options, removeRelease(openSession(cluster, options), extentOf(options)));
  return removed && { changed: removed.plan.hasChanges, plan: removed.plan };
}
