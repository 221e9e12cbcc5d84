import type { Command } from 'commander';
import { formatRecordTime, releaseHistory } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { wholeNumber } from '../flags/operation.ts';
import { addOutputFlag, formatTable, type OutputFormat } from '../table.ts';
import { printLikeHelm, SHORT_TIME, warnOfDamage } from '../views/helm-output.ts';
import { withCluster } from '../with-cluster.ts';

const HEADING = ['REVISION', 'UPDATED', 'STATUS', 'CHART', 'APP VERSION', 'DESCRIPTION'];

interface Flags extends ClusterFlags {
  output: OutputFormat;
  max: number;
}

export function define(command: Command): void {
  addOutputFlag(command)
    .argument('<name>', 'the name of the release')
    .option('--max <count>', 'only so many of the newest revisions; 0 is no limit', wholeNumber, 256);
  addClusterFlags(command).action(run);
  withExamples(command, 'davit history web -n shop', 'davit history web --max 3 -o json');
}

async function run(release: string, flags: Flags): Promise<void> {
  const revisions = await withCluster(flags, (cluster) => releaseHistory(cluster, { release, max: flags.max }));
  warnOfDamage(revisions);
  const entries = revisions.map(({ revision, updated, status, chart, appVersion, description }) => ({
    revision,
    updated: formatRecordTime(updated),
    status,
    chart,
    app_version: appVersion,
    description,
  }));
  const rows = entries.map((entry) =>
    Object.values({ ...entry, updated: formatRecordTime(entry.updated, SHORT_TIME) ?? '-' }),
  );
  printLikeHelm(flags.output, entries, () => `${formatTable([HEADING, ...rows])}\n`);
}
