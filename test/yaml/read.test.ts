import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { construct } from '../../src/yaml/construct.ts';
import { parseTree } from '../../src/yaml/parse.ts';
import { readQuickly } from '../../src/yaml/quick.ts';
import { helmWording, readJson, readJsonDocuments, readValue, readValueDocuments } from '../../src/yaml/read.ts';
import { JSON_SHAPE } from '../../src/yaml/shapes.ts';
import { helm4 } from '../support/tools.ts';
import { numberLike, yamlLines, yamlSoup } from './arbitraries.ts';
import { askHelm } from './helm.ts';

const readFully = (text) => construct(parseTree({ text, file: 'f' }), JSON_SHAPE);

function failure(text) {
  try {
    readJson(text, 'f.yaml');
  } catch (error) {
    return error;
  }
}

const READINGS = [
  ['a: [yes, n, On, OFF, ~, Null, "yes", tRUE]', { a: [true, false, true, false, null, null, 'yes', 'tRUE'] }],
  ['a: [0644, 0o17, 0089, 1_000, 1e3, 1.10, 0x1F, -0b11, .5]', { a: [420, 15, 89, 1000, 1000, 1.1, 31, -3, 0.5] }],
  ['a: 2024-01-02\nb: 12:30\nc: 1e999\nd: 1.2.3', { a: '2024-01-02', b: '12:30', c: '1e999', d: '1.2.3' }],
  ['y: 1\n0x10: 2\n1e6: 3\n3.14159265358: 4', { true: 1, 16: 2, '1e+06': 3, '3.1415927': 4 }],
  ['a: {x: 1}\na: {z: 2}', { a: { z: 2 } }],
  ['b: &b {x: 1, z: 1}\nc:\n  x: 2\n  <<: *b\n  z: 3', { b: { x: 1, z: 1 }, c: { x: 1, z: 3 } }],
  ['<<: [{a: 1}, {a: 2, b: 2}]\n"<<": 3', { a: 1, b: 2, '<<': 3 }],
  ['c:\n  !!merge <<:\n    a: 1\n  b: 2', { c: { a: 1, b: 2 } }],
  ['a: |\n  x', { a: 'x' }],
  ['a: |\n  x\n  ', { a: 'x\n' }],
  ['a: |+\n  x\n\n ', { a: 'x\n\n' }],
  ['a: >\n  x\n  y\n\n   z\n  w\n', { a: 'x y\n\n z\nw\n' }],
  ['a: |\n# c\nb: |-', { a: '', b: '' }],
  ['a:\n  b:\n  |\n    x\n', { a: { b: 'x\n' } }],
  ['a:\n- b:\n  -\n- c\nd: |\n  - -\n  - e\n', { a: [{ b: [null] }, 'c'], d: '- -\n- e\n' }],
  ['a: one\n  two\n\n  three\nb : "x\\\n  y \\u00e9"', { a: 'one two\nthree', b: 'xy é' }],
  ['a: [\n  1,\n]\nb: "x\ny"', { a: [1], b: 'x y' }],
  ['a: [!!str 1, !!float 1, !!int "2", !x 3, !!binary aGk=, ! 4]', { a: ['1', 1, 2, '3', 'hi', '4'] }],
  ['a: &p 80\nb:\n- *p # c\n- &p "x"\nc: *p\nd: &t |\n  t\ne: *t', { a: 80, b: [80, 'x'], c: 'x', d: 't\n', e: 't\n' }],
  ['a: &n\nb: *n\nc: &s\n  x\nd: *s', { a: null, b: null, c: 'x', d: 'x' }],
  ['? a\n: [b: c]', { a: [{ b: 'c' }] }],
  ['{\n\t"a": [1.5, {"b":null}]\n}', { a: [1.5, { b: null }] }],
  ['a: 1\n---\n[', { a: 1 }],
  ['%YAML 1.1\n---\na: 1\n...\n', { a: 1 }],
];

const MISTAKES = [
  ['a: [', 'yaml: line 1: did not find expected node content'],
  ['a: b: c', 'yaml: mapping values are not allowed in this context'],
  ['a: 1\n b: 2\n', 'yaml: line 2: mapping values are not allowed in this context'],
  ['a:\n    b: "1"\n  c: 2\n', 'yaml: line 2: did not find expected key'],
  ['a:\n\tb: 1\n', 'yaml: line 2: found character that cannot start any token'],
  ['a: 1\n]', 'yaml: line 1: did not find expected key'],
  ['a: "\\/"', 'yaml: found unknown escape character'],
  ['a: "\\ud83d"', 'yaml: found invalid Unicode character escape code'],
  ['a: *b', "yaml: unknown anchor 'b' referenced"],
  ['a: &b [*b]', "yaml: anchor 'b' value contains itself"],
  ['<<: 1', 'yaml: map merge requires map or sequence of maps as the value'],
  ['a: !!int b', 'yaml: cannot decode !!str `b` as a !!int'],
  ['a: .inf', 'json: unsupported value: +Inf'],
  ['a: \x01', 'yaml: control characters are not allowed'],
  ['a: {{b}}'],
  ['~: 1'],
  ['@a: 1'],
  ['text\na: 1'],
  ['  a: 1\n  ]'],
  ['a: &b c: d'],
  ['a: &b 1\nc: &d *b'],
  ['a: &b 1\nc: *b d'],
  ['a: "b\n"c": d'],
];

test.each(READINGS)('reads %j', (text, expected) => {
  expect(readJson(text)).toEqual(expected);
  // A tag keeps a text off the fast path.
  if (/^[\w<]/.test(text)) expect(readJson(`_: !!int 0\n${text}`)).toEqual({ _: 0, ...expected });
});

