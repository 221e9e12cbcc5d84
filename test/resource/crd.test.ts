import { expect, test } from 'vitest';
import { droppedByCrdChange } from '../../src/resource/crd.ts';

const text = { type: 'string' };
const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const map = (properties) => ({ type: 'object', properties });
const crd = (spec, served = true) => ({
  spec: { versions: [{ name: 'v1', served, schema: { openAPIV3Schema: map({ spec }) } }] },
});

test.each([
  ['an added field', map({ a: text }), map({ a: text, b: text }), []],
  ['a dropped field', map({ a: text, b: map({ c: text }) }), map({ a: text }), ['field spec.b of v1']],
  ['a field dropped from list items', { items: map({ a: text }) }, { items: map({}) }, ['field spec[].a of v1']],
  ['a field that is kept as unknown', map({ a: text }), open, []],
  ['a field that a map now covers', map({ a: text }), { additionalProperties: text }, []],
  ['unknown fields that are no longer kept', open, map({ a: text }), ['field spec.* of v1']],
])('%s', (_, before, after, dropped) => expect(droppedByCrdChange(crd(before), crd(after))).toEqual(dropped));

test('a version that is no longer served', () =>
  expect(droppedByCrdChange(crd(open), crd(open, false))).toEqual(['version v1']));
