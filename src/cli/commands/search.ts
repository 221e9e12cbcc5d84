import type { Command } from 'commander';
import { DavitError, type SearchOptions, searchRepositories } from '../../index.ts';
import { withExamples } from '../command.ts';
import { showChartProgress } from '../download-progress.ts';
import { addColumnWidthFlag, addOutputFlag, formatTable, type OutputFormat, printAs } from '../table.ts';

interface Flags extends SearchOptions {
  output: OutputFormat;
  maxColWidth: number;
  failOnNoResult?: boolean;
}

const HEADING = ['NAME', 'CHART VERSION', 'APP VERSION', 'DESCRIPTION'];

export function define(command: Command): void {
  withExamples(command, 'davit search repo nginx');
  const repo = addColumnWidthFlag(addOutputFlag(command.command('repo')), 50);
  withExamples(repo, 'davit search repo nginx', 'davit search repo acme/web --versions --version ^2')
    .description('Search the names, descriptions and keywords in the repositories that you added')
    .argument('[keyword...]', 'default: list every chart')
    .option('-r, --regexp', 'the keyword is a regular expression')
    .option('-l, --versions', 'list every version, not only the newest')
    .option('--version <constraint>', 'only the versions that satisfy this')
    .option('--devel', 'consider pre-releases too')
    .option('--fail-on-no-result', 'exit with 1 if nothing is found')
    .action(async (words: string[], flags: Flags) => {
      const results = await searchRepositories(words.join(' '), { ...flags, onProgress: showChartProgress() });
      if (results.length === 0 && flags.failOnNoResult) throw new DavitError('registry', 'no results found');
      const data = results.map(({ name, version, appVersion, description }) => {
        return { name, version, app_version: appVersion, description };
      });
      printAs(flags.output, data, () =>
        data.length > 0 ? formatTable([HEADING, ...data.map(Object.values)], flags.maxColWidth) : 'No results found',
      );
    });
}
