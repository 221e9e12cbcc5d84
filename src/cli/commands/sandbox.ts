import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Command } from 'commander';
import { DavitError, messageOf, type Sandbox, type SandboxOptions, startSandbox, stopSandbox } from '../../index.ts';
import { type CommandContext, withExamples } from '../command.ts';
import { inform, plain, print } from '../terminal.ts';

type Flags = Pick<SandboxOptions, 'dir' | 'webhooks' | 'audit'>;

const DIR_HELP = "the sandbox's folder (default: one in davit's cache)";

function withPlaneFlags(command: Command): Command {
  return command
    .option('--webhooks', 'call admission webhooks, which you must serve yourself')
    .option('--audit', 'log requests to audit.log, beside the kubeconfig');
}

async function start(options: SandboxOptions): Promise<Sandbox> {
  const sandbox = await startSandbox({ ...options, onProgress: inform });
  inform('The sandbox is ready. Its control plane is real; its nodes are simulated, so containers do not run.');
  return sandbox;
}

function shellQuote(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The command's exit code, as a shell would give it. */
async function runAgainst({ kubeconfig }: Sandbox, program: string, args: readonly string[]): Promise<number> {
  // These would point Helm, and so davit, at some other cluster.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('HELM_KUBE'));
  const env = { ...Object.fromEntries(inherited), KUBECONFIG: kubeconfig };
  const child = spawn(program, args, { stdio: 'inherit', env });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      // A terminal sends Ctrl-C to the command too, and a second one would cut its cleaning up short.
      if (name !== 'SIGINT' || !process.stdin.isTTY) child.kill(name);
    });
  }
  const [code, signal] = await once(child, 'exit').catch((cause: unknown) => {
    throw new DavitError('usage', `cannot run ${program}: ${messageOf(cause)}`, { hint: 'check its name and PATH' });
  });
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}

export function define(command: Command, context: CommandContext): void {
  command.addHelpText('after', '\nThe control plane is real. The nodes are simulated: containers do not run.');
  withExamples(command, 'eval "$(davit sandbox up)"', 'davit sandbox run -- davit deploy web ./charts/web');

  const up = command.command('up').description('Start a sandbox and leave it running').option('--dir <dir>', DIR_HELP);
  withExamples(withPlaneFlags(up), 'eval "$(davit sandbox up)"').action(async (flags: Flags) => {
    const { dir, kubeconfig } = await start({ ...flags, detach: true, signal: context.interrupt() });
    inform(`Stop it with: davit sandbox down${flags.dir === undefined ? '' : ` --dir ${shellQuote(dir)}`}`);
    inform('Use it with:');
    print(`export KUBECONFIG=${plain(shellQuote(kubeconfig))}`);
  });

  const down = command.command('down').description('Stop a sandbox and remove its data');
  withExamples(down.option('--dir <dir>', DIR_HELP), 'davit sandbox down').action(async (flags: Flags) => {
    inform((await stopSandbox(flags)) ? 'The sandbox is stopped.' : 'No sandbox is running there.');
  });

  const run = command
    .command('run')
    .description('Run a command against a fresh sandbox, and stop it afterwards')
    .argument('<command>', 'run with KUBECONFIG set; its exit code is passed on')
    .argument('[args...]')
    .passThroughOptions();
  withExamples(withPlaneFlags(run), 'davit sandbox run -- davit deploy web ./charts/web').action(
    async (program: string, args: string[], flags: Flags) => {
      const sandbox = await start({ ...flags, signal: context.interrupt() });
      try {
        process.exitCode = await runAgainst(sandbox, program, args);
      } finally {
        await sandbox.stop();
      }
    },
  );
}
