import { expect, test } from 'vitest';
import { formatTable } from '../../src/cli/table.ts';

test('pads each column to its widest cell, counting characters', () => {
  expect(
    formatTable([
      ['NAME', 'N'],
      ['😀', 123],
    ]),
  ).toBe('NAME\tN  \n😀   \t123');
});

test('cuts long cells, unless the width is 0', () => {
  expect([6, 0].map((width) => formatTable([['abcdefg', 'abcdef']], width))).toEqual([
    'abc...\tabcdef',
    'abcdefg\tabcdef',
  ]);
});

test('a cell cannot add a row or a column, or steer the terminal', () => {
  expect(formatTable([['a\tb\nc\x1b[2J']])).toBe('a b c\\u001b[2J');
});
