import { expect, test } from 'vitest';
import { splitManifests } from '../../src/yaml/split.ts';

test.each([
  ['', []],
  [' \n---\n\n', []],
  [
    '\n\na: 1  \n\n---  \n\n  b: 2\n\n',
    [
      ['a: 1', 3],
      ['b: 2\n\n', 7],
    ],
  ],
  [
    '---\na: 1\n--- # c\nb: 2\n---c: 3',
    [
      ['a: 1', 2],
      ['# c\nb: 2', 3],
      ['c: 3', 5],
    ],
  ],
  [
    'a: 1\n---\n---\nb: 2',
    [
      ['a: 1', 1],
      ['---\nb: 2', 3],
    ],
  ],
  ['a: |\n  ---\n  x\n', [['a: |\n  ---\n  x\n', 1]]],
  [
    'a: 1\r\n---\r\nb: 2\r\n',
    [
      ['a: 1', 1],
      ['b: 2\r\n', 3],
    ],
  ],
  [
    'a: |+\n  x\n\n---\nb: 2',
    [
      ['a: |+\n  x\n\n', 1],
      ['b: 2', 5],
    ],
  ],
  [
    'a: |+\n  x\nb: 1\n\n---\nc: 2',
    [
      ['a: |+\n  x\nb: 1', 1],
      ['c: 2', 6],
    ],
  ],
])('splits %j', (text, expected) => {
  expect(splitManifests(text).map((document) => [document.text, document.line])).toEqual(expected);
});
