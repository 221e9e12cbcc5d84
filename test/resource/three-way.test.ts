import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeThreeWay } from '../../src/resource/three-way.ts';

/** A side is what one party sets: some variables, which are a keyed list, and some labels. */
const entries = (...names) =>
  fc.dictionary(fc.constantFrom(...names), fc.constantFrom('1', '2'), { noNullPrototype: true });
const side = (...names) => fc.record({ env: entries(...names), labels: entries(...names) }, { noNullPrototype: true });
const chartSide = side('a', 'b', 'c<');
const deployers = fc.constantFrom(
  { manager: 'helm', operation: 'Apply' },
  { manager: 'helm', operation: 'Update' },
  { manager: 'kubectl-client-side-apply', operation: 'Update' },
);

const objectOf = ({ env, labels }, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', labels: { always: '1', ...labels }, ...metadata },
  spec: { env: Object.entries({ always: '1', ...env }).map(([name, value]) => ({ name, value })) },
});

function fieldsOf({ env, labels }) {
  const item = (name) => [`k:{"name":"${name.replace('<', '\\u003c')}"}`, { '.': {}, 'f:name': {}, 'f:value': {} }];
  const unlessEmpty = (field, members) => (members.length > 0 ? { [field]: Object.fromEntries(members) } : undefined);
  const [metadata, spec] = [
    unlessEmpty(
      'f:labels',
      Object.keys(labels).map((name) => [`f:${name}`, {}]),
    ),
    unlessEmpty('f:env', Object.keys(env).map(item)),
  ];
  return { ...(metadata && { 'f:metadata': metadata }), ...(spec && { 'f:spec': spec }) };
}

const union = (one, other) => ({ env: { ...one.env, ...other.env }, labels: { ...one.labels, ...other.labels } });
const ALWAYS = { env: { always: '1' }, labels: { always: '1' } };

function liveOf(deployed, deployer, foreign, operation = 'Update') {
  const managedFields = [
    { ...deployer, fieldsV1: fieldsOf(union(ALWAYS, deployed)) },
    { manager: 'someone', operation, fieldsV1: fieldsOf(foreign) },
  ];
  return objectOf(union(deployed, foreign), { managedFields });
}

const sideOf = ({ metadata, spec }) => ({
  env: Object.fromEntries(spec.env.map(({ name, value }) => [name, value])),
  labels: metadata.labels,
});

test("the result is the chart's fields and everyone else's, and none that the chart dropped", () => {
  const property = fc.property(chartSide, chartSide, side('x', 'y'), deployers, (before, after, foreign, deployer) => {
    const live = liveOf(before, deployer, foreign);
    const untouched = structuredClone(live);
    const { merged, beyondApply } = mergeThreeWay(live, objectOf(after), [objectOf(before)]);
    expect(sideOf(merged)).toEqual(union(ALWAYS, union(after, foreign)));
    expect(merged.spec.env.filter(({ name }) => !(name in foreign.env))).toEqual(objectOf(after).spec.env);
    const drops = ['env', 'labels'].some((part) => Object.keys(before[part]).some((name) => !(name in after[part])));
    expect(beyondApply).toBe(drops && deployer.operation === 'Update');
    expect(live).toEqual(untouched);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("an unchanged chart changes nothing, wherever others' items stand in a list", () => {
  const property = fc.property(chartSide, side('x', 'y'), deployers, fc.nat(), (chart, foreign, deployer, place) => {
    const live = liveOf(chart, deployer, foreign);
    const { env } = live.spec;
    if (env.at(-1).name in foreign.env) env.splice(place % env.length, 0, env.pop());
    expect(mergeThreeWay(live, objectOf(chart), [objectOf(chart)])).toEqual({ merged: live, beyondApply: false });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('what the chart drops stays if someone else holds it too, but a list item only if they apply it', () => {
  const property = fc.property(
    chartSide,
    deployers,
    fc.constantFrom('Apply', 'Update'),
    (shared, deployer, operation) => {
      const { merged } = mergeThreeWay(liveOf(shared, deployer, shared, operation), objectOf(ALWAYS), [
        objectOf(shared),
      ]);
      expect(sideOf(merged)).toEqual(union(ALWAYS, operation === 'Apply' ? shared : { labels: shared.labels }));
    },
  );
  fc.assert(property, { seed: 1 });
});
