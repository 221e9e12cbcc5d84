import type { Command } from 'commander';
import { DavitError, deploy, deploySaved, plan, readAnySavedPlan } from '../../index.ts';
import { type CommandContext, withExamples } from '../command.ts';
import { addDeployFlags, type DeployFlags } from '../flags/deploy.ts';
import { addRunFlags, revisionFrom } from '../flags/operation.ts';
import { runOperation } from '../run-operation.ts';
import { addStackRunFlags, oneReleaseFrom } from '../stack/deploy-flags.ts';
import type { StackFlags } from '../stack/flags.ts';
import { addFormatFlag, type Format, showDryRun } from '../views/show-plan.ts';
import { withCluster } from '../with-cluster.ts';

interface Flags extends DeployFlags, StackFlags {
  output: Format;
  plan?: string;
}

/** Besides those of the connection, the flags that cannot change what a saved plan does to objects. */
const WITH_SAVED_PLAN =
  /^(plan|output|confirm|timeout|logs|forceUnlock|showSecrets|allowDataLoss|historyMax|cleanupOnFail|rollbackOnFailure|atomic|hideNotes|debug|kube.*|concurrency|parallel|qps|burstLimit|namespace)$/;

export function define(command: Command, context: CommandContext): void {
  command
    .argument('[name]', 'the name of the release; without it, the releases of davit.yaml')
    .argument('[chart]', 'a folder, a .tgz, repo/name, an https or oci URL, or plain manifests (a file, a folder, -)');
  addRunFlags(addFormatFlag(command, 'json prints a line for each event')).option(
    '--plan <file>',
    'run a plan that davit plan --out saved',
  );
  addStackRunFlags(addDeployFlags(command)).action(
    (release: string | undefined, chart: string | undefined, flags: Flags) =>
      flags.plan === undefined
        ? deployChart(release, chart, flags, context)
        : deployPlan(flags.plan, command, flags, context),
  );
  withExamples(
    command,
    'davit deploy web ./charts/web -n shop --create-namespace -f production.yaml',
    'davit deploy web ./charts/web --set image.tag=v2 --rollback-on-failure',
    'davit deploy --plan web.plan',
    'davit deploy -e production -l tier=front --include-needs',
  );
}

async function deployChart(
  release: string | undefined,
  chart: string | undefined,
  flags: Flags,
  context: CommandContext,
): Promise<void> {
  if (release === undefined) return (await import('../stack/commands.ts')).deployFile(flags, context);
  const options = oneReleaseFrom(release, chart, flags);
  await withCluster(flags, async (cluster) => {
    if (flags.dryRun) showDryRun(await plan(cluster, options), flags.output);
    else await runOperation(flags, context, (controls) => deploy(cluster, { ...options, ...controls }));
  });
}

async function deployPlan(file: string, command: Command, flags: Flags, context: CommandContext): Promise<void> {
  const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  const excess = command.args[0] ?? given.find((option) => !WITH_SAVED_PLAN.test(option.attributeName()))?.long;
  if (excess)
    throw new DavitError('usage', `--plan runs exactly what was saved, so it cannot take ${excess}`, {
      hint: 'give it to davit plan instead',
    });

  const { timeoutMs, logs, forceUnlock, showSecrets, allowDataLoss, historyMax, cleanupOnFail } = revisionFrom(flags);
  const options = {
    timeoutMs,
    logs,
    forceUnlock,
    showSecrets,
    allowDataLoss,
    historyMax,
    cleanupOnFail,
    rollbackOnFailure: flags.rollbackOnFailure,
  };
  const saved = readAnySavedPlan(file);
  const namespaces = ('releases' in saved ? saved.releases : [saved.release]).map(({ namespace }) => namespace);
  const other = namespaces.find((namespace) => namespace !== (flags.namespace ?? namespace));
  if (other) throw new DavitError('usage', `the plan is for namespace ${other}`, { hint: 'drop -n' });
  if ('releases' in saved)
    return (await import('../stack/commands.ts')).deploySavedFile(saved, options, flags, context);
  await withCluster({ ...flags, namespace: saved.release.namespace }, (cluster) =>
    runOperation(flags, context, (controls) => deploySaved(cluster, saved, { ...options, ...controls })),
  );
}
