import { type Command, Option } from 'commander';
import { DavitError, planUninstall, uninstall } from '../../index.ts';
import { type CommandContext, withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { addOperationFlags, addRunFlags, type OperationFlags, operationFrom } from '../flags/operation.ts';
import { runOperation } from '../run-operation.ts';
import { addRemovalFlags, addSelectionFlags, refuseStackFlags, type StackFlags } from '../stack/flags.ts';
import { inform } from '../terminal.ts';
import { addFormatFlag, type Format, showDryRun } from '../views/show-plan.ts';
import { withCluster } from '../with-cluster.ts';

const CASCADES = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

interface Flags extends StackFlags, ClusterFlags, OperationFlags {
  output: Format;
  keepHistory?: boolean;
  ignoreNotFound?: boolean;
  cascade?: keyof typeof CASCADES;
}

export function define(command: Command, context: CommandContext): void {
  command.argument('[names...]', 'the releases; or those of a file, with --file');
  addOperationFlags(addRunFlags(addFormatFlag(command, 'json prints a line for each event')))
    .option('--keep-history', 'keep the records, so that the release can be rolled back')
    .option('--ignore-not-found', 'succeed if there is no such release')
    .addOption(
      new Option('--cascade <mode>', "what happens to the objects' dependents (default: background)").choices(
        Object.keys(CASCADES),
      ),
    );
  addRemovalFlags(addSelectionFlags(addClusterFlags(command), 'the davit.yaml whose releases to uninstall')).action(
    (releases: string[], flags: Flags) => run(releases, flags, context),
  );
  withExamples(
    command,
    'davit uninstall web -n shop',
    'davit uninstall web --dry-run',
    'davit uninstall --file davit.yaml -e staging',
  );
}

async function run(releases: readonly string[], flags: Flags, context: CommandContext): Promise<void> {
  const { keepHistory, ignoreNotFound, cascade } = flags;
  const common = { ...operationFrom(flags), keepHistory, ignoreNotFound, cascade: cascade && CASCADES[cascade] };
  if (releases.length === 0) {
    if (flags.file === undefined) {
      throw new DavitError('usage', 'uninstall needs the name of a release', {
        hint: 'give NAME, or --file davit.yaml for all releases of that file',
      });
    }
    return (await import('../stack/commands.ts')).uninstallFile(flags.file, common, flags, context);
  }
  refuseStackFlags(flags);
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
