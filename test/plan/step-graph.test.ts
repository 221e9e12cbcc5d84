import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StepGraph } from '../../src/plan/step-graph.ts';

const SIZE = 8;
const edges = fc
  .array(fc.tuple(fc.nat(SIZE - 1), fc.nat(SIZE - 1)), { maxLength: 14 })
  .map((pairs) => pairs.filter(([a, b]) => a !== b));

const reaches = (from, to) => from === to || [...from.after.keys()].some((step) => reaches(step, to));

test('every hard edge holds, and a soft one is dropped only where it would close a cycle', () => {
  fc.assert(
    fc.property(edges, edges, (pairs, soft) => {
      const hard = pairs.map((pair) => [Math.max(...pair), Math.min(...pair)]);
      const graph = new StepGraph();
      const steps = Array.from({ length: SIZE }, (_, index) => graph.add({ type: 'gate', label: `step ${index}` }));
      for (const [later, earlier] of soft) graph.prefer(steps[later], steps[earlier], 'soft');
      for (const [later, earlier] of hard) graph.require(steps[later], steps[earlier], 'hard');

      const order = graph.finish();
      const comesAfter = ([later, earlier]) => order.indexOf(steps[later]) > order.indexOf(steps[earlier]);
      expect(order).toHaveLength(SIZE);
      expect(hard.every(comesAfter)).toBe(true);
      for (const [later, earlier] of soft)
        expect(comesAfter([later, earlier]) || reaches(steps[earlier], steps[later])).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});
