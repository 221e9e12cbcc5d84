import type { Command } from 'commander';
import { type Plan, plan } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addDeployFlags, type DeployFlags } from '../flags/deploy.ts';
import { addStackRunFlags, oneReleaseFrom } from '../stack/deploy-flags.ts';
import type { StackFlags } from '../stack/flags.ts';
import { inform, print } from '../terminal.ts';
import { planGraph } from '../views/plan-graph.ts';
import { addFormatFlag, type Format, showPlan } from '../views/show-plan.ts';
import { withCluster } from '../with-cluster.ts';

interface Flags extends DeployFlags, StackFlags {
  output: Format;
  exitCode?: boolean;
  graph?: boolean;
  out?: string;
}

const HAS_CHANGES = 2;

export function define(command: Command): void {
  command
    .argument('[name]', 'the name of the release; without it, the releases of davit.yaml')
    .argument('[chart]', 'a folder, a .tgz, repo/name, an https or oci URL, or plain manifests (a file, a folder, -)');
  addFormatFlag(command, 'the form of the plan')
    .option('--exit-code', 'exit with 0 for no change, 2 for changes and 1 for an error')
    .option('--graph', 'print the order of the steps, as Mermaid')
    .option('--out <file>', 'save the plan for davit deploy --plan; the file holds secrets');
  addStackRunFlags(addDeployFlags(command)).action(run);
  withExamples(
    command,
    'davit plan web ./charts/web -n shop -f production.yaml',
    'davit plan web ./charts/web --out web.plan -o markdown',
    'davit plan -e production --exit-code',
  );
}

async function planOne(release: string, chart: string | undefined, flags: Flags): Promise<Plan> {
  const options = { ...oneReleaseFrom(release, chart, flags), out: flags.out };
  const result = await withCluster(flags, (cluster) => plan(cluster, options));
  if (flags.graph) print(planGraph(result));
  else showPlan(result, flags.output);
  return result;
}

async function run(release: string | undefined, chart: string | undefined, flags: Flags): Promise<void> {
  const result =
    release === undefined
      ? await (await import('../stack/commands.ts')).planFile(flags)
      : await planOne(release, chart, flags);
  if (flags.out)
    inform(`Saved the plan to ${flags.out}. It holds secrets in clear, so only you may read it (mode 0600).`);
  if (flags.exitCode && result.hasChanges) process.exitCode = HAS_CHANGES;
}
