import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GoInt } from '../../src/base/value.ts';
import { valueFromJson } from '../../src/base/value-json.ts';
import { readJson } from '../../src/yaml/read.ts';
import { writeJsonAsYaml, writeYaml, writeYamlPretty } from '../../src/yaml/write.ts';
import { helm4 } from '../support/tools.ts';
import { anyData } from './arbitraries.ts';
import { askHelm } from './helm.ts';

const value = (json) => valueFromJson(json, 'float64');
const samples = () => JSON.parse(JSON.stringify(fc.sample(anyData, { seed: 3, numRuns: 2000 })));

test.each([
  [['yes', '1e3', '0644', '12:30', '2024-01-02', ''], '- "yes"\n- "1e3"\n- "0644"\n- "12:30"\n- "2024-01-02"\n- ""\n'],
  [['a: b', '*a', "it's", '😀', 'a \nb'], `- 'a: b'\n- '*a'\n- it's\n- "\\U0001F600"\n- "a \\nb"\n`],
  [[1000000, 1234567.5, 0.00001, 1e21], '- 1000000\n- 1.2345675e+06\n- 1e-05\n- 1e+21\n'],
  [{ a: 'x\ny', b: 'x\n', c: '\n' }, 'a: |-\n  x\n  y\nb: |\n  x\nc: |2+\n\n'],
  [{ a10: 1, a2: 1, B: 1, 10: 1, 9: 1, _x: 1 }, '_x: 1\n"9": 1\n"10": 1\nB: 1\na2: 1\na10: 1\n'],
  [{ a: [{ b: [], c: {} }, [null]] }, 'a:\n- b: []\n  c: {}\n- - null\n'],
  [{ a: `${'word '.repeat(17)}end` }, `a: ${'word '.repeat(15)}word\n  word end\n`],
  [{ ['k'.repeat(129)]: 1 }, `? ${'k'.repeat(129)}\n: 1\n`],
])('writes %j', (json, expected) => expect(writeYaml(value(json))).toBe(expected));

test("keeps Go's integers and nil collections", () => {
  const list = [9007199254740993n, new GoInt(1000000), Object.assign([], { isNil: true })];
  expect(writeYaml(list)).toBe('- 9007199254740993\n- 1000000\n- null\n');
  expect(writeYamlPretty(new Map([['a', list]]))).toBe('a:\n  - 9007199254740993\n  - 1000000\n  - []\n');
});

test('refuses a value that contains itself, and one that is too large', () => {
  const cycle = new Map();
  cycle.set('a', cycle);
  let doubled = ['x'.repeat(10_000)];
  for (let level = 0; level < 40; level++) doubled = [doubled, doubled];
  for (const bad of [cycle, doubled]) expect(() => writeYaml(bad)).toThrow(expect.objectContaining({ code: 'limit' }));
});

test('plain data reads back the same', () => {
  const asFloats = (_, item) => (typeof item === 'bigint' ? Number(item) : item);
  for (const json of samples()) {
    expect(JSON.parse(JSON.stringify(readJson(writeJsonAsYaml({ json })), asFloats))).toEqual({ json });
  }
});

test.skipIf(!helm4).each([
  ['toYaml', writeYaml],
  ['toYamlPretty', writeYamlPretty],
])('generated values are written as by %s', async (name, write) => {
  const inputs = samples();
  const answers = await askHelm(`${name} .`, inputs);
  for (const [index, json] of inputs.entries()) {
    if (answers[index] === '') expect(() => write(value(json))).toThrow('cannot write');
    else expect(write(value(json)).replace(/\n$/, '')).toBe(answers[index]);
  }
});
