import { groupBy } from '../base/collections.ts';
import { groupKindOf, keyOf } from '../base/object.ts';
import { definedKind } from '../resource/crd.ts';
import { selects } from '../resource/dependencies.ts';
import { chartNameOf, isCrd } from '../resource/resource.ts';
import { errorFor, faultOf } from './faults.ts';
import type { Intent } from './intent.ts';
import { STAGES } from './stages.ts';
import type { Step } from './step-graph.ts';
import { isWritten, type Task } from './task.ts';
import type { TaskSteps } from './task-steps.ts';

/** The edges that `deploy-dependency` annotations ask for. */
export function linkDependencies(graph: TaskSteps, tasks: readonly Task[], { wanted }: Intent): void {
  const byName = groupBy(tasks, ({ resource }) => chartNameOf(resource));
  for (const task of tasks) {
    for (const dependency of task.resource.policy.deployAfter) {
      const reason = `deploy-dependency-${dependency.id}`;
      const candidates = dependency.selector.name === undefined ? tasks : (byName.get(dependency.selector.name) ?? []);
      const targets = candidates.filter(({ resource }) => resource !== task.resource && selects(dependency, resource));
      if (targets.length === 0 && !wanted.some((resource) => selects(dependency, resource))) {
        const hint = 'correct the selector; for an object outside the release, use davit.dev/external-dependency-ID';
        throw errorFor([
          faultOf(task.resource, 'manifest', `has a ${reason} that matches no object of the release`, { hint }),
        ]);
      }

      const [write] = graph.plannedWrites([task]);
      if (!write) continue;
      // Of a hook that runs twice, the earlier run is the one that counts.
      const due = targets.filter(({ stage }) => STAGES.indexOf(stage) <= STAGES.indexOf(task.stage));
      for (const target of due.length > 0 ? due : targets) {
        graph.require(write.step, dependency.state === 'ready' ? graph.readyOf(target) : graph.writeOf(target), reason);
      }
    }
  }
}

/** A Namespace comes before its contents, a CRD before its objects, and so does what a dry run missed. */
export function linkProviders(graph: TaskSteps, tasks: readonly Task[], { createsNamespace, release }: Intent): void {
  const byKey = new Map(
    tasks
      .filter(isWritten)
      .toReversed()
      .map((task) => [task.resource.key, task]),
  );
  const crds = [...byKey.values()].filter(({ resource }) => isCrd(resource.ref));
  const definitions = new Map(crds.map((task) => [definedKind(task.resource.object).groupKind, task]));
  for (const { task, step } of graph.plannedWrites(tasks)) {
    const { ref } = task.resource;
    // One that exists already is no precondition, so the chart's own order may overrule this one.
    const link = (provider: Task, earlier: Step | undefined, reason: string): void =>
      provider.live ? graph.prefer(step, earlier, reason) : graph.require(step, earlier, reason);

    const namespace = byKey.get(keyOf({ apiVersion: 'v1', kind: 'Namespace', name: ref.namespace ?? '' }));
    const isMadeFirst = createsNamespace && ref.namespace === release?.namespace;
    if (namespace && !isMadeFirst) link(namespace, graph.writeOf(namespace), 'its namespace');
    const definition = definitions.get(groupKindOf(ref));
    if (definition) link(definition, graph.readyOf(definition), 'its CRD');
    for (const provider of task.needs.flatMap((key) => byKey.get(key) ?? [])) {
      graph.prefer(step, graph.writeOf(provider), 'its dry run needed it');
    }
  }
}
