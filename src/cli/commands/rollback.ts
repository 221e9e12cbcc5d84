import type { Command } from 'commander';
import { planRollback, rollback } from '../../index.ts';
import { type CommandContext, withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { addRevisionFlags, addRunFlags, type RevisionFlags, revisionFrom, wholeNumber } from '../flags/operation.ts';
import { runOperation } from '../run-operation.ts';
import { addFormatFlag, type Format, showDryRun } from '../views/show-plan.ts';
import { withCluster } from '../with-cluster.ts';

interface Flags extends ClusterFlags, RevisionFlags {
  output: Format;
}

export function define(command: Command, context: CommandContext): void {
  command
    .argument('<name>', 'the name of the release')
    .argument('[revision]', 'default: the last good revision before the current one', wholeNumber);
  addClusterFlags(addRevisionFlags(addRunFlags(addFormatFlag(command, 'json prints a line for each event'))));
  withExamples(command, 'davit rollback web -n shop', 'davit rollback web 3 --dry-run');

  command.action(async (release: string, revision: number | undefined, flags: Flags) => {
    const options = { ...revisionFrom(flags), release, revision };
    await withCluster(flags, async (cluster) => {
      if (flags.dryRun) showDryRun(await planRollback(cluster, options), flags.output);
      else
        await runOperation({ ...flags, hideNotes: true }, context, (controls) =>
          rollback(cluster, { ...options, ...controls }),
        );
    });
  });
}
