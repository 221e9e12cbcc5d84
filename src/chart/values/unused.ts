import { nearestKey } from '../../base/nearest-key.ts';
import type { Value, ValueMap } from '../../base/value.ts';
import type { ValueUsage } from '../../template/value-usage.ts';
import { chartsIn, type PlacedChart, sectionOf } from '../tree.ts';
import type { Chart } from '../types.ts';
import { type ValuePlace, withoutMentioned } from './mentions.ts';
import { isTable } from './merge.ts';

const MAX_WARNINGS = 20;
const MAX_SUSPECTS = 500;
/** Keys that usually are there only to hold a YAML anchor, and those too long to be a slip. */
const PASSED_OVER = /^(?:[._]|x-|.{200})/s;

/** A supplied key that the chart does not seem to know. */
export interface Suspect extends ValuePlace {
  /** The maps of defaults that it would belong in. */
  layers: readonly ValueMap[];
}

/**
 * The supplied keys that no default declares and no template, schema or condition mentions. A template may read a key
 * only under other values, which is why its text counts and not just this run. `chart` has been through
 * `applyDependencies`, and `loaded` has not.
 */
export function findSuspects(loaded: Chart, chart: Chart, supplied: ValueMap): Suspect[] {
  const dependencies = chartsIn(loaded).flatMap((placed) => placed.chart.metadata.dependencies ?? []);
  const exempt = new Set(['global', 'tags', ...dependencies.map(({ name, alias = name }) => alias)]);
  const undeclared = findUndeclared(supplied, { path: [], chartDepth: 0, layers: [chart.values] }, chart, exempt);
  if (undeclared.length === 0) return [];

  const conditions = dependencies
    .flatMap(({ condition = '' }) => condition.split(','))
    .map((path) => `.${path.trim()}`);
  const sources = chartsIn(chart).flatMap(({ chart: { templates, schema } }) => [
    schema,
    ...templates.map(({ data }) => data),
  ]);
  const texts = [...conditions, ...sources.map((data) => data?.toString('latin1') ?? '')];
  return withoutMentioned(undeclared.slice(0, MAX_SUSPECTS), texts);
}

/** `exempt` holds keys at the top of a chart's values that are for other charts, which may be disabled or elsewhere. */
function findUndeclared(given: ValueMap, place: Suspect, owner: Chart, exempt: ReadonlySet<string>): Suspect[] {
  const atTop = place.path.length === place.chartDepth;
  return [...given].flatMap(([key, value]) => {
    const subchart = atTop ? owner.subcharts.find(({ metadata }) => metadata.name === key) : undefined;
    if (value === null || PASSED_OVER.test(key) || (atTop && !subchart && exempt.has(key))) return [];
    const path = [...place.path, key];
    const defaults = [subchart?.values, ...place.layers.map((layer) => layer.get(key))];
    if (defaults.every((found) => found === undefined)) return [{ ...place, path }];
    // A default with no keys, such as `annotations: {}`, invites any.
    const layers = defaults.filter(isTable).filter(({ size }) => size > 0);
    if (!isTable(value) || layers.length === 0) return [];
    return findUndeclared(
      value,
      { path, layers, chartDepth: subchart ? path.length : place.chartDepth },
      subchart ?? owner,
      exempt,
    );
  });
}

/** Warnings for the suspects that the templates, run on `values`, did not read either. */
export function describeUnused(
  suspects: readonly Suspect[],
  usage: ValueUsage,
  charts: readonly PlacedChart[],
  values: ValueMap,
): string[] {
  const wasUsed = (path: readonly string[]): boolean =>
    charts.some(
      ({ keys }) =>
        keys.every((key, index) => key === path[index]) &&
        usage.wasUsed(sectionOf(values, keys), path.slice(keys.length)),
    );
  const unused = suspects.filter(({ path }) => !wasUsed(path));
  const warnings = unused.slice(0, MAX_WARNINGS).map(({ path, layers }) => {
    const declared = layers.flatMap((layer) => [...layer.keys()]);
    const nearest = nearestKey(path.at(-1) ?? '', declared);
    const meant = nearest === undefined ? findElsewhere(path, charts) : [...path.slice(0, -1), nearest];
    const advice = meant ? `; did you mean ${formatPath(meant)}?` : '';
    return `the value ${formatPath(path)} is not used: no template reads it and the chart has no default for it${advice}`;
  });
  if (unused.length > MAX_WARNINGS) warnings.push('more values are not used');
  return warnings;
}

/** The shallowest default with the same last key: the key may be right and its indentation wrong. */
function findElsewhere(path: readonly string[], charts: readonly PlacedChart[]): readonly string[] | undefined {
  const queue = charts.map(({ chart, keys }): [readonly string[], Value] => [keys, chart.values]);
  for (const [keys, value] of queue) {
    if (keys.length > 0 && keys.at(-1) === path.at(-1)) return keys;
    if (isTable(value)) for (const [key, member] of value) queue.push([[...keys, key], member]);
  }
  return undefined;
}

function formatPath(path: readonly string[]): string {
  return path.map((key) => key.replaceAll('.', '\\.')).join('.');
}
