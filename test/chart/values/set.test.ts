import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { render } from '../../../src/actions/render.ts';
import { isDavitError } from '../../../src/base/errors.ts';
import { valueToJson } from '../../../src/base/value-json.ts';
import { readValues } from '../../../src/chart/values/read.ts';
import { ValueSetter } from '../../../src/chart/values/set.ts';
import { scratchChart } from '../../support/files.ts';
import { helm4 } from '../../support/tools.ts';
import { failureOf, helmTemplate } from '../support.ts';

const read = async (input) => valueToJson((await readValues(input)).values);

test.for([
  [{ set: ['a.b=1,c[2]=x,d={1,x}'] }, { a: { b: 1 }, c: [null, null, 'x'], d: [1, 'x'] }],
  [
    { set: ['a=007,b=1.10,c=yes,d=TRUE,e=Null,f=-05,g='] },
    { a: '007', b: '1.10', c: 'yes', d: true, e: null, f: -5, g: '' },
  ],
  [{ set: ['a=9223372036854775807,b=9223372036854775808'] }, { a: 9223372036854775807n, b: '9223372036854775808' }],
  [{ set: ['a={}', 'b=[]', 'c=x=y'] }, { a: [''], b: '[]', c: 'x=y' }],
  [{ set: [String.raw`a\.b=x\,y`, String.raw`c=C:\dir\x`] }, { 'a.b': 'x,y', c: 'C:dirx' }],
  [{ set: ['a[0].b=1,a[0].c=2,m[1][0]=x'] }, { a: [{ b: 1, c: 2 }], m: [null, ['x']] }],
  [{ setString: ['a=1,b={true,2}'] }, { a: '1', b: ['true', '2'] }],
  [{ setJson: ['a={"b":[1,"}"]} ,c="x,y",d='] }, { a: { b: [1, '}'] }, c: 'x,y', d: null }],
  [{ values: [{ a: { b: 1 } }], setJson: [' {"a":{"c":2}}'] }, { a: { b: 1, c: 2 } }],
  [{ setLiteral: [String.raw`a.b=x,y=\z{}`] }, { a: { b: String.raw`x,y=\z{}` } }],
  [{ setString: ['a=str'], set: ['a=1'], setJson: ['a=2'] }, { a: 'str' }],
])('%o', async ([input, expected]) => {
  expect(await read(input)).toEqual(expected);
});

test('--set gives int64, and --set-json float64', async () => {
  const { values } = await readValues({ set: ['a=1234567'], setJson: ['b=1234567'] });
  expect([values.get('a'), values.get('b')]).toEqual([1234567n, 1234567]);
});

test('__proto__ and constructor are ordinary keys', async () => {
  const values = await read({ set: ['__proto__.a=1,constructor.b=2'], setJson: ['j={"__proto__":{"c":3}}'] });
  expect(JSON.stringify(values)).toBe('{"j":{"__proto__":{"c":3}},"__proto__":{"a":1},"constructor":{"b":2}}');
  expect({}).not.toHaveProperty('a');
});

test.for([
  [{ set: ['a'] }, 'a key has no value'],
  [{ set: ['a={x'] }, 'no closing }'],
  [{ set: ['a[0=x'] }, 'an index must be a number'],
  [{ set: ['a[-1]=x'] }, 'an index must be a number'],
  [{ set: ['a[65537]=x'] }, 'from 0 to 65536'],
  [{ set: ['a[0]b=x'] }, 'must be followed by'],
  [{ set: ['a=1,a.b=2'] }, 'not a map'],
  [{ set: ['a=1,a[0]=2'] }, 'not a list'],
  [{ set: [`${'a.'.repeat(31)}a=1`] }, 'more than 30 levels'],
  [{ set: [`a${'[0]'.repeat(50_000)}=1`] }, 'more than 30 levels'],
  [{ set: Array.from({ length: 100 }, (_, index) => `a${index}[65536]=1`) }, 'skip over'],
  [{ setJson: ['a=text'] }, 'not JSON'],
  [{ setJson: [`a=${'['.repeat(100_000)}${']'.repeat(100_000)}`] }, /not JSON|nested/],
  [{ setFile: ['a=/nonexistent'] }, 'cannot read /nonexistent'],
])('refuses bad input %#', async ([input, message]) => {
  const error = await failureOf(readValues(input));
  expect(isDavitError(error)).toBe(true);
  expect(error.message).toMatch(message);
});

test('an error shows no part of a value', async () => {
  const { message, hint } = await failureOf(readValues({ set: ['password=hunter,two'] }));
  expect(message).toBe('--set password=...: a key has no value, at character 19');
  expect(hint).toContain('\\,');
});

const FLAGS = { '--set': 'set', '--set-string': 'setString', '--set-json': 'setJson', '--set-literal': 'setLiteral' };
const flag = fc.constantFrom('--set', ...Object.keys(FLAGS));
const joined = (pieces, maxLength) => fc.array(fc.constantFrom(...pieces), { maxLength }).map((some) => some.join(''));
const noise = joined([...'ab.,=[]{}\\"01 -é', '[0]', '[1]', 'null', 'true'], 10);
const key = fc
  .tuple(fc.constantFrom('a', 'b', 'c\\.d'), joined(['.a', '.b', '[0]', '[2]'], 3))
  .map((parts) => parts.join(''));
const value = fc.oneof(noise, fc.constantFrom('', '0', '+1', '-0', '1.5', '{1,b}', '"s"', '[1, {"a":2}]', 'nULL'));
const pairs = fc
  .array(
    fc.tuple(key, value).map((pair) => pair.join('=')),
    { minLength: 1, maxLength: 2 },
  )
  .map(String);

test('any text gives values or a clear error', () => {
  const check = (name, text) => {
    try {
      new ValueSetter(new Map(), String).apply(name, text);
      return true;
    } catch (error) {
      return isDavitError(error, 'values');
    }
  };
  fc.assert(fc.property(flag, fc.oneof(noise, pairs, fc.string({ unit: 'binary' })), check), {
    seed: 1,
    numRuns: 20_000,
  });
});

describe.skipIf(!helm4)('against Helm', () => {
  test('generated flags give the same values and types, or fail alike', async () => {
    const chart = scratchChart({ 'templates/a.yaml': '# {{ printf "%#v" .Values }}' });
    const command = fc.array(fc.tuple(flag, fc.oneof({ arbitrary: pairs, weight: 4 }, noise)), {
      minLength: 1,
      maxLength: 2,
    });
    const numRuns = Number(process.env.DAVIT_TEST_RUNS ?? 150);
    for (const flags of fc.sample(command, { seed: 3, numRuns })) {
      // Helm silently drops a key whose [ is never closed; that is an error here.
      if (flags.some(([, text]) => /\[(?:\\]|[^\]])*$/.test(text))) continue;
      const started = helmTemplate([chart, ...flags.map(([name, text]) => `${name}=${text}`)]);
      const options = { chart, set: [], setString: [], setJson: [], setLiteral: [] };
      for (const [name, text] of flags) options[FLAGS[name]].push(text);
      const ours = await render(options).then(
        ({ output }) => String(output),
        () => '',
      );
      expect.soft(ours, JSON.stringify(flags)).toBe((await started).stdout);
    }
  });
});
