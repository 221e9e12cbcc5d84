import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { render } from '../../../src/actions/render.ts';
import { valueFromJson, valueToJson } from '../../../src/base/value-json.ts';
import { computedValues, reuseValues } from '../../../src/chart/values/coalesce.ts';
import { mergeInto } from '../../../src/chart/values/merge.ts';
import { readValues } from '../../../src/chart/values/read.ts';
import { scratch } from '../../support/files.ts';
import { helm4 } from '../../support/tools.ts';
import { chartYaml, evaluate, failureOf, helmTemplate, renderFiles } from '../support.ts';

const onJson = (merge) => (a, b) => valueToJson(merge(valueFromJson(a, 'float64'), valueFromJson(b, 'float64')));
const valuesOf = async (files, options?) => JSON.parse(await evaluate('{{ toJson .Values }}', files, options));
const withSubchart = (dependency, parentValues, ownValues) => ({
  'Chart.yaml': chartYaml('app', dependency && `dependencies: [{name: s, version: 1.x, ${dependency}}]`),
  'values.yaml': parentValues,
  'charts/s/Chart.yaml': chartYaml('s'),
  'charts/s/values.yaml': ownValues,
  'charts/s/templates/a.yaml': 'kind: A',
});

test('merging keeps nulls, replaces lists and copies nothing', () => {
  const values = valueFromJson({ m: { a: 1, b: 2 }, l: [1, 2] }, 'float64');
  const inner = values.get('m');
  mergeInto(values, valueFromJson({ m: { a: null }, l: [3] }, 'float64'));
  expect(valueToJson(values)).toEqual({ m: { a: null, b: 2 }, l: [3] });
  expect(values.get('m')).toBe(inner);
});

test('a later layer changes neither the other uses of an anchor nor the objects given', async () => {
  const folder = scratch({ 'v.yaml': 'a: &a {m: {x: 1}}\nb: *a\nc: {<<: *a}\n---\na: {m: {x: 2}}' });
  const given = { d: { x: 1 } };
  const { values } = await readValues({ values: [`${folder}/v.yaml`, given, { b: { m: { x: 3 } }, d: { x: 4 } }] });
  expect(valueToJson(values)).toEqual({ a: { m: { x: 2 } }, b: { m: { x: 3 } }, c: { m: { x: 1 } }, d: { x: 4 } });
  expect(given).toEqual({ d: { x: 1 } });
});

test('reused values lie under new ones, and a null takes one away', () => {
  const reused = onJson(reuseValues)({ m: { a: null, c: 3 }, z: null }, { m: { a: 1, b: 2 }, n: null });
  expect(reused).toEqual({ m: { b: 2, c: 3 }, z: null, n: null });
});

test("a stored release's values are its supplied ones over its defaults", () => {
  expect(onJson(computedValues)({ m: { a: 1, b: 2 }, k: null }, { m: { a: null } })).toEqual({ m: { b: 2 } });
});

test("a user's null deletes a default and otherwise stays; the chart's own vanishes", async () => {
  const values = await valuesOf(
    { 'values.yaml': 'm: {a: 1, b: 2}\ne: {a: 1}\nk: null' },
    { values: [{ e: {} }], set: ['m.a=null,zz=null'] },
  );
  expect(values).toEqual({ m: { b: 2 }, e: { a: 1 }, zz: null });
});

test.for(['', 'repository: ""'])(
  "a parent's null deletes a subchart's default, unlike in Helm 4.2 (%s)",
  async (listed) => {
    const values = await valuesOf(
      withSubchart(listed, 's: {probe: {http: null, none: null}}', 'probe: {http: 1, tcp: 2}'),
    );
    expect(values.s.probe).toEqual({ tcp: 2 });
  },
);

test('globals flow down only, and the parent wins', async () => {
  const values = await valuesOf(withSubchart('', 'global: {a: 1}', 'global: {a: 2, b: 2}'));
  expect(values).toEqual({ global: { a: 1 }, s: { global: { a: 1, b: 2 } } });
});

test("imports lie under the parent's own values, and see only defaults", async () => {
  const files = withSubchart(
    'alias: t, import-values: [x, {child: m, parent: p.q}]',
    'p: {q: {a: 0}}',
    'm: {a: 1, b: 1}\nexports: {x: {top: 1}}',
  );
  expect(await valuesOf(files, { set: ['t.m.b=9'] })).toMatchObject({
    p: { q: { a: 0, b: 1 } },
    top: 1,
    t: { m: { b: 9 } },
  });
});

test.for([
  [[], 1],
  [['tags.x=false'], 0],
  [['tags.x=false,tags.y=true'], 1],
  [['tags.x=false,s.enabled=true'], 1],
  [['tags.x=true,s.enabled=false'], 0],
  [['first=true,s.enabled=false'], 1],
])('conditions override tags: %s', async ([set, count]) => {
  const { manifests } = await renderFiles(withSubchart('condition: "first,s.enabled", tags: ["x", "y"]', '', ''), {
    set,
  });
  expect(manifests).toHaveLength(count);
});

