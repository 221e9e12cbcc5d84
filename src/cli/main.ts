import { Command } from 'commander';
import { version } from '../../package.json';
import { DavitError } from '../index.ts';
import { type CommandModule, withExamples } from './command.ts';
import { COMMAND_GROUPS } from './command-table.ts';
import { reportError } from './report-error.ts';
import { withoutSwitchValues } from './switch-values.ts';

function interrupt(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.once(name, () => controller.abort(new DavitError('aborted', `interrupted by ${name}`)));
  }
  return controller.signal;
}

async function main(args: readonly string[]): Promise<void> {
  const program = new Command('davit')
    .description('Deploy Helm charts to Kubernetes, with a plan you can trust')
    .version(version)
    .enablePositionalOptions();
  withExamples(program, 'davit plan web ./charts/web -n shop', 'davit deploy web ./charts/web -n shop');

  const wanted = args[0] === 'help' ? args[1] : args[0];
  for (const [heading, entries] of Object.entries(COMMAND_GROUPS)) {
    for (const { name, summary, aliases = [] } of entries) {
      const command = program.command(name).description(summary).aliases(aliases).helpGroup(heading);
      if (wanted !== name && !aliases.includes(wanted ?? '')) continue;
      const module: CommandModule = await import(`./commands/${name}.ts`);
      module.define(command, { interrupt });
    }
  }
  await program.parseAsync(withoutSwitchValues(args, program), { from: 'user' });
}

main(process.argv.slice(2)).catch((error: unknown) => {
  reportError(error);
  process.exitCode = 1;
});
