import { prepareDeploy, readInputs } from '../actions/deploy.ts';
import { DavitError } from '../base/errors.ts';
import type { Cluster } from '../kube/types.ts';
import { chartOf, sharedCharts, suitedTo } from './charts.ts';
import type { Connect } from './connections.ts';
import { type Dropped, findDropped } from './dropped.ts';
import { withOverrides } from './file/layers.ts';
import { type Entry, idOf, loadStack, refuseDuplicates, type Stack } from './file/load.ts';
import { isInstalled, select } from './file/select.ts';
import { type Agenda, blame, type DeployJob, isDeploy, type Job, type RemovalJob } from './job.ts';
import { marksOf, otherOwner, refuseForeignRemoval, refuseForgottenEnvironment } from './marks.ts';
import { planJobs } from './plan-jobs.ts';
import type { StackOptions } from './types.ts';

/** Makes the jobs of a file's releases. */
class JobMaker {
  readonly #stack: Stack;
  readonly #options: StackOptions;
  readonly #loadChart = sharedCharts();

  constructor(stack: Stack, options: StackOptions) {
    this.#stack = stack;
    this.#options = options;
  }

  removal(entry: Entry, cluster: Cluster): RemovalJob {
    const options = withOverrides(entry.settings.uninstallOptions(), this.#options.overrides);
    return {
      ...this.#common(entry, cluster),
      action: 'uninstall',
      options,
      checkOwner: (latest) => refuseForeignRemoval(this.#stack, latest),
    };
  }

  deploy(entry: Entry, cluster: Cluster): DeployJob {
    const { overrides, signal, environment } = this.#options;
    const given = withOverrides(entry.settings.deployOptions(), overrides);
    const options = { ...given, labels: { ...given.labels, ...marksOf(this.#stack, entry) } };
    const chart = chartOf(this.#stack, entry);
    const inputs = this.#loadChart(chart, { signal, ...options.source }).then((loaded) =>
      readInputs(suitedTo(loaded, entry, { ...options, chart }), async () => loaded),
    );
    // Whoever needs them will see a failure.
    inputs.catch(() => {});
    return {
      ...this.#common(entry, cluster),
      action: 'deploy',
      options,
      inputs,
      prepare: async (session, ground, upcoming) => {
        const [latest] = ground.history;
        if (environment === undefined) refuseForgottenEnvironment(this.#stack, latest);
        const warnings = ground.warnings.concat(otherOwner(this.#stack, latest) ?? []);
        return prepareDeploy(session, { ...ground, warnings }, await inputs, {
          ...options,
          resetValues: true,
          upcoming,
        });
      },
    };
  }

  #common({ member, path }: Entry, cluster: Cluster): Omit<Job, 'action' | 'options'> {
    return { member, cluster, needs: [], follows: [], at: () => this.#stack.document.at(path) };
  }
}

/** Whichever of a namespace's releases comes first may create it. */
function shareNamespaces(deploys: readonly DeployJob[]): void {
  const placeOf = ({ cluster, member }: Job): string => `${cluster.server} ${member.namespace}`;
  const created = new Set(deploys.filter(({ options }) => options.createNamespace).map(placeOf));
  for (const job of deploys) if (created.has(placeOf(job))) job.options.createNamespace ??= true;
}

/** A release is deployed after what it needs, and removed after what needs it. Removals come last. */
function link(jobs: ReadonlyMap<Entry, Job>): void {
  const deploys = [...jobs.values()].filter(isDeploy);
  for (const [entry, job] of jobs) {
    for (const needed of entry.needs.flatMap((need) => jobs.get(need) ?? [])) {
      if (!isDeploy(needed)) needed.needs.push(job);
      else if (isDeploy(job)) job.needs.push(needed);
    }
    if (!isDeploy(job)) job.follows = deploys;
  }
}

/** What a dropped release needed is no longer known. So they go one by one, and only once all else has succeeded. */
function pruneJobs(
  dropped: readonly Dropped[],
  others: readonly Job[],
  { overrides = {} }: StackOptions,
): RemovalJob[] {
  const jobs: RemovalJob[] = [];
  for (const { member, cluster } of dropped) {
    const needs = jobs.length > 0 ? jobs.slice(-1) : [...others];
    jobs.push({ action: 'prune', member, cluster, options: overrides, needs, follows: [] });
  }
  return jobs;
}

async function connectAll(stack: Stack, selected: readonly Entry[], connectTo: Connect): Promise<Map<Entry, Cluster>> {
  const clusters = new Map<Entry, Cluster>();
  for (const entry of selected) {
    const { member, settings } = entry;
    const cluster = await connectTo(member.context).catch((error: unknown) => {
      throw member.context ? blame(error, { member, at: () => stack.document.at(settings.pathOf('context')) }) : error;
    });
    clusters.set(entry, cluster);
  }
  refuseDuplicates(stack.document, selected, (entry) => `${clusters.get(entry)?.server} ${idOf(entry.member, false)}`);
  return clusters;
}

/** Plans what deploying the file takes or, with `uninstall`, removing all of it. */
export async function planAgenda(
  options: StackOptions,
  connectTo: Connect,
  goal: 'deploy' | 'uninstall',
): Promise<Agenda> {
  const stack = loadStack(options);
  if (options.prune && !stack.name) {
    throw new DavitError('usage', 'only a file with a name can be pruned', {
      at: { file: stack.document.file },
      hint: 'give it a name and deploy it once, which marks its releases',
    });
  }
  const selected = select(stack, options);
  const clusters = await connectAll(stack, selected, connectTo);
  // Asked for now, so that the answers come while charts are read. Whoever needs them will see a failure.
  for (const cluster of new Set(clusters.values())) cluster.discovery({ signal: options.signal }).catch(() => {});
  const warnings: string[] = [];
  const searching = findDropped(stack, selected, connectTo, options, warnings);
  searching.catch(() => {});

  const maker = new JobMaker(stack, options);
  const byEntry = new Map<Entry, Job>();
  for (const [entry, cluster] of clusters) {
    const stays = goal === 'deploy' && isInstalled(entry);
    byEntry.set(entry, stays ? maker.deploy(entry, cluster) : maker.removal(entry, cluster));
  }
  link(byEntry);
  const jobs = [...byEntry.values()];
  shareNamespaces(jobs.filter(isDeploy));

  // The search goes through the records of the whole cluster, so only pruning waits for it.
  if (options.prune) jobs.push(...pruneJobs(await searching, jobs, options));
  await planJobs(jobs, options.signal);
  const dropped = options.prune ? [] : (await searching).map(({ member }) => member);
  return { name: stack.name, environment: stack.environment, jobs, dropped, warnings };
}
