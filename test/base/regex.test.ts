import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileRegex } from '../../src/base/regex.ts';
import { toNativePattern } from '../../src/base/regex-native.ts';
import { damaged, words } from '../template/functions/arguments.ts';
import { patternText, subjectText } from '../template/functions/cases.ts';

test.each([
  ['^a.c$', 'a\rc', true],
  ['^a$', 'a\n', false],
  ['\\s', '\u00a0', false],
  ['(?i)^É\\pL[[:digit:]]\\z', 'éx1', true],
  ['^\\Q(a\\E[(]$', '(a(', true],
  ['^.$', '😀', true],
])('%j on %j', (pattern, text, expected) => expect(compileRegex(pattern).test(text)).toBe(expected));

test.each(['(', '[^]', '[z-a]', 'a**', '(?=a)', '(?<=a)', '(a)\\1', '(?P<n>?:a)', 'a{2,1}'])(
  '%s is refused',
  (pattern) => {
    expect(() => compileRegex(pattern)).toThrow('error parsing regexp');
  },
);

test.each(['(a+)+$', '(a|a)*b', '(\\.[a.]+)*$', '(a*)?'])('%s never runs natively', (pattern) => {
  expect(toNativePattern(pattern)).toBeUndefined();
});

test.each(['(-?[^a-z\\d\\-])+-?', '[^a-zA-Z0-9-_.]+', '^[\\w-\\.]+$'])(
  '%s, from common charts, runs natively',
  (pattern) => {
    expect(toNativePattern(pattern).maxTextLength).toBeGreaterThan(1000);
  },
);

test('the more a pattern can backtrack, the shorter the texts that it runs natively on', () => {
  const longest = (pattern) => toNativePattern(pattern).maxTextLength;
  expect(longest('[^a-z]+')).toBe(Infinity);
  expect(longest('a*b')).toBeLessThan(10_000);
  expect(longest('a*a*a*a*a*a*b')).toBeLessThan(50);
  expect(longest('^([0-9]+)(\\.[0-9]+)?(-([0-9A-Za-z\\-]+(\\.[0-9A-Za-z\\-]+)*))?$')).toBeGreaterThan(20);
});

test('the native path finds what RE2 finds', () => {
  const found = (pattern, text) =>
    Array.from(compileRegex(pattern).matches(text), (match) => [
      match.start,
      match.end,
      match.group(1),
      match.group(2),
    ]);
  const patterns = damaged(patternText, words('( ) [ ] { } * ? \\ - ^ , 1')).filter(toNativePattern);
  fc.assert(
    // A flag that changes nothing keeps a pattern off the native path.
    fc.property(patterns, subjectText, (pattern, text) => {
      expect(found(pattern, text)).toEqual(found(`(?-i)${pattern}`, text));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
