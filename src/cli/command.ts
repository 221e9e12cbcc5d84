import type { Command } from 'commander';

export interface CommandContext {
  /** Aborts on Ctrl-C and SIGTERM. Asking for it makes the command responsible for stopping. */
  interrupt(): AbortSignal;
}

/** What each file in `commands/` exports: it adds arguments, flags, an example and the action. */
export interface CommandModule {
  define(command: Command, context: CommandContext): void;
}

export function withExamples(command: Command, ...examples: readonly string[]): Command {
  const heading = examples.length === 1 ? 'Example' : 'Examples';
  return command.addHelpText('after', `\n${heading}:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/** The parser of a flag that may be given several times. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
