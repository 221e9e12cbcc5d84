import { type Command, Option } from 'commander';
import { planUninstall, uninstall } from '../../index.ts';
import { type CommandContext, withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { addOperationFlags, addRunFlags, type OperationFlags, operationFrom } from '../flags/operation.ts';
import { runOperation } from '../run-operation.ts';
import { inform } from '../terminal.ts';
import { addFormatFlag, type Format, showDryRun } from '../views/show-plan.ts';
import { withCluster } from '../with-cluster.ts';

const CASCADES = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

interface Flags extends ClusterFlags, OperationFlags {
  output: Format;
  keepHistory?: boolean;
  ignoreNotFound?: boolean;
  cascade?: keyof typeof CASCADES;
}

export function define(command: Command, context: CommandContext): void {
  command.argument('<names...>', 'the releases');
  addOperationFlags(addRunFlags(addFormatFlag(command, 'json prints a line for each event')))
    .option('--keep-history', 'keep the records, so that the release can be rolled back')
    .option('--ignore-not-found', 'succeed if there is no such release')
    .addOption(
      new Option('--cascade <mode>', "what happens to the objects' dependents (default: background)").choices(
        Object.keys(CASCADES),
      ),
    );
  addClusterFlags(command).action((releases: string[], flags: Flags) => run(releases, flags, context));
  withExamples(command, 'davit uninstall web -n shop', 'davit uninstall web --dry-run');
}

async function run(releases: readonly string[], flags: Flags, context: CommandContext): Promise<void> {
  const { keepHistory, ignoreNotFound, cascade } = flags;
  const common = { ...operationFrom(flags), keepHistory, ignoreNotFound, cascade: cascade && CASCADES[cascade] };
  await withCluster(flags, async (cluster) => {
    for (const release of releases) {
      if (!flags.dryRun) {
        await runOperation(flags, context, (controls) => uninstall(cluster, { ...common, release, ...controls }));
        continue;
      }
      const plan = await planUninstall(cluster, { ...common, release });
      if (plan) showDryRun(plan, flags.output);
      else inform(`There is no release ${release}`);
    }
  });
}
