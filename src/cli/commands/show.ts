import type { Command } from 'commander';
import { type ChartDescription, queryChartValues, showChart } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addSourceFlags, type ChartFlags, chartSourceFrom } from '../flags/chart.ts';
import { plain } from '../terminal.ts';

function line(text: string | undefined): string {
  return text === undefined ? '' : `${text}\n`;
}

function crdsOf({ crds }: ChartDescription): string {
  return crds.map((text) => line(text.startsWith('---') ? text : `---\n${text}`)).join('');
}

function allOf(chart: ChartDescription): string {
  const parts = [chart.definition, chart.values, chart.readme].filter((part) => part !== undefined);
  return parts.map(line).join('---\n') + crdsOf(chart);
}

const PARTS: readonly [name: string, summary: string, textOf: (chart: ChartDescription) => string][] = [
  ['chart', "Print a chart's Chart.yaml", ({ definition }) => line(definition)],
  ['values', "Print a chart's values.yaml", ({ values }) => line(values)],
  ['readme', "Print a chart's README", ({ readme }) => line(readme)],
  ['crds', "Print a chart's CustomResourceDefinitions", crdsOf],
  ['all', 'Print all of these', allOf],
];

export function define(command: Command): void {
  withExamples(command, 'davit show values acme/web > values.yaml');
  for (const [name, summary, textOf] of PARTS) {
    const part = command.command(name);
    if (name === 'values') part.option('--jsonpath <template>', "print only a part of them, such as '{.image.tag}'");
    withExamples(addSourceFlags(part), `davit show ${name} acme/web --version 2.1.0`)
      .description(summary)
      .argument('<chart>', 'a folder, an archive, repository/name, a URL or oci://...')
      .action(async (reference: string, flags: ChartFlags & { jsonpath?: string }) => {
        const source = chartSourceFrom(flags);
        const text = flags.jsonpath
          ? await queryChartValues(reference, flags.jsonpath, source)
          : textOf(await showChart(reference, source));
        // A file gets the chart's own bytes.
        process.stdout.write(process.stdout.isTTY ? plain(text.replaceAll('\r\n', '\n')) : text);
      });
  }
}
