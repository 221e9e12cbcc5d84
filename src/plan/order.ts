import { groupBy } from '../base/collections.ts';
import { digString } from '../base/json.ts';
import { groupKindOf, keyOf } from '../base/object.ts';
import { isWorkload } from '../readiness/status.ts';
import { definedKind } from '../resource/crd.ts';
import { selects } from '../resource/dependencies.ts';
import { withoutDuplicateKeys } from '../resource/duplicate-keys.ts';
import { isClientSideEntry } from '../resource/managed-fields.ts';
import { chartNameOf, isCrd, isCustom, isKind, runsOnce } from '../resource/resource.ts';
import { errorFor, faultOf } from './faults.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { orderBatch } from './order-batch.ts';
import { exclusiveHoldings, orderRemovals } from './order-removals.ts';
import type { Removal } from './removals.ts';
import { eventOf, STAGES, type Stage } from './stages.ts';
import { type Step, StepGraph } from './step-graph.ts';
import { isWritten, type Task } from './task.ts';

/** A task's steps. Either may be missing, as for an object that is up to date. */
interface Placed {
  write?: Step;
  wait?: Step;
}

/** Whether there is more to its readiness than existing. */
export function hasReadiness({ resource: { object, policy, role } }: Task): boolean {
  if (policy.tracking.readyWhen || policy.tracking.failedWhen || isCrd(object) || runsOnce(object)) return true;
  const isLoadBalancer = isKind(object, 'Service') && digString(object, 'spec', 'type') === 'LoadBalancer';
  return (
    role !== 'hook' &&
    (isWorkload(object) || isCustom(object) || isLoadBalancer || isKind(object, 'PersistentVolumeClaim'))
  );
}

/** Helm 4 would conflict with the fields that Helm 3 holds, once the record says that the release is applied. */
function needsAdoption({ live, resource, seen, spec }: Task): boolean {
  if (seen.state !== 'same' || resource.role === 'injection' || spec.method === 'direct') return false;
  return live?.metadata.managedFields?.some(isClientSideEntry) === true && withoutDuplicateKeys(live).object === live;
}

function runsAlone({ resource }: Task): boolean {
  return resource.role === 'hook' && runsOnce(resource.ref);
}

/** The tasks that may run together. Helm runs hooks one by one, by name, but only a Job or Pod can tell. */
function batchesOf(tasks: readonly Task[]): Task[][] {
  const hookName = ({ resource }: Task): string => (resource.role === 'hook' ? resource.ref.name : '');
  const weight = ({ resource }: Task): number => resource.policy.weight;
  const sorted = tasks.toSorted(
    (a, b) => weight(a) - weight(b) || Number(hookName(a) > hookName(b)) - Number(hookName(a) < hookName(b)),
  );
  const batches: Task[][] = [];
  sorted.forEach((task, index) => {
    const previous = sorted[index - 1];
    if (!previous || weight(previous) !== weight(task) || runsAlone(previous) || runsAlone(task)) batches.push([]);
    batches.at(-1)?.push(task);
  });
  return batches;
}

class Orderer {
  readonly #graph = new StepGraph();
  readonly #placed = new Map<Task, Placed>();
  readonly #intent: Intent;
  readonly #settings: PlanSettings;
  /** Hooks have run that could have changed any object. */
  #mayBeTouched = false;

  constructor(intent: Intent, settings: PlanSettings) {
    this.#intent = intent;
    this.#settings = settings;
  }

