import { timeLifeCycles } from '../life-cycle.mjs';
import { geometricMean } from '../measure.mjs';
import { printNote, printTable, seconds, speedUp, times, whole } from '../report.mjs';
import { generated } from '../workloads.mjs';

export async function deploySuite({ testBed, tools, workloads, operations, links, repeats }) {
  const bed = await testBed();
  const cells = [];
  for (const link of links) {
    // Not counted: it fills every tool's caches, as anyone's first deploy to a cluster does.
    await timeLifeCycles(bed, { tools, workload: generated(10), link, operations, repeats: 1 });
    for (const workload of workloads) {
      const results = await timeLifeCycles(bed, { tools, workload, link, operations, repeats });
      for (const [operation, byTool] of Object.entries(results)) {
        cells.push({ label: [workload.name, link.name, operation], byTool, ratio: speedUp(byTool) });
      }
    }
  }

  const names = tools.map(({ name }) => name);
  printTable(
    'Whole commands',
    ['workload', 'link', 'operation', ...names.map((name) => `${name} s`), 'speed-up', 'requests', 'peak MB'],
    cells.map(({ label, byTool, ratio }) => {
      const samples = Object.values(byTool);
      const each = (field) => samples.map((sample) => whole(sample[field])).join(' / ');
      return [...label, ...samples.map(({ ms }) => seconds(ms)), times(ratio), each('requests'), each('megabytes')];
    }),
  );
  const ratios = cells.map(({ ratio }) => ratio);
  printNote(
    `Requests and memory are for ${names.join(' / ')}. Speed-up over the faster Helm in ${cells.length} cells: ` +
      `geometric mean ${times(geometricMean(ratios))}, lowest ${times(Math.min(...ratios))}.`,
  );
}
