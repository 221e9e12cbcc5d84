import { abortable } from '../base/abort.ts';
import { loadPatches, type Patch } from '../chart/reshape/patch-file.ts';
import type { ValuesInput } from '../chart/types.ts';
import { readValues } from '../chart/values/read.ts';
import type { Cluster } from '../kube/types.ts';
import type { Plan } from '../plan/plan.ts';
import { readAhead } from '../plan/read-ahead.ts';
import { resolveChart } from '../registry/resolve.ts';
import type { ChartSourceOptions } from '../registry/types.ts';
import { makeRevision } from './make-revision.ts';
import type { RevisionOptions, RevisionResult } from './options.ts';
import { type PreparedDraft, planDraft } from './plan-draft.ts';
import { type RecoveryOptions, recover } from './recover.ts';
import { type Inputs, type RenderDraftOptions, renderDraft } from './render-draft.ts';
import { savePlan } from './saved-plan.ts';
import { type Ground, openSession, preview, type Session } from './session.ts';

export interface DeployOptions extends RevisionOptions, RenderDraftOptions, RecoveryOptions, ValuesInput {
  /** A folder, an archive, `repo/name`, or an https or oci URL. */
  chart: string;
  /** The version, credentials and so on of a chart that is fetched. */
  source?: ChartSourceOptions;
  /** Patch files, or patches, to apply after rendering. */
  patches?: readonly (string | Patch)[];
}

export interface PlanOptions extends DeployOptions {
  /** Saves the plan to this file, for `deploySaved`. The file holds secrets. */
  out?: string;
}

export async function readInputs(
  options: Omit<DeployOptions, 'release'>,
  loadChart: typeof resolveChart = resolveChart,
): Promise<Inputs> {
  const [chart, supplied] = await Promise.all([
    loadChart(options.chart, { signal: options.signal, ...options.source }),
    readValues(options),
  ]);
  return { chart, supplied, patches: loadPatches(options.patches) };
}

/** What is sent leaves only when the event loop turns, and reading or rendering a chart holds that up. */
async function letRequestsLeave(): Promise<void> {
  // The first turn may be the one that is under way.
  await new Promise(setImmediate);
  await new Promise(setImmediate);
}

async function withReadAhead({ cluster }: Session, ground: Ground): Promise<Ground> {
  const [latest] = ground.history;
  if (latest?.status !== 'deployed') return ground;
  const ahead = readAhead(cluster, ground.discovery, await latest.record(), ground.signal);
  await letRequestsLeave();
  return { ...ground, ahead };
}

export async function prepareDeploy(
  session: Session,
  given: Ground,
  inputs: Inputs,
  options: RenderDraftOptions,
): Promise<PreparedDraft> {
  const ground = await withReadAhead(session, given);
  return planDraft(session, ground, await renderDraft(session, ground, inputs, options), options);
}

async function preparer(session: Session, options: DeployOptions): Promise<(ground: Ground) => Promise<PreparedDraft>> {
  // Asked for now, so that the answer comes while the chart is read. Whoever needs it will see its failure.
  session.cluster.discovery({ signal: options.signal }).catch(() => {});
  await letRequestsLeave();
  const inputs = await abortable(options.signal, () => readInputs(options));
  return (ground) => prepareDeploy(session, ground, inputs, options);
}

/** What `deploy` would do, checked by the server. It writes nothing to the cluster. */
export async function plan(cluster: Cluster, options: PlanOptions): Promise<Plan> {
  const session = openSession(cluster, options);
  const prepared = await preview(session, await preparer(session, options));
  if (options.out) await savePlan(options.out, session, prepared, options);
  return prepared.plan;
}

/** Installs or upgrades a release. If nothing differs, it writes nothing. */
export async function deploy(cluster: Cluster, options: DeployOptions): Promise<RevisionResult> {
  const session = openSession(cluster, options);
  return makeRevision(session, options, await preparer(session, options), (failure) =>
    recover(session, failure, options),
  );
}
