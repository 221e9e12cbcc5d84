import type { Command } from 'commander';
import { buildDependencies, type DependencyOptions, listDependencies, updateDependencies } from '../../index.ts';
import { withExamples } from '../command.ts';
import { accessFrom, addAccessFlags, addVerifyFlags } from '../flags/chart.ts';
import { addColumnWidthFlag, addOutputFlag, formatTable, type OutputFormat, printAs } from '../table.ts';
import { inform, plain, print } from '../terminal.ts';

const HEADING = ['NAME', 'VERSION', 'REPOSITORY', 'STATUS'];

export function define(command: Command): void {
  withExamples(command, 'davit dependency update ./charts/web');
  defineFetch(command.command('update').alias('up'), updateDependencies).description(
    'Fetch the newest versions that Chart.yaml allows into charts/, and write Chart.lock',
  );
  defineFetch(command.command('build'), buildDependencies).description('Fetch the versions in Chart.lock into charts/');

  const list = addColumnWidthFlag(addOutputFlag(command.command('list').alias('ls')), 80);
  withExamples(list, 'davit dependency list ./charts/web')
    .description("List a chart's dependencies, and whether charts/ holds them")
    .argument('[chart]', 'its folder or archive', '.')
    .action(async (chart: string, { output, maxColWidth }: { output: OutputFormat; maxColWidth: number }) => {
      const dependencies = (await listDependencies(chart)).map((dependency) => ({ ...dependency }));
      const rows = dependencies.map(({ name, version, repository, status }) => [name, version, repository, status]);
      if (output === 'table' && rows.length === 0) inform(`${chart} has no dependencies`);
      else printAs(output, dependencies, () => formatTable([HEADING, ...rows], maxColWidth));
    });
}

function defineFetch(command: Command, fetch: typeof updateDependencies): Command {
  return withExamples(addAccessFlags(addVerifyFlags(command)), `davit dependency ${command.name()} ./charts/web`)
    .argument('[chart]', 'its folder', '.')
    .option('--skip-refresh', 'use the saved indexes of the repositories that you added')
    .action(async (chart: string, flags: DependencyOptions) => {
      const dependencies = await fetch(chart, { ...accessFrom(flags), skipRefresh: flags.skipRefresh });
      if (dependencies.length === 0) inform(`${chart} has no dependencies`);
      for (const { name, version, repository } of dependencies) {
        print(plain(repository ? `Saved ${name} ${version} from ${repository}` : `Kept charts/${name}`));
      }
    });
}
