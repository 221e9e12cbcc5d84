import { timeLifeCycles } from '../life-cycle.mjs';
import { printTable, seconds, times, whole } from '../report.mjs';
import { LINKS } from '../test-bed.mjs';
import { CONTENDERS } from '../tools.mjs';
import { generated } from '../workloads.mjs';

/** davit alone, at ten times the size. */
export async function scaleSuite({ testBed, operations, repeats }) {
  const bed = await testBed();
  const settings = { tools: CONTENDERS.filter(({ name }) => name === 'davit'), link: LINKS[0], operations, repeats };
  const small = await timeLifeCycles(bed, { ...settings, workload: generated(500) });
  const large = await timeLifeCycles(bed, { ...settings, workload: generated(5000) });
  printTable(
    'davit with 500 and 5,000 objects',
    ['operation', '500 s', '5,000 s', 'growth', 'peak MB'],
    operations.map(({ name }) => {
      const [before, after] = [small[name].davit, large[name].davit];
      const memory = `${whole(before.megabytes)} / ${whole(after.megabytes)}`;
      return [name, seconds(before.ms), seconds(after.ms), times(after.ms / before.ms), memory];
    }),
  );
}
