import type { Command } from 'commander';
import {
  formatRecordTime,
  type ListOptions,
  listReleases,
  type ReleaseStatus,
  type RevisionSummary,
} from '../../index.ts';
import { withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { acceptSilently } from '../flags/helm-only.ts';
import { wholeNumber } from '../flags/operation.ts';
import { addOutputFlag, formatTable, type OutputFormat } from '../table.ts';
import { inform, plain, warn } from '../terminal.ts';
import { linesOf, printLikeHelm, warnOfDamage } from '../views/helm-output.ts';
import { withCluster } from '../with-cluster.ts';

const STATES = {
  deployed: ['deployed'],
  failed: ['failed'],
  pending: ['pending-install', 'pending-upgrade', 'pending-rollback'],
  superseded: ['superseded'],
  uninstalled: ['uninstalled'],
  uninstalling: ['uninstalling'],
} satisfies Record<string, ReleaseStatus[]>;
const HEADING = ['NAME', 'NAMESPACE', 'REVISION', 'UPDATED', 'STATUS', 'CHART', 'APP VERSION'];
/** As Go prints a time. */
const LONG_TIME = '2006-01-02 15:04:05.999999999 -0700 MST';

type State = keyof typeof STATES;

interface Flags
  extends ClusterFlags,
    Pick<ListOptions, 'allNamespaces' | 'filter' | 'selector' | 'reverse' | 'offset' | 'max'>,
    Partial<Record<State, boolean>> {
  output: OutputFormat;
  all?: boolean;
  date?: boolean;
  short?: boolean;
  headers: boolean;
  timeFormat?: string;
}

export function define(command: Command): void {
  addOutputFlag(acceptSilently(command, '-a, --all'))
    .option('-A, --all-namespaces', 'list the releases of all namespaces')
    .option('-f, --filter <regex>', 'only releases whose name matches')
    .option('-l, --selector <labels>', 'only releases whose labels match, as in team=shop');
  for (const state of Object.keys(STATES)) command.option(`--${state}`, `show ${state} releases`);
  command
    .option('-d, --date', 'sort by date, oldest first')
    .option('-r, --reverse', 'reverse the order')
    .option('-m, --max <count>', 'the most to show; 0 is no limit', wholeNumber, 256)
    .option('--offset <count>', 'skip so many at the start', wholeNumber)
    .option('-q, --short', 'print names only')
    .option('--no-headers', "leave out the table's heading")
    .option('--time-format <layout>', 'a Go time layout, such as "2006-01-02 15:04"');
  addClusterFlags(command).action(run);
  withExamples(command, 'davit list -n shop', 'davit list -A --failed --pending -o json');
}

async function run(flags: Flags): Promise<void> {
  const { allNamespaces, filter, selector, reverse, offset = 0, max, date: byDate, short: brief } = flags;
  const statuses = (Object.keys(STATES) as State[]).flatMap((state) =>
    flags[state] && !flags.all ? STATES[state] : [],
  );
  const { releases, total } = await withCluster(flags, (cluster) => {
    if (allNamespaces) inform('Listing all namespaces');
    return listReleases(cluster, { allNamespaces, filter, selector, reverse, offset, max, byDate, brief, statuses });
  });
  warnOfDamage(releases);
  if (max && total > offset + max) warn(`showing ${releases.length} of ${total} releases; --max 0 shows all`);
  show(releases, flags);
}

function show(releases: readonly RevisionSummary[], { output, short, headers, timeFormat }: Flags): void {
  if (short) {
    const names = releases.map(({ name }) => name);
    printLikeHelm(output, names, () => plain(linesOf(names)));
    return;
  }
  const entries = releases.map(({ name, namespace, revision, updated, status, chart, appVersion }) => ({
    name,
    namespace,
    revision: String(revision),
    updated: formatRecordTime(updated, timeFormat || LONG_TIME) ?? '-',
    status,
    chart,
    app_version: appVersion,
  }));
  const rows = [...(headers ? [HEADING] : []), ...entries.map((entry) => Object.values(entry))];
  printLikeHelm(output, entries, () => (rows.length > 0 ? `${formatTable(rows)}\n` : ''));
}
