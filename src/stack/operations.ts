import { abortable } from '../base/abort.ts';
import { checkOptions, type Misnomers } from '../base/options.ts';
import { planAgenda } from './agenda.ts';
import { type Connect, withConnections } from './connections.ts';
import type { Agenda } from './job.ts';
import { describeAgenda, planJobs } from './plan-jobs.ts';
import { runJobs } from './run-jobs.ts';
import { savedAgenda, saveStack } from './saved-stack.ts';
import type { SavedStack, StackOptions, StackPlan, StackPlanOptions, StackResult, StackRunOptions } from './types.ts';

type Goal = Parameters<typeof planAgenda>[2];

const MISNOMERS: Misnomers = [
  [['dryRun'], 'call planStack or planUninstallStack, which write nothing'],
  [['selector'], 'use selectors'],
  [['env'], 'use environment'],
  [['context', 'kubeContext', 'kubeconfig', 'namespace'], 'put the context, kubeconfig or namespace in connection'],
];

function withClusters<T>(options: StackRunOptions, work: (connectTo: Connect) => Promise<T>): Promise<T> {
  checkOptions(options, MISNOMERS, ['selectors']);
  return abortable(options.signal, () => withConnections(options.connection, work));
}

function withPlanned<T>(options: StackOptions, goal: Goal, work: (agenda: Agenda) => Promise<T>): Promise<T> {
  return withClusters(options, async (connectTo) => work(await planAgenda(options, connectTo, goal)));
}

export function plan(options: StackPlanOptions, goal: Goal): Promise<StackPlan> {
  return withPlanned(options, goal, async (agenda) => {
    if (options.out) await saveStack(options.out, agenda, options.signal);
    return describeAgenda(agenda);
  });
}

export function run(options: StackOptions, goal: Goal): Promise<StackResult> {
  const terms = { isReviewed: options.confirm !== undefined, isUninstall: goal === 'uninstall' };
  return withPlanned(options, goal, (agenda) => runJobs(agenda, options, terms));
}

export function runSaved(saved: SavedStack, options: StackRunOptions): Promise<StackResult> {
  return withClusters(options, async (connectTo) => {
    const agenda = await savedAgenda(saved, connectTo, options);
    await planJobs(agenda.jobs, options.signal);
    return runJobs(agenda, options, { isReviewed: true });
  });
}
