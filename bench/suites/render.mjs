import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from '../../scripts/test-tools.mjs';
import { compare, geometricMean, median } from '../measure.mjs';
import { printNote, printTable, progress, speedUp, times, whole } from '../report.mjs';

/** A line of cases.tsv is a chart's name, a tab, and its values files or `-`. */
function readCases(folder) {
  const lines = readFileSync(join(folder, 'cases.tsv'), 'utf8').trim().split('\n');
  return lines.map((line) => {
    const [chart, values] = line.split('\t');
    const files = values === '-' ? [] : values.split(' ');
    const flags = ['-n', 'demo', '--kube-version', '1.34.3', '--include-crds'];
    const args = [
      'rel',
      join(folder, `${chart}.tgz`),
      ...flags,
      ...files.flatMap((file) => ['-f', join(folder, file)]),
    ];
    return { chart, label: [chart, ...files.map((file) => file.split('/').at(-1))].join(' '), args };
  });
}

export async function renderSuite({ tools, charts, repeats, env }) {
  if (!TOOLS.realCharts.path) return printNote('The render suite needs DAVIT_TEST_CHARTS.');
  const results = [];
  for (const { chart, label, args } of readCases(TOOLS.realCharts.path)) {
    if (charts && !charts.includes(chart)) continue;
    const byTool = await compare(tools, repeats, (tool) => [...tool.render, ...args], env);
    const ratio = speedUp(byTool);
    progress(`render ${label}: ${times(ratio)}`);
    results.push({ label, byTool, ratio, helmMs: ratio * byTool.davit?.ms });
  }

  const header = (first) => [first, ...tools.map(({ name }) => `${name} ms`), 'speed-up'];
  const row = (label, some) => [
    label,
    ...tools.map(({ name }) => whole(median(some.map(({ byTool }) => byTool[name].ms)))),
    times(geometricMean(some.map(({ ratio }) => ratio))),
  ];
  const rows = (some) => some.map((result) => row(result.label, [result]));
  const slowest = results.toSorted((a, b) => b.helmMs - a.helmMs).slice(0, 10);
  const worst = results.toSorted((a, b) => a.ratio - b.ratio).slice(0, 5);
  printTable('Render: median times, and the geometric mean of the speed-ups', header('cases'), [
    row(`all ${results.length}`, results),
    row(`the ${slowest.length} that Helm is slowest on`, slowest),
  ]);
  printTable('Render: where Helm is slowest', header('case'), rows(slowest));
  printTable('Render: where davit gains least', header('case'), rows(worst));
}
