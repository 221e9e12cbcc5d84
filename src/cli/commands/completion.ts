import { Argument, type Command } from 'commander';
import { withExamples } from '../command.ts';
import { complete } from '../completion/complete.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import { print } from '../terminal.ts';

export function define(command: Command): void {
  command
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .argument('[words...]', 'for the script: print what could complete the last of these words')
    .usage('bash|zsh|fish')
    .action(async (shell: keyof typeof SCRIPTS, words: string[]) => {
      print(words.length === 0 ? SCRIPTS[shell] : (await complete(words)).join('\n'));
    });
  withExamples(
    command,
    'source <(davit completion bash)',
    'source <(davit completion zsh)',
    'davit completion fish | source',
  );
}
