import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  compareVersions,
  formatVersion,
  parseConstraint,
  parseVersion,
  satisfies,
} from '../../src/base/semver/index.ts';
import { rangeText, versionText } from '../template/functions/cases.ts';

test.each([
  ['>=1.19-0', 'v1.34.1-eks-1', '1.18.9'],
  ['>=1.19', '1.19.0', '1.34.1-eks-1'],
  ['>=1.0.0-0 <2.0.0', '1.5.0-a', '2.0.0'],
  ['>=1.2, <2', '1.3', 'v2'],
  ['=>1.2', '1.02.0', '1.1.9'],
  ['!=1.2.3', '1.2.4', '1.2.3+build'],
  ['>1.2', '1.3.0', '1.2.9'],
  ['<=1.x', '1.9.9', '2.0.0'],
  ['~1.2.3', '1.2.9', '1.3.0'],
  ['^0.2.3', '0.2.9', '0.3.0'],
  ['^0.0.3', '0.0.3', '0.0.4'],
  ['1.2 - 1.4 || 3', '3.5.0', '1.5.0'],
  ['*', '9.9.9', '1.0.0-a'],
])('%s takes %s and not %s', (range, inside, outside) => {
  const holds = (text) => satisfies(parseVersion(text), parseConstraint(range));
  expect([holds(inside), holds(outside)]).toEqual([true, false]);
});

test.each(['', 'a', '1.2.3.4', '1.0.0-01', '1.0.0-', ' 1', '18446744073709551616'])('%j is no version', (text) => {
  expect(parseVersion(text)).toBeUndefined();
});

test.each(['', '>>1', '1,', '>1<2', '1 ||', '1 '.repeat(300)])('%j is no range', (text) => {
  expect(parseConstraint(text)).toBeUndefined();
});

test('versions sort by precedence', () => {
  const sorted = ['1.0.0-2', '1.0.0-10', '1.0.0-a', '1.0.0-a.1', '1.0.0-a.b', '1.0.0', '1.9', '1.10', 'v2'];
  const versions = sorted.toReversed().map(parseVersion).sort(compareVersions);
  expect(versions.map(({ original }) => original)).toEqual(sorted);
});

test('any text is refused, or read as a version that its full form matches', () => {
  const anyOr = (likely) => fc.oneof(likely, fc.string());
  fc.assert(
    fc.property(anyOr(versionText), anyOr(rangeText), (text, range) => {
      const [version, constraint] = [parseVersion(text), parseConstraint(range)];
      if (!version) return;
      const full = formatVersion(version);
      expect(satisfies(version, parseConstraint(full))).toBe(true);
      if (constraint) expect(satisfies(parseVersion(full), constraint)).toBe(satisfies(version, constraint));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
