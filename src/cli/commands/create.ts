import type { Command } from 'commander';
import { type CreateOptions, createChart } from '../../index.ts';
import { withExamples } from '../command.ts';
import { plain, print } from '../terminal.ts';

export function define(command: Command): void {
  withExamples(command, 'davit create charts/web', 'davit create web --eta')
    .argument('<folder>', 'a new or empty folder, which gives the chart its name')
    .option('--eta', 'write Eta (JavaScript) templates instead of Go templates')
    .option('-p, --starter <chart>', "copy this chart: a name in Helm's starters folder, or a path")
    .action(async (folder: string, flags: CreateOptions) => {
      await createChart(folder, flags);
      print(`Created ${plain(folder)}`);
    });
}
