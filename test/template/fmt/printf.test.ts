import { expect, test } from 'vitest';
import { GoBytes, GoInt } from '../../../src/base/value.ts';
import { sprintf } from '../../../src/template/fmt/index.ts';

test.each([
  ['%s|%d|%v', [null, 3, null], '%!s(<nil>)|%!d(float64=3)|<nil>'],
  ['%s %s', ['a'], 'a %!s(MISSING)'],
  ['%s', ['a', new GoInt(1), null], 'a%!(EXTRA int=1, <nil>)'],
  ['%[2]s %[1]s %[3]s %', ['a', 'b'], 'b a %!s(BADINDEX) %!(NOVERB)'],
  ['%5s|%-5s|%.1s|%*s', ['é', 'b', '😀x', new GoInt(-3), 'c'], '    é|b    |😀|c  '],
  ['%05d|%+d|%#x|%o|%c|%U', [-42n, 1n, 255n, 8n, 233n, 233n], '-0042|+1|0xff|10|é|U+00E9'],
  ['%.0f %.0f %.2f %e', [2.5, 3.5, 0.125, 1234.5], '2 4 0.12 1.234500e+03'],
  ['%v %v %v %v', [999999, 1e6, 0.0001, 0.00001], '999999 1e+06 0.0001 1e-05'],
  ['%q %+q %x', ['é\n\udcff', 'é', 'é'], '"é\\n\\xff" "\\u00e9" c3a9'],
  [
    '%s %#v',
    [['a', 1], new Map([['k', [null]]])],
    '[a %!s(float64=1)] map[string]interface {}{"k":[]interface {}{interface {}(nil)}}',
  ],
  ['%[1]s %[1]v %[1]x', [new GoBytes(Buffer.from('hi'))], 'hi [104 105] 6869'],
])('%j', (format, operands, expected) => {
  expect(sprintf(format, operands)).toBe(expected);
});
