import { CommanderError } from 'commander';
import { DavitError } from '../index.ts';
import { takeGlobalFlags } from './global-flags.ts';
import { loadProgram } from './program.ts';
import { withoutSwitchValues } from './switch-values.ts';

/** How long a finished command's stray socket or timer may keep the process alive. */
const LINGER_MS = 200;

async function main(args: readonly string[]): Promise<void> {
  const [globalFlags, words] = takeGlobalFlags(args);
  if (words[0] && !words[0].startsWith('-')) (await import('./helm-commands.ts')).refuseHelmCommand(words, globalFlags);
  const { program, command, path, commandArgs, rest } = await loadProgram(
    words[0] === 'version' ? ['--version'] : args,
  );
  // With no command to take the global flags, the complaint should be about the command.
  const line = [...path, ...(command.commands.length > 0 ? rest : commandArgs)];
  await program.parseAsync(withoutSwitchValues(line, command), { from: 'user' });
}

async function fail(error: unknown): Promise<void> {
  process.exitCode = error instanceof CommanderError ? error.exitCode : 1;
  if (!(error instanceof CommanderError)) (await import('./report-error.ts')).reportError(error);
}

function exitWhenFlushed(): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}

// A reader that has left, as `head` does, is no error, and must not end a run that holds a release's lock.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE' || error.code === 'EIO' || process.exitCode) return;
  void fail(new DavitError('file', `cannot write the output: ${error.message}`, { hint: 'check where it goes' }));
});
// Opening stderr loads Node's networking, which a quiet command can do without.
const openStderr = Object.getOwnPropertyDescriptor(process, 'stderr')?.get as () => NodeJS.WriteStream;
Object.defineProperty(process, 'stderr', {
  get(): NodeJS.WriteStream {
    const value = openStderr().on('error', () => {});
    Object.defineProperty(process, 'stderr', { value });
    return value;
  },
});
// Unhandled rejections arrive here too.
process.on('uncaughtException', (error) => void fail(error).then(exitWhenFlushed));

// Node exits when nothing is left to wait for, and a command that never finished must not pass for a success.
function failUnfinished(): void {
  process.exitCode ||= 1;
}
process.once('exit', failUnfinished);

main(process.argv.slice(2))
  .catch(fail)
  .then(() => {
    process.off('exit', failUnfinished);
    setTimeout(exitWhenFlushed, LINGER_MS).unref();
  });
