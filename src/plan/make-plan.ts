import { once } from '../base/collections.ts';
import type { KubeObject } from '../base/object.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { belongsToRelease } from '../resource/ownership.ts';
import { type Redact, redactError } from '../resource/redact.ts';
import { releaseRedactor } from '../resource/redactors.ts';
import type { Resource } from '../resource/resource.ts';
import { findDataLoss, LossFinder } from './data-loss.ts';
import { type Effect, Explainer } from './explain.ts';
import { errorFor, type Fault } from './faults.ts';
import { withdrawalOf } from './injection.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { type Judgement, judge } from './judge.ts';
import { type Observed, Observer } from './observe.ts';
import { orderSteps } from './order.ts';
import { QuotaChecker } from './quotas.ts';
import {
  droppedResources,
  endedInjections,
  givenUp,
  type Leftover,
  observeRemovals,
  type Removal,
} from './removals.ts';
import { checkDeletions, RightsChecker } from './rights.ts';
import { stagesOf } from './stages.ts';
import type { Step } from './step-graph.ts';
import { isWritten, type Task } from './task.ts';

/** A plan with all that running it takes, secrets included. `describePlan` gives the form that may be shown. */
export interface Work {
  intent: Intent;
  settings: PlanSettings;
  /** False if running it would write nothing. */
  hasChanges: boolean;
  tasks: Task[];
  removals: Removal[];
  leftovers: Leftover[];
  /** What earlier revisions had, and the new record must go on naming. */
  carried: Resource[];
  steps: Step[];
  /** Faults that may pass by themselves. The plan can be shown, but must not run. */
  obstacles: Fault[];
  redact: Redact;
}

function redactorFor({ wanted, held, secrets }: Intent, observations: readonly Observed[]): Redact {
  const build = once(() =>
    releaseRedactor(
      [...wanted, ...held],
      secrets,
      observations.flatMap(({ live }) => (live ? [live] : [])),
    ),
  );
  return (text) => build()(text);
}

function effectsOf(
  { operation }: Intent,
  upcoming: readonly KubeObject[],
  observations: readonly Observed[],
  removals: readonly Removal[],
): Effect[] {
  const own = observations
    .filter(({ seen, resource }) => seen.state !== 'same' && resource.role !== 'injection')
    .map(
      ({ resource, live }): Effect => ({
        object: resource.object,
        live,
        stage: stagesOf(resource, operation)[0] ?? 'main',
        action: live ? 'change' : 'create',
      }),
    );
  return [
    ...upcoming.map((object): Effect => ({ object, stage: 'crds', action: 'create' })),
    ...own,
    ...removals.map(({ resource }): Effect => ({ object: resource.object, stage: 'main', action: 'delete' })),
  ];
}

/** An injection that ends is taken back by a write of its own, unless one of the whole object does that. */
function injectionsToWithdraw(ended: readonly Resource[], due: readonly Resource[]): Resource[] {
  const updated = new Set(due.filter(({ policy }) => !policy.forbids.includes('update')).map(({ key }) => key));
  return ended.filter(({ key }) => !updated.has(key));
}

/** Observes, decides and orders. It writes nothing, and throws if the cluster would refuse any part of the plan. */
export async function makePlan(
  cluster: Cluster,
  discovery: Discovery,
  intent: Intent,
  settings: PlanSettings,
  signal: AbortSignal,
): Promise<Work> {
  const due = intent.wanted.filter(
    (resource) => stagesOf(resource, intent.operation).length > 0 && settings.selects(resource),
  );
  const former = droppedResources(intent);
  const hooks = settings.hooks ? due.filter(({ role }) => role === 'hook') : [];
  const others = due.filter(({ role }) => role !== 'hook');
  const ended = endedInjections(intent);
  const formerInjections = injectionsToWithdraw(ended, [...others, ...hooks]);
  const objects = [...others, ...formerInjections.filter(settings.selects).map(withdrawalOf)];
  const quotas = new QuotaChecker(cluster, discovery, intent, signal);
  const observer = new Observer(cluster, discovery, intent, settings, signal, ended, quotas.expect);
  const { circumstances } = observer;

  // Hooks and rights matter only if something changes. Where that is known already, they cost no further round trip.
  const mustRun = intent.reasons.length > 0;
  const rights = new RightsChecker(cluster, intent, signal);
  const isServed = ({ ref }: Resource): boolean => discovery.find(ref.apiVersion, ref.kind) !== undefined;
  const askRights = (): void =>
    rights.askAhead([...objects, ...hooks].filter(isServed), former.filter(belongsToRelease).filter(isServed));
  if (mustRun) askRights();
  const [observations, dropped] = await Promise.all([
    observer.observe(mustRun ? [...objects, ...hooks] : objects),
    observeRemovals(cluster, discovery, intent, former, settings, signal),
  ]);
  const redact = redactorFor(intent, observations);
  const decideAll = (): Judgement & { explainer: Explainer } => {
    const effects = effectsOf(intent, settings.upcoming, observations, dropped.removals);
    const explainer = new Explainer(effects, intent.preceding);
    return { ...judge(observations, { intent, settings, circumstances, discovery, explainer, redact }), explainer };
  };

  let judgement = decideAll();
  const hasChanges =
    mustRun || dropped.removals.length + judgement.faults.length > 0 || judgement.tasks.some(isWritten);
  if (hasChanges && !mustRun) {
    askRights();
    observations.push(...(await observer.observe(hooks)));
    judgement = decideAll();
  }
  const { tasks, obstacles, explainer } = judgement;

  const [assessed, ...faultLists] = await Promise.all([
    findDataLoss(new LossFinder(cluster, discovery, intent, dropped.removals, signal), intent, tasks, dropped.removals),
    judgement.faults,
    quotas.check(tasks, dropped.removals, explainer),
    hasChanges ? rights.check(tasks, dropped.removals) : [],
    intent.operation === 'uninstall' ? [] : checkDeletions(cluster, dropped.removals, signal),
  ]);
  const [fault, ...moreFaults] = faultLists.flat();
  if (fault) throw redactError(errorFor([fault, ...moreFaults]), redact);

  return {
    intent,
    settings,
    hasChanges,
    tasks,
    removals: assessed.removals,
    leftovers: [...dropped.leftovers, ...assessed.leftovers, ...givenUp(intent, tasks)],
    carried: [...dropped.carried, ...formerInjections.filter((resource) => !settings.selects(resource))],
    steps: hasChanges ? orderSteps(intent, settings, tasks, assessed.removals) : [],
    obstacles,
    redact,
  };
}
