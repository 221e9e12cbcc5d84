import { describe, expect, test } from 'vitest';
import { loadEta } from '../../../src/template/eta/index.ts';
import { TemplateSet } from '../../../src/template/template-set.ts';
import { ValueUsage } from '../../../src/template/value-usage.ts';
import { readValue } from '../../../src/yaml/read.ts';

const MAIN = 'app/templates/main.eta';
const VALUES = 'Values: {name: "<a & b>", big: 1000000, map: {b: 1, a: [x]}, __proto__: {own: 1}, unread: 1}';

async function chart(text, partials = {}, host = {}) {
  const go = new TemplateSet(host);
  go.add(
    'app/templates/_helpers.tpl',
    '{{ define "name" }}{{ .Values.name }}{{ end }}\n{{ define "bad" }}{{ .a.b.c }}{{ end }}',
  );
  const eta = (await loadEta())(go, host.usage);
  eta.add(MAIN, text);
  for (const [name, partial] of Object.entries(partials)) eta.add(`app/templates/${name}`, partial);
  return eta;
}

const render = async (...args) => (await chart(...args)).execute(MAIN, readValue(VALUES));
const failure = (...args) => render(...args).catch((error) => error);

test.each([
  ['a: <%= it.Values.name %>\nb: <%~ it.Values.big %>\n', 'a: <a & b>\nb: 1000000\n'],
  ['<% if (true) { -%>\nx\n<% } -%>\n[<%= it.Values.missing %><%= null %>]', 'x\n[]'],
  ['<%= toYaml({ ...it.Values.map, c: undefined, d: [1.5, null] }) %>', 'a:\n- x\nb: 1\nd:\n- 1.5\n- null'],
  ['<%= JSON.stringify(it.Values.map) %> <%= "a" in it.Values.map %>', '{"a":["x"],"b":1} true'],
  ['<%= printf("%d %s", 3, upper("é")) %> <%= helm.default("d", it.Values.missing) %>', '3 É d'],
  [
    '<%= add(9007199254740992n, 1) %> <%= semver("1.2.3").Minor() %> <%= semver("1.2.3") %>',
    '9007199254740993 2 1.2.3',
  ],
  [
    '<%= include("name") %>|<%= include("name", { Values: { name: 1 } }) %>|<%= tpl("{{ .Values.big }}", it) %>',
    '<a & b>|1|1e+06',
  ],
  ['<% it.Values.name = "set" %><%= include("name") %>', 'set'],
  ['<% const list = [1], title = "mine" %><%= title %> <%= list.length %>', 'mine 1'],
  ['<%= it.Values.__proto__.own %>[<%= it.Values.constructor %>]', '1[]'],
  ['<%= b64enc(b64dec("/wA=")) %>', '/wA='],
  ['<% try { fail("no") } catch (error) { %><%= error.message %><% } %>', 'no'],
])('renders %j', async (text, expected) => expect(await render(text)).toBe(expected));

test('partials are found from the including file, and layouts wrap', async () => {
  const partials = {
    'sub/_a.eta': '<%= it.n %> <%= include("_b.eta") %>',
    'sub/_b.eta': '<%= it.Values.big + it.n %>',
    '_base.eta': '[<%= it.body %>]',
  };
  expect(await render('<% layout("_base") %><%= include("sub/_a", { n: 1 }) %>', partials)).toBe('[1 1000001]');
});

test('asks the host for lookups, and notes which values were read', async () => {
  const usage = new ValueUsage();
  const lookup = (...key) => new Map([['key', key.join('/')]]);
  const eta = await chart(
    '<%= lookup("v1", "Secret", "ns", "db").key %><% it.Values.name, toJson(it.Values.map) %>',
    {},
    { lookup, usage },
  );
  const data = readValue(VALUES);
  expect(eta.execute(MAIN, data)).toBe('v1/Secret/ns/db');
  expect([['name'], ['map', 'a'], ['unread']].map((path) => usage.wasUsed(data.get('Values'), path))).toEqual([
    true,
    true,
    false,
  ]);
});

