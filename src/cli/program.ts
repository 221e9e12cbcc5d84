import { Command, type CommanderError } from 'commander';
import { version } from '../../package.json';
import { DavitError } from '../index.ts';
import { type CommandModule, withExamples } from './command.ts';
import { COMMAND_GROUPS } from './command-table.ts';
import { acceptGlobalFlags, GLOBAL_HELP, takeGlobalFlags } from './global-flags.ts';

/** A command line, with the one command that it names loaded. */
export interface Invocation {
  program: Command;
  /** The innermost command that the line names. */
  command: Command;
  /** The words that name it. */
  path: string[];
  /** All other words. */
  commandArgs: string[];
  /** `commandArgs`, without the global flags that stood before them. */
  rest: string[];
}

function interrupt(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => controller.abort(new DavitError('aborted', `interrupted by ${name}`)));
  }
  return controller.signal;
}

/** Commander's complaint in davit's form. The value of a misspelt flag is left out, as it could be a password. */
function usageError({ message }: CommanderError, path: readonly string[]): DavitError {
  const [, text = '', guess] = /^(?:error: )?(.*?)(?:\n\(Did you mean (.*)\?\))?$/s.exec(message) ?? [];
  const help = `see ${['davit', ...path].join(' ')} --help`;
  return new DavitError('usage', text.replace(/^(unknown option '--[^=]*)=.*/s, "$1'").replaceAll('\n', '\\n'), {
    hint: guess ? `did you mean ${guess}? Otherwise ${help}` : help,
  });
}

async function createProgram(wanted: string): Promise<Command> {
  const program = new Command('davit')
    .description('Deploy Helm charts to Kubernetes, with a plan you can trust')
    .version(version)
    .configureOutput({ outputError: () => {} })
    .enablePositionalOptions();
  program.addHelpText('after', GLOBAL_HELP);
  withExamples(program, 'davit plan web ./charts/web -n shop', 'davit deploy web ./charts/web -n shop');
  const entries = Object.entries(COMMAND_GROUPS).flatMap(([heading, group]) =>
    group.map((entry) => ({ heading, ...entry })),
  );
  const named = entries.find(({ name, aliases }) => name === wanted || aliases?.includes(wanted));
  // The other commands matter only to help and to a misspelt name.
  for (const { name, summary, aliases = [], heading } of named ? [named] : entries) {
    const command = program.command(name).description(summary).aliases(aliases).helpGroup(heading);
    if (!named) continue;
    const module: CommandModule = await import(`./commands/${name}.ts`);
    module.define(command, { interrupt });
  }
  return program;
}

/** Makes commander throw where it would exit: a `DavitError`, or its own error once it has printed help. */
function throwInsteadOfExit(command: Command, path: readonly string[]): void {
  command.exitOverride((error) => {
    throw error.exitCode === 0 || error.code === 'commander.help' ? error : usageError(error, path);
  });
  for (const child of command.commands) throwInsteadOfExit(child, [...path, child.name()]);
}

export async function loadProgram(args: readonly string[]): Promise<Invocation> {
  let [flags, rest] = takeGlobalFlags(args);
  // Commander's own help command knows no subcommands.
  if (rest[0] === 'help') rest = [...rest.slice(1), '--help'];
  const program = await createProgram(rest[0] ?? '');
  throwInsteadOfExit(program, []);

  const path: string[] = [];
  let command = program;
  while (command.commands.length > 0) {
    const [more, [word = '', ...after]] = takeGlobalFlags(rest);
    const child = command.commands.find((candidate) => [candidate.name(), ...candidate.aliases()].includes(word));
    if (!child) break;
    [command, flags, rest] = [child, [...flags, ...more], after];
    path.push(word);
  }
  if (command.commands.length === 0) acceptGlobalFlags(command);
  return { program, command, path, commandArgs: [...flags, ...rest], rest };
}