  order(tasks: readonly Task[], removals: readonly Removal[]): Step[] {
    const byStage = groupBy(tasks, ({ stage }) => stage);
    const inStage = (stage: Stage): Task[] => byStage.get(stage) ?? [];
    const patience = !this.#settings.wait ? 'none' : this.#intent.operation === 'uninstall' ? 'full' : 'brief';
    // Until the rollout is over, old pods need the old versions of their configuration.
    const awaitsAll =
      removals.some(({ resource }) => resource.policy.versioned) && this.#intent.operation !== 'uninstall';

    let last = this.#stage('pre', inStage('pre'), this.#stage('crds', inStage('crds'), undefined));
    const skipped = inStage('main').filter((task) => task.seen.state === 'same' && !isWritten(task));
    this.#mayBeTouched =
      skipped.length > 0 && inStage('pre').some((task) => isWritten(task) && runsOnce(task.resource.ref));
    if (this.#mayBeTouched) last = this.#graph.add({ type: 'observe-again', tasks: skipped }, [last]);
    const mainStart = last;
    last = this.#stage('main', inStage('main'), last, awaitsAll);

    const early = this.#deleteEarly(tasks, removals, mainStart);
    const late = removals.filter((removal) => !early.has(removal));
    // A hook may need the namespace, and if a hook fails, a rollback could not bring the data back.
    const goesLast = ({ resource, dataLoss }: Removal): boolean =>
      this.#settings.deletesLast ||
      isKind(resource.ref, 'Namespace') ||
      (dataLoss !== undefined && this.#intent.operation !== 'uninstall');
    last = orderRemovals(
      this.#graph,
      late.filter((removal) => !goesLast(removal)),
      last,
      patience,
    );
    last = this.#stage('post', inStage('post'), last);
    orderRemovals(this.#graph, late.filter(goesLast), last, patience);

    this.#linkDependencies(tasks);
    this.#linkProviders(tasks);
    for (const batch of this.#batches)
      orderBatch(
        this.#graph,
        batch.flatMap((task) => this.#writeOf(task)),
      );
    return this.#graph.finish();
  }

  readonly #batches: Task[][] = [];

  #writeOf(task: Task): { task: Task; step: Step }[] {
    const step = this.#placed.get(task)?.write;
    return step && isWritten(task) ? [{ task, step }] : [];
  }

  /** Adds a stage's steps after `start`, and gives the step that ends it. */
  #stage(stage: Stage, tasks: readonly Task[], start: Step | undefined, awaitsAll = false): Step | undefined {
    const label = stage === 'crds' ? 'crds/' : eventOf(stage, this.#intent.operation);
    const byDependency = tasks.filter(({ resource }) => resource.policy.deployAfter.length > 0);
    const batches = batchesOf(tasks.filter(({ resource }) => resource.policy.deployAfter.length === 0));
    // Without waiting, readiness still counts where something else depends on it.
    const waits = this.#settings.wait || stage !== 'main';

    let last = start;
    for (const batch of batches) {
      const reason = last === start ? '' : 'weight';
      const ends = batch.flatMap((task) =>
        this.#place(task, last, reason, waits || batch !== batches.at(-1), awaitsAll),
      );
      last = this.#graph.gate(`${label}: weight ${batch[0]?.resource.policy.weight} is done`, ends) ?? last;
    }
    const others = byDependency.flatMap((task) => this.#place(task, start, '', waits, awaitsAll));
    this.#batches.push(...batches.slice(0, -1), [...(batches.at(-1) ?? []), ...byDependency]);
    last = this.#graph.gate(`${label} is done`, last ? [last, ...others] : others);

    const cleanUps = tasks
      .filter(({ decision }) => decision.deleteOnSuccess)
      .map((task) => this.#graph.add({ type: 'clean-up', task }, [last]));
    return this.#graph.gate(`${label} is cleaned up`, cleanUps) ?? last;
  }

  /** Adds a task's steps, and gives the last of them. */
  #place(task: Task, start: Step | undefined, reason: string, waits: boolean, awaitsAll: boolean): Step[] {
    const { decision, resource, seen, stage } = task;
    const placed: Placed = {};
    this.#placed.set(task, placed);
    const isWatched = this.#mayBeTouched && stage === 'main' && seen.state === 'same';
    const mode = isWritten(task) ? 'planned' : needsAdoption(task) ? 'adopt' : isWatched ? 'ifTouched' : undefined;
    if (mode) placed.write = this.#graph.add({ type: 'write', task, mode }, [start], reason);

    for (const { type, name, namespace } of mode === 'planned' ? resource.policy.externalDependencies : []) {
      const dependency = {
        type,
        name,
        namespace: namespace ?? this.#intent.release?.namespace ?? resource.ref.namespace ?? '',
      };
      if (placed.write)
        this.#graph.require(
          placed.write,
          this.#graph.add({ type: 'await-external', dependency }, [start]),
          'external-dependency',
        );
    }
    const isNeeded =
      waits || isCrd(resource.ref) || decision.deleteOnSuccess || decision.deleteOnFailure || resource.role === 'hook';
    const isTracked =
      decision.track || (awaitsAll && seen.state === 'same' && isWorkload(resource.ref) && !runsOnce(resource.ref));
    if (isTracked && isNeeded && hasReadiness(task))
      placed.wait = this.#graph.add({ type: 'wait', task }, [placed.write ?? start]);
    const last = placed.wait ?? placed.write;
    return last ? [last] : [];
  }

  /** The step after which the task's object is ready, added if there was no other reason to wait for it. */
  #readyStep(task: Task): Step | undefined {
    const placed = this.#placed.get(task) ?? {};
    const exists = isWritten(task) || task.live !== undefined;
    if (!placed.wait && exists && hasReadiness(task))
      placed.wait = this.#graph.add({ type: 'wait', task }, [placed.write]);
    return placed.wait ?? placed.write;
  }

  #linkDependencies(tasks: readonly Task[]): void {
    const byName = groupBy(tasks, ({ resource }) => chartNameOf(resource));
    for (const task of tasks) {
      const { write } = this.#placed.get(task) ?? {};
      for (const dependency of task.resource.policy.deployAfter) {
        const reason = `deploy-dependency-${dependency.id}`;
        const candidates =
          dependency.selector.name === undefined ? tasks : (byName.get(dependency.selector.name) ?? []);
        const targets = candidates.filter(
          (other) => other.resource !== task.resource && selects(dependency, other.resource),
        );
        if (targets.length === 0 && !this.#intent.wanted.some((other) => selects(dependency, other))) {
          const hint = 'correct the selector; for an object outside the release, use davit.dev/external-dependency-ID';
          throw errorFor([
            faultOf(task.resource, 'manifest', `has a ${reason} that matches no object of the release`, { hint }),
          ]);
        }
        // Of a hook that runs twice, the earlier run is the one that counts.
        const due = targets.filter((other) => STAGES.indexOf(other.stage) <= STAGES.indexOf(task.stage));
        for (const target of write && isWritten(task) ? (due.length > 0 ? due : targets) : []) {
          if (write)
            this.#graph.require(
              write,
              dependency.state === 'ready' ? this.#readyStep(target) : this.#placed.get(target)?.write,
              reason,
            );
        }
      }
    }
  }

  /** A Namespace comes before its contents, a CRD before its objects, and so does what a dry run missed. */
  #linkProviders(tasks: readonly Task[]): void {
    const written = tasks.filter(isWritten);
    const byKey = new Map(written.toReversed().map((task) => [task.resource.key, task]));
    const definitions = new Map(
      [...byKey.values()]
        .filter(({ resource }) => isCrd(resource.ref))
        .map((task) => [definedKind(task.resource.object).groupKind, task]),
    );
    for (const task of written) {
      const { ref } = task.resource;
      const { write } = this.#placed.get(task) ?? {};
      if (!write) continue;
      const namespace = byKey.get(keyOf({ apiVersion: 'v1', kind: 'Namespace', name: ref.namespace ?? '' }));
      const definition = definitions.get(groupKindOf(ref));
      // One that exists already is no precondition, so the chart's own order may overrule this one.
      const link = (provider: Task, step: Step | undefined, reason: string): void =>
        provider.live ? this.#graph.prefer(write, step, reason) : this.#graph.require(write, step, reason);
      if (namespace && !(this.#intent.createsNamespace && ref.namespace === this.#intent.release?.namespace)) {
        link(namespace, this.#placed.get(namespace)?.write, 'its namespace');
      }
      if (definition) link(definition, this.#readyStep(definition), 'its CRD');
      for (const provider of task.needs.flatMap((key) => byKey.get(key) ?? [])) {
        this.#graph.prefer(write, this.#placed.get(provider)?.write, 'its dry run needed it');
      }
    }
  }

  /** Deletes without waiting for the rollout those objects that stand in its way. */
  #deleteEarly(tasks: readonly Task[], removals: readonly Removal[], start: Step | undefined): Set<Removal> {
    const writes = tasks.filter(({ stage }) => stage === 'main').flatMap((task) => this.#writeOf(task));
    const blocked = groupBy(
      writes.flatMap((write) => write.task.needs.map((key) => ({ key, ...write }))),
      ({ key }) => key,
    );
    const holders = groupBy(
      writes.flatMap((write) =>
        exclusiveHoldings(write.task.resource.object).map((holding) => ({ holding, ...write })),
      ),
      ({ holding }) => holding,
    );
    const early = new Set<Removal>();
    for (const removal of removals) {
      const waiting = blocked.get(removal.resource.key) ?? [];
      const successors = exclusiveHoldings(removal.resource.object).flatMap((holding) => holders.get(holding) ?? []);
      if (waiting.length + successors.length === 0) continue;
      early.add(removal);
      const step = this.#graph.add({ type: 'delete', removal, patience: waiting.length > 0 ? 'full' : 'none' }, [
        start,
      ]);
      for (const write of waiting) this.#graph.require(write.step, step, 'it takes its place');
      for (const write of successors) this.#graph.prefer(step, write.step, 'it hands over a claim or port');
    }
    return early;
  }
}

/** The plan's steps, as parallel as is safe. */
export function orderSteps(
  intent: Intent,
  settings: PlanSettings,
  tasks: readonly Task[],
  removals: readonly Removal[],
): Step[] {
  return new Orderer(intent, settings).order(tasks, removals);
}
