import { expect, test } from 'vitest';
import { parseQuantity } from '../../src/resource/quota-usage.ts';

test.for([
  ['0', 0],
  [5, 5],
  ['2k', 2000],
  ['1.5Ki', 1536],
  ['1.1G', 1_100_000_000],
  ['1E', 1e18],
  ['1E3', 1000],
  ['.5Ti', 2 ** 39],
  ['3000m', 3],
  ['1GB', undefined],
  [undefined, undefined],
])('the quantity %s is %s', ([text, number]) => {
  expect(parseQuantity(text)).toBe(number);
});