test.each([
  ['a\n<%= it.Values.nope.x %>', 2, "TypeError: cannot read property 'x' of undefined"],
  ['<% const a = 1;\n\nnope(a) %>', 3, 'ReferenceError'],
  ['<% if (1) { -%>\n\n<%= required("need x", it.Values.x) %><% } %>', 3, 'need x'],
  ['a\nb\n<%= 1 +* 2 %>', 3, 'SyntaxError'],
  ['<% if (1) { %>\na\n', 2, 'SyntaxError'],
  ['a\n<%= 1', 2, 'unclosed tag'],
  ['\n<%= nindent("4", "a") %>', 2, 'expected int'],
  ['\n<%= { a: 1 } %>', 2, 'use toYaml'],
  ['\n<%= include("_nope") %>', 2, 'no template "_nope"'],
])('the error in %j names its line', async (text, line, message) => {
  expect(await failure(text)).toMatchObject({
    code: 'template',
    at: { file: MAIN, line },
    message: expect.stringContaining(message),
  });
});

test.each([
  ['a: <%= 1 %> <%= nope %>', 1, 17],
  ['a\n<% 1;\n  nope() %>', 3, 3],
])('the error in %j names the column of its code', async (text, line, column) => {
  expect((await failure(text)).at).toEqual({ file: MAIN, line, column });
});

test('an error names the includes that led to it', async () => {
  const error = await failure('\n\n<%= include("_a") %>', { '_a.eta': '\n<%= include("bad", { a: null }) %>' });
  expect(error.at).toMatchObject({ file: 'app/templates/_helpers.tpl', line: 2 });
  expect(error.details.slice(-2)).toEqual(['called from app/templates/_a.eta:2:5', `called from ${MAIN}:3:5`]);
});

test('traces a line of output to the line that wrote it', async () => {
  const eta = await chart('<% for (const n of [1, 2]) { -%>\na: 1\nb:<%= "\\n  c" %>\n<% } -%>\nd');
  const { originOf } = eta.trace(MAIN, readValue(VALUES));
  expect([1, 2, 3, 4, 7].map((line) => originOf(line).at.line)).toEqual([2, 3, 3, 2, 5]);
});

describe('the sandbox', () => {
  test('has nothing of the host', async () => {
    const names =
      'typeof process, typeof require, typeof fetch, typeof setTimeout, typeof std, typeof env, typeof helm.constructor, typeof now().constructor';
    const viaFunction = 'toYaml.constructor("return typeof process")()';
    expect(await render(`<%= [...new Set([${names}, ${viaFunction}])] %>`)).toBe('undefined');
  });

  test('starts each template afresh, also after an error', async () => {
    const eta = await chart('<%= globalThis.seen %><% globalThis.seen = 1; required("x", it.Values.name) %>');
    expect(() => eta.execute(MAIN, readValue('Values: {}'))).toThrow('x');
    expect(eta.execute(MAIN, readValue(VALUES))).toBe('');
  });

  test.each([
    ['an endless loop', '<% for (;;) try { for (;;); } catch {} %>', 'longer than 5 s'],
    ['a slow built-in', '<%= "a".repeat(2e7).indexOf("a".repeat(1e5) + "b") %>', 'longer than 5 s'],
    ['a growing list', '<% const all = []; for (;;) all.push(new Uint8Array(1e6)) %>', 'memory'],
    // Small objects alone would take seconds to fill it, and on a busy machine meet the time limit first.
    ['growing objects', '<% let all = new Uint8Array(1e8); for (;;) all = { all, text: "x".repeat(200) } %>', 'memory'],
    ['a growing string', '<% let text = "x"; for (;;) text += text %>', 'memory'],
    ['recursion', '<% const again = () => again() + 1; again() %>', 'recurses'],
    ['a partial that includes itself', '<%= include("main") %>', 'recurses'],
    ['a value that contains itself', '<% const a = {}; a.a = a; toYaml(a) %>', 'recurses'],
    ["a function's limit, even if caught", '<% try { until(1e9) } catch {} %>', 'list would have'],
  ])('stops %s', async (_, text, message) => {
    expect(await failure(text)).toMatchObject({
      code: 'limit',
      at: { file: MAIN },
      message: expect.stringContaining(message),
    });
  });
});
