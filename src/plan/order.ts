import { isKind, runsOnce } from '../resource/resource.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { orderBatch } from './order-batch.ts';
import { linkDependencies, linkProviders } from './order-links.ts';
import { orderEarlyRemovals, orderLiftedRestrictions, orderRemovals } from './order-removals.ts';
import { orderStage, type StageRules } from './order-stage.ts';
import type { Removal } from './removals.ts';
import { eventOf, type Stage } from './stages.ts';
import type { Step } from './step-graph.ts';
import { isWritten, type Task } from './task.ts';
import { TaskSteps } from './task-steps.ts';
import { referencedKeys } from './versions.ts';

/** The recreated claims that each object mounts. Its pods are deleted to free them. */
function recreatedClaimsByUser(tasks: readonly Task[]): Map<Task, Task[]> {
  const claims = tasks.filter(
    ({ resource, decision }) => decision.action === 'recreate' && isKind(resource.ref, 'PersistentVolumeClaim'),
  );
  const users = new Map<Task, Task[]>();
  for (const task of claims.length > 0 ? tasks : []) {
    const keys = referencedKeys([task.resource]);
    const mounted = claims.filter(({ resource }) => keys.has(resource.key));
    if (mounted.length > 0) users.set(task, mounted);
  }
  return users;
}

/** The plan's steps, as parallel as is safe. */
export function orderSteps(
  intent: Intent,
  settings: PlanSettings,
  tasks: readonly Task[],
  removals: readonly Removal[],
): Step[] {
  const graph = new TaskSteps();
  const batches: Task[][] = [];
  const isUninstall = intent.operation === 'uninstall';
  const inStage = (stage: Stage): Task[] => tasks.filter((task) => task.stage === stage);
  const addStage = (stage: Stage, start: Step | undefined, rules: Partial<StageRules> = {}): Step | undefined => {
    const label = stage === 'crds' ? 'crds/' : eventOf(stage, intent.operation);
    const ordered = orderStage(graph, inStage(stage), start, {
      label,
      namespace: intent.release?.namespace,
      wait: true,
      ...rules,
    });
    batches.push(...ordered.batches);
    return ordered.end;
  };

  const afterHooks = addStage('pre', addStage('crds', undefined));
  const upToDate = inStage('main').filter((task) => task.seen.state === 'same' && !isWritten(task));
  const mayBeTouched =
    upToDate.length > 0 && inStage('pre').some((task) => isWritten(task) && runsOnce(task.resource.ref));
  const mainStart = mayBeTouched ? graph.add({ type: 'observe-again', tasks: upToDate }, [afterHooks]) : afterHooks;
  // Until the rollout is over, old pods need the old versions of their configuration.
  const awaitsAll = !isUninstall && removals.some(({ resource }) => resource.policy.versioned);
  const remounts = recreatedClaimsByUser(tasks);
  const awaitsUnchanged = (task: Task): boolean =>
    awaitsAll || (remounts.has(task) && !task.resource.policy.tracking.nonBlocking);
  const mainEnd = addStage('main', mainStart, { wait: settings.wait, awaitsUnchanged, mayBeTouched });
  for (const [user, claims] of remounts) {
    const wait = graph.waitOf(user);
    if (wait) for (const claim of claims) graph.prefer(wait, graph.writeOf(claim), 'its pods go with the old claim');
  }

  const unhurried = orderEarlyRemovals(graph, removals, inStage('main'), mainStart);
  const late = orderLiftedRestrictions(graph, unhurried, inStage('main'), mainStart);
  // A hook may need the namespace, and if a hook fails, a rollback could not bring the data back.
  const neededByHooks = new Set(inStage('post').flatMap(({ needs }) => needs));
  const goesLast = ({ resource, dataLoss }: Removal): boolean =>
    (settings.deletesLast && !neededByHooks.has(resource.key)) ||
    isKind(resource.ref, 'Namespace') ||
    (dataLoss !== undefined && !isUninstall);
  const [usual, last] = [late.filter((removal) => !goesLast(removal)), late.filter(goesLast)];
  const patience = !settings.wait ? 'none' : isUninstall ? 'full' : 'brief';
  const postEnd = addStage('post', orderRemovals(graph, usual, mainEnd, patience));
  orderRemovals(graph, last, postEnd, patience);

  linkDependencies(graph, tasks, intent);
  linkProviders(graph, tasks, intent);
  for (const batch of batches) orderBatch(graph, graph.plannedWrites(batch));
  return graph.finish();
}
