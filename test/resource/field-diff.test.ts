import fc from 'fast-check';
import { apply_patch as applyPatch } from 'jsonpatch';
import { expect, test } from 'vitest';
import { describeChange, diffFields, toPatch } from '../../src/resource/field-diff.ts';

const { map } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 1, 'a', true),
    tie('map'),
    fc.array(tie('value'), { maxLength: 4 }),
    tie('named'),
  ),
  map: fc.dictionary(fc.constantFrom('a', 'b', 'c/d', 'e~f', ''), tie('value'), { noNullPrototype: true }),
  named: fc.array(
    fc.record({ name: fc.constantFrom('w', 'x', 'y', 'z'), value: tie('value') }, { noNullPrototype: true }),
    { maxLength: 4 },
  ),
}));

test('the patch turns one object into the other, and is empty for equal ones', () => {
  fc.assert(
    fc.property(map, map, (before, after) => {
      expect(applyPatch(before, toPatch(diffFields(before, after)))).toEqual(after);
      expect(diffFields(before, structuredClone(before))).toEqual([]);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('list items are paired by name', () => {
  const before = {
    env: [
      { name: 'A', value: '1' },
      { name: 'B', value: '2' },
    ],
  };
  const after = { env: [{ name: 'N' }, { name: 'B', value: '3' }] };
  expect(diffFields(before, after).map((change) => describeChange(change, before))).toEqual([
    'env[name=B].value',
    'env[name=A]',
    'env[name=N]',
  ]);
});
