import { abortable } from '../../base/abort.ts';
import { DavitError } from '../../base/errors.ts';
import { digString, type JsonObject, stringifyJson } from '../../base/json.ts';
import type { KubeObject } from '../../base/object.ts';
import { Progress } from '../../execute/run.ts';
import { runSteps } from '../../execute/run-steps.ts';
import { requestWithin } from '../../execute/within-time.ts';
import type { Cluster, Discovery } from '../../kube/types.ts';
import { describePlan } from '../../plan/describe.ts';
import { errorFor } from '../../plan/faults.ts';
import { DEFAULT_SETTINGS, type Intent } from '../../plan/intent.ts';
import { makePlan, type Work } from '../../plan/make-plan.ts';
import type { Plan } from '../../plan/plan.ts';
import { scopeOf } from '../../plan/scope.ts';
import type { SourceDocument } from '../../resource/resource.ts';
import { checkCall } from '../check-call.ts';
import type { OperationResult } from '../options.ts';
import type { Placement } from '../release-state.ts';
import { checkConsent, runOptionsFrom } from '../session.ts';
import { type ApplyOptions, DEFAULT_FIELD_MANAGER, type ObjectOptions } from './options.ts';

/** What an intent is made from. */
export interface Setting {
  discovery: Discovery;
  placement: Placement;
  signal: AbortSignal;
  warnings: string[];
}

type MakeIntent = (setting: Setting) => Intent | Promise<Intent>;

/** Bounds requests by the options' timeout and signal. `doing` completes "timed out after 5m". */
export async function within<T>(
  cluster: Cluster,
  options: ObjectOptions,
  doing: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  checkCall(cluster, options);
  return abortable(options.signal, () => requestWithin(runOptionsFrom(options), doing, work));
}

/** A connection may be older than a CRD, so a kind that is missing is asked for again. */
export async function settingFor(
  cluster: Cluster,
  objects: readonly KubeObject[],
  { namespace }: ObjectOptions,
  signal: AbortSignal,
): Promise<Setting> {
  const untyped = objects.findIndex((object) => !digString(object, 'apiVersion') || !digString(object, 'kind'));
  if (untyped >= 0) throw new DavitError('manifest', 'an object needs an apiVersion and a kind');
  const known = await cluster.discovery({ signal });
  const isStale = objects.some(({ apiVersion, kind }) => !known.find(apiVersion, kind));
  const discovery = isStale ? await cluster.discovery({ signal, refresh: true }) : known;
  const placement = { namespace: namespace || cluster.namespace, isNamespaced: scopeOf(discovery, objects) };
  return { discovery, placement, signal, warnings: [] };
}

/** A caller's object as a document, in which an undefined member is no member. */
export function givenDocument(object: JsonObject): SourceDocument {
  const text = stringifyJson(object);
  return { source: '', text, object: withoutUndefined(object) };
}

export function withoutUndefined<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutUndefined) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return value.toISOString() as T;
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(members.map(([key, member]) => [key, withoutUndefined(member)])) as T;
}

/** Plans for objects that no record names. It writes nothing. */
export function planObjects(
  cluster: Cluster,
  objects: readonly KubeObject[],
  options: ApplyOptions,
  makeIntent: MakeIntent,
): Promise<{ work: Work; plan: Plan }> {
  const { wait = true, takeOwnership = false, recreateImmutable = false, showSecrets } = options;
  return within(cluster, options, 'planning', async (signal) => {
    const setting = await settingFor(cluster, objects, options, signal);
    const intent = { ...(await makeIntent(setting)), fieldManager: options.fieldManager || DEFAULT_FIELD_MANAGER };
    const settings = { ...DEFAULT_SETTINGS, wait, takeOwnership, recreateImmutable };
    const work = await makePlan(cluster, setting.discovery, intent, settings, signal);
    const { context, server } = cluster;
    const plan = describePlan(work, { cluster: { context, server }, warnings: setting.warnings, showSecrets });
    return { work, plan };
  });
}

/** Makes that plan and runs it. There is no record, and so no lock. */
export async function applyObjects(
  cluster: Cluster,
  objects: readonly KubeObject[],
  options: ApplyOptions,
  makeIntent: MakeIntent,
): Promise<OperationResult> {
  const { work, plan } = await planObjects(cluster, objects, options, makeIntent);
  const [obstacle, ...others] = work.obstacles;
  if (obstacle) throw errorFor([obstacle, ...others]);
  const run = runOptionsFrom(options);
  run.emit({ type: 'planned', plan });
  if (!plan.hasChanges) return { changed: false, plan };
  checkConsent(plan, options.allowDataLoss);
  if (options.confirm && !(await options.confirm(plan)))
    throw new DavitError('aborted', 'cancelled; nothing was changed');
  await abortable(options.signal, () => runSteps(cluster, work, work.steps, new Progress(), run));
  return { changed: true, plan };
}