test('a condition that is a string warns and leaves the subchart on', async () => {
  const { manifests, warnings } = await renderFiles(withSubchart('condition: s.enabled', '', ''), {
    setString: ['s.enabled=false'],
  });
  expect(manifests).toHaveLength(1);
  expect(warnings).toEqual(['s.enabled is not true or false, so it does not turn the subchart s on or off']);
});

test("a subchart's values must be a map", async () => {
  const error = await failureOf(renderFiles(withSubchart('', '', ''), { set: ['s=false'] }));
  expect(error).toMatchObject({ code: 'values', message: expect.stringContaining('the value s must be a map') });
});

test('aliases of aliases cannot multiply without end', async () => {
  const aliases = Array.from({ length: 10 }, (_, index) => `{name: s, version: 1.0.0, alias: s${index}}`);
  const files = Object.fromEntries(
    Array.from({ length: 12 }, (_, depth) => [
      `${'charts/s/'.repeat(depth)}Chart.yaml`,
      chartYaml('s', depth < 11 ? `dependencies: [${aliases}]` : ''),
    ]),
  );
  expect(await failureOf(renderFiles(files))).toMatchObject({ code: 'limit' });
});

describe.skipIf(!helm4)('against Helm', () => {
  const table = (keys, member) =>
    fc.dictionary(fc.constantFrom(...keys), member, { maxKeys: 3, noNullPrototype: true });
  const nested = (leaf, depth) =>
    depth === 0
      ? leaf
      : fc.oneof(leaf, table(['a', 'b'], nested(leaf, depth - 1)), table(['a', 'b'], nested(leaf, depth - 1)));
  const plainLeaf = fc.oneof(fc.nat(9), fc.constantFrom('s', [null]));
  const anyLeaf = fc.oneof(plainLeaf, fc.constant(null));
  // Nulls in a parent's defaults for a subchart are a deliberate difference, so `sectionLeaf` has none there.
  const values = (depth, leaf, sectionLeaf) =>
    fc.record(
      {
        a: nested(leaf, 2),
        b: table(['a', 'b'], nested(leaf, 1)),
        on: fc.constantFrom(true, true, false, 'no'),
        global: table(['a', 'b'], nested(leaf, 3)),
        tags: table(['t', 'u'], fc.boolean()),
        exports: fc.record({ e: table(['a', 'c'], nested(plainLeaf, 1)) }),
        ...(depth > 0 &&
          Object.fromEntries(['p', 'q', 'r'].map((name) => [name, values(depth - 1, sectionLeaf, sectionLeaf)]))),
      },
      { requiredKeys: [], noNullPrototype: true },
    );
  const dependency = (name, alias?) =>
    fc.record(
      {
        name: fc.constant(name),
        version: fc.constant('1.x'),
        ...(alias && { alias: fc.constant(alias) }),
        condition: fc.constantFrom(`${alias ?? name}.on`, `on,${alias ?? name}.on`, 'global.a'),
        tags: fc.subarray(['t', 'u']),
        'import-values': fc.constantFrom(
          [],
          ['e'],
          [{ child: 'exports.e', parent: 'i.d' }],
          ['e', { child: 'b', parent: `from.${alias ?? name}` }],
        ),
      },
      { requiredKeys: ['name', 'version', ...(alias ? ['alias'] : [])] },
    );
  const tree = (depth) =>
    fc.record({
      defaults: values(depth, anyLeaf, plainLeaf),
      ...(depth > 0 && {
        dependencies: fc.oneof(
          { arbitrary: fc.tuple(dependency('p'), dependency('q'), dependency('p', 'r')), weight: 2 },
          fc.tuple(dependency('p')),
        ),
        subcharts: fc.record({ p: tree(depth - 1), q: tree(0) }),
      }),
    });
  const filesOf = (name, { defaults, dependencies, subcharts = {} }, prefix = '') =>
    Object.assign(
      {
        [`${prefix}Chart.yaml`]: JSON.stringify({ apiVersion: 'v2', name, version: '1.0.0', dependencies }),
        [`${prefix}values.yaml`]: JSON.stringify(defaults),
        [`${prefix}templates/a.yaml`]: '# {{ toJson .Values }}\n# {{ toJson .Chart.Dependencies }}',
      },
      ...Object.entries(subcharts).map(([child, node]) => filesOf(child, node, `${prefix}charts/${child}/`)),
    );

  test('generated trees of charts see the same values', async () => {
    const numRuns = Number(process.env.DAVIT_TEST_RUNS ?? 100);
    for (const [root, supplied] of fc.sample(fc.tuple(tree(2), values(2, anyLeaf, anyLeaf)), { seed: 5, numRuns })) {
      const chart = scratch({ ...filesOf('app', root), 'user.json': JSON.stringify(supplied) });
      const started = helmTemplate([chart, '-f', `${chart}/user.json`]);
      const ours = await render({ chart, values: [supplied] }).then(({ output }) => String(output), String);
      expect(ours, JSON.stringify({ root, supplied })).toBe((await started).stdout);
    }
  });
});
