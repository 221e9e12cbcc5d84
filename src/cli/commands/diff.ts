import type { Command } from 'commander';
import { diffRevisions } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { wholeNumber } from '../flags/operation.ts';
import { addOutputFlag, type OutputFormat } from '../table.ts';
import { colorsFor, print } from '../terminal.ts';
import { printLikeHelm } from '../views/helm-output.ts';
import { revisionDiffText } from '../views/revision-diff.ts';
import { withCluster } from '../with-cluster.ts';

interface Flags extends ClusterFlags {
  output: OutputFormat;
  exitCode?: boolean;
  showSecrets?: boolean;
}

export function define(command: Command): void {
  addOutputFlag(command)
    .argument('<name>', 'the name of the release')
    .argument('<revision>', 'the revision to compare from', wholeNumber)
    .argument('[other-revision]', 'the revision to compare with (default: the newest)', wholeNumber)
    .option('--exit-code', 'exit with 2 if they differ')
    .option('--show-secrets', 'do not mask secret values');
  addClusterFlags(command).action(run);
  withExamples(command, 'davit diff web 3 4 -n shop', 'davit diff web 3 --exit-code');
}

async function run(release: string, from: number, to: number | undefined, flags: Flags): Promise<void> {
  const { output, showSecrets, exitCode } = flags;
  const diff = await withCluster(flags, (cluster) => diffRevisions(cluster, { release, from, to, showSecrets }));
  if (output === 'table') print(revisionDiffText(diff, colorsFor(process.stdout)));
  else printLikeHelm(output, diff, () => '');
  if (exitCode && diff.hasChanges) process.exitCode = 2;
}
