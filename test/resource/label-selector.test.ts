import { expect, test } from 'vitest';
import { parseLabelSelector } from '../../src/resource/label-selector.ts';

const labels = { app: 'web', 'example.com/tier': 'front', empty: '' };

test.each([
  ['app=web', true],
  ['app == web, example.com/tier=front', true],
  ['app=web,example.com/tier=back', false],
  ['app!=web', false],
  ['missing!=web', true],
  ['app in (api, web)', true],
  ['missing in (web)', false],
  ['missing notin (web)', true],
  ['empty=', true],
  ['missing=', false],
  ['app,!missing', true],
  ['constructor', false],
])('%s is %s', (selector, expected) => {
  expect(parseLabelSelector(selector)(labels)).toBe(expected);
});

test.each(['', 'app=web,', '=web', 'app in web', 'app=a b', 'app=(web)'])('%j is refused', (selector) => {
  expect(() => parseLabelSelector(selector)).toThrow(/not a label selector/);
});