test.each(MISTAKES)('refuses %j', (text, wording) => {
  const error = failure(text);
  expect(error).toMatchObject({ code: 'yaml', at: { file: 'f.yaml' }, hint: expect.any(String) });
  if (wording) expect(helmWording(error)).toBe(`error converting YAML to JSON: ${wording}`);
});

test('integers are floats in values, and exact in manifests', () => {
  expect(readValue('a: 9007199254740993')).toEqual(new Map([['a', 9007199254740992]]));
  expect(readJson('[9007199254740993, 7]')).toEqual([9007199254740993n, 7]);
});

test('reads each document, however the file was saved', () => {
  const text = '# c\n---\na: |\n  x\n  y\n---\n---\nb: 1\n';
  for (const saved of [text, `\ufeff${text}`, text.replaceAll('\n', '\r\n'), text.replaceAll('\n', '\r')]) {
    expect(readJsonDocuments(saved)).toEqual([{ a: 'x\ny\n' }, null, { b: 1 }]);
  }
  expect(readValueDocuments('')).toEqual([]);
  expect(readValue('# only a comment')).toBeNull();
});

test('each alias is a copy', () => {
  const values = readValue('a: &a {b: 1}\nc: *a');
  values.get('a').set('b', 2);
  expect(values.get('c').get('b')).toBe(1);
});

test.each(['__proto__: {a: 1}', '<<: {__proto__: {a: 1}}'])('__proto__ is an ordinary key in %j', (text) => {
  expect(Object.entries(readJson(text))).toEqual([['__proto__', { a: 1 }]]);
  expect(readJson(text).a).toBeUndefined();
});

test.each(['*hunter2', '!hunter2!x y', '!!int hunter2', '"hunter2', '{{hunter2}}', 'hunter2: x'])(
  'the error for %j names the line and does not quote it',
  (value) => {
    const error = failure(`a: 1\npassword: ${value}`);
    expect(error.at.line).toBe(2);
    expect(JSON.stringify([error.message, error.stack, error, error.cause])).not.toContain('hunter2');
  },
);

test.each([
  ['```yaml\na: 1\n```\n', 'code fence'],
  ['a: 1\nb:\xa02\nc: 3\n', 'no-break space'],
  ['a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> other\n', 'merge conflict'],
])('names what was left in %j', (text, cause) => expect(failure(text).message).toContain(cause));

test('names UTF-16', () => {
  expect(failure(Buffer.from('a: 1', 'utf16le').toString()).message).toContain('UTF-16');
});

describe('limits', () => {
  const multiplied = (first, wrap) =>
    [
      `a0: &a0 ${first}`,
      ...Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} ${wrap(Array(9).fill(`*a${n}`))}`),
    ].join('\n');

  test.each([
    ['an alias bomb', multiplied('[]', (aliases) => `[${aliases}]`)],
    ['a merge bomb', multiplied('{}', (aliases) => `{<<: [${aliases}]}`)],
    ['many aliases of a long string', `a: &a ${'x'.repeat(200_000)}\nb: [${Array(1000).fill('*a')}]`],
    ['deep brackets', '['.repeat(100_000)],
    ['deep dashes', `${'- '.repeat(100_000)}a`],
  ])('refuses %s', (_, text) => expect(failure(text).code).toBe('limit'));

  test('takes what real files hold', () => {
    expect(readJson(`a: &a {b: 1}\nc: [${Array(5000).fill('*a')}]`).c).toHaveLength(5000);
    expect(readJson(`&a ${'['.repeat(400)}${']'.repeat(400)}`)).toHaveLength(1);
  });
});

test('any text is read or refused, and the fast path agrees with js-yaml', () => {
  fc.assert(
    fc.property(fc.oneof(yamlLines, yamlSoup), (text) => {
      const error = failure(text);
      if (error) expect(error.code).toBe('yaml');
      const quick = readQuickly(text, JSON_SHAPE);
      // Where only the fast path follows Helm.
      if (quick?.length && !/[|>][-+]?#|- *\n[ \n]*[|>]|^\s*---\S/.test(text)) expect(quick).toEqual(readFully(text));
    }),
    { seed: 1, numRuns: 6000 },
  );
});

describe.skipIf(!helm4)('against Helm', () => {
  const fromYaml = async (texts) => (await askHelm('fromYaml . | toJson', texts)).map((json) => JSON.parse(json));

  test('the tables above are right', async () => {
    const answers = await fromYaml([...READINGS, ...MISTAKES].map(([text]) => text));
    expect(answers).toEqual([
      ...READINGS.map(([, expected]) => expected),
      ...MISTAKES.map(([, wording]) => ({ Error: expect.stringContaining(wording ?? 'error converting YAML') })),
    ]);
  });

  test('generated texts read the same', async () => {
    const numbers = fc.oneof(
      numberLike.map((text) => `a: ${text}`),
      numberLike.map((text) => `k: {${text} : a}`),
    );
    // Without the two forms that docs/yaml.md lists as read differently.
    const texts = fc
      .sample(fc.oneof(numbers, yamlLines), { seed: 2, numRuns: 5000 })
      .filter((text) => !/:[\],]|:[^ \n].* : a}|[{ ]: a}|(?:-|&x) *\n[ \n]*[|>]/.test(text));
    const answers = await fromYaml(texts);
    const asFloats = (_, value) => (typeof value === 'bigint' ? Number(value) : value);
    for (const [index, text] of texts.entries()) {
      const ours = failure(text) ? 'refused' : JSON.parse(JSON.stringify(readJson(text), asFloats));
      expect(ours, text).toEqual(answers[index].Error ? 'refused' : JSON.parse(JSON.stringify(answers[index])));
    }
  });
});
