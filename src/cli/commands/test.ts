import { type Command, InvalidArgumentError } from 'commander';
import { parseDuration, type RunEvent, testRelease } from '../../index.ts';
import { type CommandContext, withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { acceptSilently } from '../flags/helm-only.ts';
import { addOutputFlag, type OutputFormat } from '../table.ts';
import { plain } from '../terminal.ts';
import { printLikeHelm } from '../views/helm-output.ts';
import { openProgress } from '../views/progress.ts';
import { headingText, releaseShape, testsText } from '../views/release-text.ts';
import { withCluster } from '../with-cluster.ts';

interface Flags extends ClusterFlags {
  output: OutputFormat;
  filter?: string[];
  timeout?: string;
  logs?: boolean;
  allowDataLoss?: boolean;
}

function collectFilters(text: string, earlier: readonly string[] = []): string[] {
  const filters = text.split(',');
  if (filters.every((filter) => /^!?name=./.test(filter))) return [...earlier, ...filters];
  throw new InvalidArgumentError("Write name=TEST to run a test, or '!name=TEST' to leave it out.");
}

export function define(command: Command, context: CommandContext): void {
  addOutputFlag(acceptSilently(command, '--hide-notes'))
    .argument('<name>', 'the name of the release')
    .option('--filter <filters>', "name=TEST runs only that test; '!name=TEST' leaves it out", collectFilters)
    .option('--timeout <duration>', 'how long each test may take (default: 5m)')
    .option('--logs', "print the tests' logs after the result, instead of with the progress")
    .option('--allow-data-loss', 'consent to recreating a test hook that holds data');
  addClusterFlags(command).action((release: string, flags: Flags) => run(release, flags, context));
  withExamples(command, 'davit test web -n shop', 'davit test web --filter name=web-smoke --timeout 1m');
}

async function run(release: string, flags: Flags, context: CommandContext): Promise<void> {
  const { filter = [], output, allowDataLoss } = flags;
  const named = (prefix: string): string[] =>
    filter.flatMap((text) => (text.startsWith(prefix) ? [text.slice(prefix.length)] : []));
  const timeoutMs = flags.timeout === undefined ? undefined : parseDuration(flags.timeout, '--timeout');
  const options = { release, only: named('name='), skip: named('!name='), timeoutMs, allowDataLoss };

  const logs = new Map<string, string>();
  const result = await withCluster(flags, (cluster) => {
    const view = openProgress('text');
    const onEvent = (event: RunEvent): void => {
      if (event.type === 'log' && flags.logs && output === 'table')
        logs.set(event.pod, `${logs.get(event.pod) ?? ''}${event.line}\n`);
      else if (event.type !== 'planned') view.onEvent(event);
    };
    return testRelease(cluster, { ...options, onEvent, signal: context.interrupt() }).finally(view.close);
  });
  const logsText = [...logs].map(([pod, text]) => `\nPOD LOGS: ${pod}\n${text}`).join('');
  printLikeHelm(output, releaseShape(result.release), () =>
    plain(headingText(result.release) + testsText(result.release) + logsText),
  );
  if (result.failure) throw result.failure;
}
