import {
  baseOf,
  checkBase,
  checkCluster,
  replan,
  stale,
  toSavedRelease,
  writePlanFile,
} from '../actions/saved-plan.ts';
import { openSession } from '../actions/session.ts';
import { describeRef } from '../base/object.ts';
import type { Connect } from './connections.ts';
import { withOverrides } from './file/layers.ts';
import { type Agenda, isDeploy, type Job, optionsOf, type RemovalJob } from './job.ts';
import type { SavedRemoval, SavedStack, StackRunOptions } from './types.ts';

type SavedJob = SavedStack['releases'][number];

function deletionsOf({ plan }: RemovalJob): string[] {
  return (plan?.changes ?? []).map((change) => `${describeRef(change)}${change.dataLoss ? ', with loss of data' : ''}`);
}

async function toSavedRemoval(job: RemovalJob, signal: AbortSignal | undefined): Promise<SavedRemoval> {
  const { store, release } = openSession(job.cluster, optionsOf(job, signal));
  const [cluster, history] = await Promise.all([job.cluster.identity({ signal }), store.history(release.name, signal)]);
  const { timeoutMs, wait, hooks, keepHistory, cascade, description, allowDataLoss } = job.options;
  const driver = store.kind.toLowerCase();
  const options = { timeoutMs, wait, hooks, keepHistory, cascade, description, allowDataLoss, driver };
  return { cluster, base: baseOf(history), options, deletions: deletionsOf(job) };
}

/** Refuses a planned removal unless it is the one that was saved. */
export async function checkSavedRemoval(job: RemovalJob, signal: AbortSignal | undefined): Promise<void> {
  const { saved, cluster } = job;
  if (!saved) return;
  const { store, release } = openSession(cluster, optionsOf(job, signal));
  await checkCluster(cluster, saved.cluster, signal);
  checkBase(await store.history(release.name, signal), saved.base);
  const reviewed = new Set(saved.deletions);
  const excess = deletionsOf(job).filter((deletion) => !reviewed.has(deletion));
  if (excess.length > 0) throw stale('it would now delete more than it showed', excess);
}

export async function saveStack(file: string, agenda: Agenda, signal: AbortSignal | undefined): Promise<void> {
  const idsOf = (jobs: readonly Job[]): string[] => jobs.map(({ member }) => member.id);
  const releases = await Promise.all(
    agenda.jobs.map(async (job): Promise<SavedJob> => {
      const common = { ...job.member, action: job.action, needs: idsOf(job.needs), follows: idsOf(job.follows) };
      if (!isDeploy(job)) return { ...common, removal: await toSavedRemoval(job, signal) };
      const session = openSession(job.cluster, optionsOf(job, signal));
      return { ...common, deploy: job.prepared && (await toSavedRelease(session, job.prepared, job.options)) };
    }),
  );
  const saved: SavedStack = { name: agenda.name, environment: agenda.environment, releases };
  writePlanFile(file, saved);
}

async function jobOf(saved: SavedJob, connectTo: Connect, { overrides }: StackRunOptions): Promise<Job> {
  const { id, name, namespace, context, action, deploy, removal } = saved;
  const common = {
    member: { id, name, namespace, context },
    cluster: await connectTo(context),
    needs: [],
    follows: [],
  };
  if (!deploy) {
    const options = withOverrides(removal?.options ?? {}, overrides);
    return { ...common, action: action as RemovalJob['action'], options, saved: removal };
  }
  const options = withOverrides({ ...deploy.options, driver: deploy.driver }, overrides);
  return {
    ...common,
    action: 'deploy',
    options,
    prepare: (session, ground, upcoming) => replan(session, ground, deploy, { ...options, upcoming }),
  };
}

/** Jobs whose planning fails unless it gives what was saved. */
export async function savedAgenda(saved: SavedStack, connectTo: Connect, options: StackRunOptions): Promise<Agenda> {
  const jobs = new Map<string, Job>();
  for (const release of saved.releases) jobs.set(release.id, await jobOf(release, connectTo, options));
  const find = (ids: readonly string[]): Job[] => ids.flatMap((id) => jobs.get(id) ?? []);
  for (const { id, needs, follows } of saved.releases)
    Object.assign(jobs.get(id) as Job, { needs: find(needs), follows: find(follows) });
  return { name: saved.name, environment: saved.environment, jobs: [...jobs.values()], dropped: [], warnings: [] };
}
