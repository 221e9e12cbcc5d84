import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { valueToJson } from '../../../src/base/value-json.ts';
import { readValues } from '../../../src/chart/values/read.ts';
import { scratchChart } from '../../support/files.ts';
import { davit } from '../../support/run.ts';
import { helm4 } from '../../support/tools.ts';
import { chartYaml, failureOf, helmTemplate, renderFiles } from '../support.ts';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const check = (schema, values, options = {}) =>
  renderFiles({ 'values.schema.json': JSON.stringify(schema) }, { values: [values], ...options });
const faultsOf = (schema, values) =>
  check(schema, values).then(
    () => [],
    (error) => (error.code === 'values' ? error.details : error),
  );

async function serve(files) {
  const server = createServer(({ url }, response) => {
    if (typeof files[url] === 'string') response.writeHead(302, { location: files[url] }).end();
    else response.writeHead(url in files ? 200 : 404).end(JSON.stringify(files[url]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test('reads a schema whose description is in Windows-1252', async () => {
  const schema = Buffer.from('{"description": "café", "required": ["a"]}', 'latin1');
  await expect(renderFiles({ 'values.schema.json': schema })).rejects.toThrow('the values do not match');
});

test('names the encoding of a schema in UTF-16', async () => {
  const schema = Buffer.from('\ufeff{}', 'utf16le');
  await expect(renderFiles({ 'values.schema.json': schema })).rejects.toThrow('not UTF-8');
});

test('lists every fault by its key, without the values', async () => {
  const schema = {
    required: ['name'],
    properties: { port: { type: ['integer', 'null'] }, 'a/b': { items: { enum: ['x'] } } },
    additionalProperties: false,
  };
  const values = { port: 'hunter2', 'a/b': ['hunter2'], typo: 1 };
  expect(await faultsOf(schema, values)).toEqual([
    '(top level): does not have required property "name"',
    'port: got string, want integer or null',
    'a/b.0: does not match any of ["x"]',
    'typo: is not allowed',
  ]);
  expect((await check(schema, values, { skipSchemaValidation: true })).manifests).toEqual([]);
});

test('checks the merged values of enabled subcharts only', async () => {
  const files = {
    'Chart.yaml': chartYaml('app', 'dependencies: [{name: s, version: 1.0.0, alias: db, condition: db.enabled}]'),
    'charts/s/Chart.yaml': chartYaml('s'),
    'charts/s/values.yaml': 'size: big',
    'charts/s/values.schema.json': '{"properties": {"size": {"type": "integer"}}}',
  };
  expect((await failureOf(renderFiles(files))).details).toEqual(['db.size: got string, want integer']);
  for (const set of ['db.size=9223372036854775807', 'db.enabled=false']) await renderFiles(files, { set: [set] });
});

test.for([
  [undefined, 0],
  ['http://json-schema.org/schema#', 0],
  [DRAFT_7, 1],
])('format is enforced only up to draft 7: %s', async ([$schema, count]) => {
  expect(await faultsOf({ $schema, properties: { a: { format: 'email' } } }, { a: 'x' })).toHaveLength(count);
});

test.for([
  [String.raw`^a\-b$`, 'a-b', 'ab'],
  ['(?i)^on$', 'ON', 'off'],
  ['^[[:alpha:]]+$', 'abc', 'a1'],
  ['^[^][]+$', 'abc', 'a]'],
])("reads Go's pattern %s", async ([pattern, good, bad]) => {
  const schema = {
    properties: { a: { pattern }, m: { patternProperties: { [pattern]: true }, additionalProperties: false } },
  };
  expect(await faultsOf(schema, { a: good, m: { [good]: 1 } })).toEqual([]);
  expect(await faultsOf(schema, { a: bad, m: { [bad]: 1 } })).toHaveLength(2);
});

test("checks a long list against Go's pattern within the time limit", async () => {
  const list = Array.from({ length: 50_000 }, (_, index) => `v-${index}`);
  const schema = { properties: { list: { items: { pattern: String.raw`^v\-\d+$` } } } };
  expect(await faultsOf(schema, { list: [...list, 'v'] })).toEqual(['list.50000: does not match pattern']);
});

test("applies Go's pattern to long texts, and beside the schema's other rules", async () => {
  const schema = { properties: { a: { pattern: '(?i)^x', format: 'email', allOf: [{ minLength: 2 }] } } };
  const long = 'X'.repeat(40_000);
  expect(await faultsOf(schema, { a: long, dashboard: long })).toEqual([]);
  expect(await faultsOf(schema, { a: 'y', dashboard: long })).toEqual([
    'a: is too short (1 < 2)',
    'a: does not match pattern',
  ]);
});

test("keeps apart two of Go's patterns that match the same keys", async () => {
  const schema = { patternProperties: { '(?i)a': { type: 'string' }, '(?i)A': { minimum: 2 } } };
  expect(await faultsOf(schema, { a: 1 })).toHaveLength(2);
});

// Through the command, as the build replaces the validator's own check.
test('finds the first repeat in a list of unique items, however long it is', async () => {
  const long = Array.from({ length: 50_000 }, (_, a) => ({ a, b: 0 }));
  const mixed = [1, '1', true, null, [], {}, [1], { 0: 1 }, [[1]]];
  const short = { mixed, twice: [...mixed, [1], '1'] };
  const schema = { additionalProperties: { uniqueItems: true } };
  const values = { ...short, long, longTwice: [...long, { b: 0, a: 49_998 }] };
  const chart = scratchChart({ 'values.schema.json': JSON.stringify(schema), 'values.yaml': JSON.stringify(values) });
  expect((await davit(['render', chart])).stderr.match(/\w+: Duplicate.*/g)).toEqual([
    ...(await faultsOf(schema, short)),
    'longTwice: Duplicate items at indexes 49998 and 50000',
  ]);
});

test('follows references within the schema and on the web', async () => {
  const url = await serve({ '/a.json': { $defs: { port: { $ref: 'b.json' } } }, '/b.json': { type: 'integer' } });
  const schema = {
    properties: { a: { $ref: '#/$defs/a' }, b: { $ref: 'urn:x:y' } },
    $defs: { a: { $ref: `${url}/a.json#/$defs/port` } },
  };
  expect(await faultsOf(schema, { a: 'x', b: 1 })).toEqual(['a: got string, want integer']);
  expect((await failureOf(check({ $ref: `${url}/missing` }, {}))).message).toContain('the server answered 404');
});

test('a values file may be a URL, whose query stays out of errors', async () => {
  const url = await serve({ '/v.json?token=hunter2': '/moved', '/moved': { a: 1 } });
  expect(valueToJson((await readValues({ values: [`${url}/v.json?token=hunter2`] })).values)).toEqual({ a: 1 });
  expect((await failureOf(readValues({ values: [`${url}/no?token=hunter2`] }))).message).toBe(
    `cannot download ${url}/no: the server answered 404`,
  );
});

test.for([
  ['{', 'JSON'],
  ['{"$ref": "#"}', 'in a circle'],
  ['{"$ref": "#/nowhere"}', 'refers to #/nowhere'],
  ['{"$ref": "file:///other.json"}', 'not in it or on the web'],
])('explains the broken schema %s', async ([text, message]) => {
  const error = await failureOf(renderFiles({ 'values.schema.json': text }));
  expect(error).toMatchObject({
    code: 'chart',
    message: expect.stringContaining(message),
    at: { file: 'app/values.schema.json' },
  });
});

test('a pattern that would backtrack for ever is stopped', async () => {
  const error = await failureOf(check({ properties: { a: { pattern: '^(a+)+$' } } }, { a: `${'a'.repeat(60)}!` }));
  expect(error.code).toBe('limit');
});

// Each verdict is Helm's, which the next test confirms.
const FORMATS = [
  ['uri', ['http://h/a b', 'oci://é/x', 'https://h/{{ .Release.Name }}', 'a:b'], ['', 'a/b', 'http://a b']],
  ['uri-reference', ['', 'a b'], ['a\\b', '%zz']],
  ['uri-template', ['/a b/{c}'], ['/{a{b}}']],
  ['url', ['x', 'http://10.0.0.1'], []],
  ['idn-hostname', ['a_b'], []],
  ['regex', ['(?i)a', String.raw`a\-b`], ['(?=a)']],
  ['hostname', ['a.b.', 'ab--c.d'], ['', 'a_b', 'a-.b']],
  ['ipv4', ['10.0.0.255'], ['01.1.1.1', '1.1.1', '1.1.1.256']],
  ['date-time', ['2020-01-01t00:00:00.5+01:00'], ['2020-01-01 00:00:00Z', '2020-02-30T00:00:00Z']],
  ['semver', ['1.2.3-rc.1+007'], ['v1.2.3', '1.2', '1.2.3-01', '1.2.3+']],
];
const formatCases = FORMATS.flatMap(([format, good, bad]) =>
  [...good, ...bad].map((text) => ({ format, text, isBad: bad.includes(text) })),
);
const formatFiles = {
  'values.schema.json': JSON.stringify({
    $schema: DRAFT_7,
    properties: { a: { items: formatCases.map(({ format }) => ({ format })) } },
  }),
  'values.yaml': JSON.stringify({ a: formatCases.map(({ text }) => text) }),
};
const refusedIn = (report, place) => [...report.matchAll(place)].map(([, index]) => formatCases[index]);
const badFormats = formatCases.filter(({ isBad }) => isBad);

test("formats follow Helm's rules", async () => {
  const { details } = await failureOf(renderFiles(formatFiles));
  expect(refusedIn(details.join('\n'), /^a\.(\d+)/gm)).toEqual(badFormats);
});

test.skipIf(!helm4)('Helm gives those verdicts', async () => {
  const { stderr } = await helmTemplate([scratchChart(formatFiles)]);
  expect(refusedIn(stderr, /at '\/a\/(\d+)'/g)).toEqual(badFormats);
});

test('keywords of other drafts are ignored, and data is not taken for a schema', async () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-06/schema#',
    properties: {
      a: { id: 'same', allOf: [{ $ref: '#/definitions/text' }] },
      b: { id: 'same' },
      c: { id: { type: 'string' }, const: { id: 1, pattern: '(?i)a' } },
      d: { if: false, else: false },
      id: { type: 'string' },
    },
    definitions: { text: { type: 'string' } },
  };
  expect(await faultsOf(schema, { a: 1, b: 1, c: { id: 1, pattern: '(?i)a' }, d: 1, id: 1 })).toEqual([
    'a: got number, want string',
    'id: got number, want string',
  ]);
});
