import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/base/duration.ts';

test.each([
  ['0', 0],
  ['250ms', 250],
  ['1.5s', 1500],
  ['1h30m', 5_400_000],
])('reads %s', (text, ms) => expect(parseDuration(text, '--timeout')).toBe(ms));

test.each(['', '300', '5 m', '-1s', '5mx', '1d'])('refuses %j and names the setting', (text) => {
  expect(() => parseDuration(text, '--timeout')).toThrow(/--timeout must be a duration/);
});

test.each([
  [12, '12ms'],
  [1540, '1.5s'],
  [59_700, '1m'],
  [90_000, '1m30s'],
])('prints %d ms', (ms, text) => expect(formatDuration(ms)).toBe(text));
