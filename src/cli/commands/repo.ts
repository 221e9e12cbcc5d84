import { type Command, Option } from 'commander';
import {
  addRepository,
  DavitError,
  type IndexOptions,
  indexRepository,
  listRepositories,
  parseDuration,
  removeRepositories,
  updateRepositories,
} from '../../index.ts';
import { withExamples } from '../command.ts';
import { type CredentialFlags, passwordFrom } from '../credentials.ts';
import { showChartProgress } from '../download-progress.ts';
import { type AccessFlags, accessFrom, addCredentialFlags, addTlsFlags } from '../flags/chart.ts';
import { reportError } from '../report-error.ts';
import { addOutputFlag, formatTable, type OutputFormat, printAs } from '../table.ts';
import { inform, plain, print } from '../terminal.ts';

const TIMEOUT_HELP = 'give up after this long, such as 2m';
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function define(command: Command): void {
  withExamples(command, 'davit repo add acme https://charts.example.com', 'davit repo update');
  defineAdd(command.command('add'));
  defineUpdate(command.command('update').alias('up'));
  defineList(command.command('list').alias('ls'));

  withExamples(command.command('remove').alias('rm'), 'davit repo remove acme')
    .description('Forget repositories')
    .argument('<name...>')
    .action(async (names: string[]) => {
      await removeRepositories(names);
      for (const name of names) print(`"${plain(name)}" has been removed from your repositories`);
    });

  withExamples(command.command('index'), 'davit repo index ./public --url https://charts.example.com')
    .description('Write the index.yaml for a folder of chart archives')
    .argument('<folder>')
    .option('--url <url>', 'where the folder is served')
    .option('--merge <file>', 'keep the entries of this earlier index')
    .option('--json', 'write the index as JSON')
    .action(async (folder: string, flags: IndexOptions) => {
      inform(`Wrote ${await indexRepository(folder, { ...flags, onProgress: showChartProgress() })}`);
    });
}

function signalAfter(timeout: string | undefined): AbortSignal {
  const controller = new AbortController();
  const ms = Math.min(parseDuration(timeout ?? '0', '--timeout'), LONGEST_TIMER_MS);
  const giveUp = (): void => controller.abort(new DavitError('timeout', `the download took more than ${timeout}`));
  if (ms > 0) setTimeout(giveUp, ms).unref();
  return controller.signal;
}

function defineAdd(command: Command): void {
  type Flags = AccessFlags & CredentialFlags & { forceUpdate?: boolean; timeout?: string };
  withExamples(
    addTlsFlags(addCredentialFlags(command)),
    'davit repo add acme https://charts.example.com',
    'echo "$TOKEN" | davit repo add acme https://charts.example.com --username ci --password-stdin',
  )
    .description('Add a chart repository, for Helm too')
    .argument('<name>')
    .argument('<url>')
    .option('--password-stdin', 'read the password from standard input')
    .option('--force-update', 'replace a repository of that name')
    // Scripts pass these to Helm for what is always so here.
    .addOption(new Option('--allow-deprecated-repos').hideHelp())
    .addOption(new Option('--no-update').hideHelp())
    .option('--timeout <duration>', TIMEOUT_HELP)
    .action(async (name: string, url: string, flags: Flags) => {
      const options = { ...accessFrom(flags), password: await passwordFrom(flags), forceUpdate: flags.forceUpdate };
      const isNew = await addRepository(name, url, { ...options, signal: signalAfter(flags.timeout) });
      const outcome = isNew ? 'has been added to your repositories' : 'already exists with the same configuration';
      print(`"${plain(name)}" ${outcome}`);
    });
}

function defineUpdate(command: Command): void {
  withExamples(command, 'davit repo update', 'davit repo update acme')
    .description("Fetch the repositories' indexes again")
    .argument('[name...]', 'default: all of them')
    // Helm 3 needs it to do what is always done here.
    .addOption(new Option('--fail-on-repo-update-fail').hideHelp())
    .option('--timeout <duration>', TIMEOUT_HELP)
    .action(async (names: string[], { timeout }: { timeout?: string }) => {
      const updates = await updateRepositories(names, {
        signal: signalAfter(timeout),
        onProgress: showChartProgress(),
      });
      for (const { name, error } of updates) {
        if (error) reportError(error);
        else print(`Successfully got an update from the "${plain(name)}" chart repository`);
      }
      const failed = updates.filter(({ error }) => error).map(({ name }) => name);
      if (failed.length > 0) throw new DavitError('registry', `could not update ${failed.join(', ')}`);
    });
}

function defineList(command: Command): void {
  withExamples(addOutputFlag(command), 'davit repo list -o json')
    .description('List the repositories')
    .option('--no-headers', 'leave out the heading')
    .action(({ output, headers }: { output: OutputFormat; headers: boolean }) => {
      const repositories = listRepositories();
      const rows = repositories.map(({ name, url }) => [name, url]);
      if (output === 'table' && rows.length === 0) inform('no repositories to show');
      else printAs(output, repositories, () => formatTable(headers ? [['NAME', 'URL'], ...rows] : rows));
    });
}
