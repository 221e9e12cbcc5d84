import {
  deploySavedStack,
  deployStack,
  planStack,
  planUninstallStack,
  type SavedStack,
  type StackOptions,
  type StackOverrides,
  type StackPlan,
  uninstallStack,
} from '../../index.ts';
import type { CommandContext } from '../command.ts';
import { type ClusterFlags, connectOptionsFrom } from '../flags/cluster.ts';
import { type DeployFlags, deployFrom } from '../flags/deploy.ts';
import type { OperationFlags } from '../flags/operation.ts';
import { print } from '../terminal.ts';
import type { Format } from '../views/show-plan.ts';
import { type StackFlags, selectionFrom } from './flags.ts';
import { showStackPlan, stackGraph } from './plan-view.ts';
import { runStack } from './run.ts';

type Flags = StackFlags & ClusterFlags & OperationFlags & { output: Format };

function optionsFrom(flags: Flags, given: StackOverrides): StackOptions {
  // Hooks are on unless a flag says otherwise, which must not overrule a file that turns them off.
  const overrides = { ...given, hooks: flags.hooks ? undefined : false };
  const { prune, parallel } = flags;
  return { ...selectionFrom(flags), connection: connectOptionsFrom(flags), overrides, prune, parallel };
}

function deployOptionsFrom(flags: Flags & DeployFlags): StackOptions {
  const { release: _release, chart: _chart, ...overrides } = deployFrom('', '', flags);
  return optionsFrom(flags, overrides);
}

function showDryRun(plan: StackPlan, format: Format): void {
  showStackPlan(plan, format);
  if (format === 'text') print('This was a dry run: nothing was changed.');
}

export async function planFile(flags: Flags & DeployFlags & { graph?: boolean; out?: string }): Promise<StackPlan> {
  const plan = await planStack({ ...deployOptionsFrom(flags), out: flags.out });
  if (flags.graph) print(stackGraph(plan));
  else showStackPlan(plan, flags.output);
  return plan;
}

export async function deployFile(flags: Flags & DeployFlags, context: CommandContext): Promise<void> {
  const options = deployOptionsFrom(flags);
  if (flags.dryRun) showDryRun(await planStack(options), flags.output);
  else await runStack(flags, context, (controls) => deployStack({ ...options, ...controls }));
}

export function deploySavedFile(
  saved: SavedStack,
  overrides: StackOverrides,
  flags: Flags,
  context: CommandContext,
): Promise<void> {
  const options = { connection: connectOptionsFrom(flags), overrides, parallel: flags.parallel };
  return runStack(flags, context, (controls) => deploySavedStack(saved, { ...options, ...controls }));
}

export async function uninstallFile(
  file: string,
  overrides: StackOverrides,
  flags: Flags,
  context: CommandContext,
): Promise<void> {
  const options = { ...optionsFrom(flags, overrides), file };
  if (flags.dryRun) showDryRun(await planUninstallStack(options), flags.output);
  else await runStack(flags, context, (controls) => uninstallStack({ ...options, ...controls }));
}
