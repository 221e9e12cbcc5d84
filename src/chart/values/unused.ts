import type { Value, ValueMap } from '../../base/value.ts';
import type { ValueUsage } from '../../template/value-usage.ts';
import { chartsIn, type PlacedChart, sectionOf } from '../tree.ts';
import type { Chart } from '../types.ts';
import { isTable } from './merge.ts';
import { nearestKey } from './nearest-key.ts';

const MAX_WARNINGS = 20;
/** The usual names of keys that are there only to hold a YAML anchor. */
const ANCHOR_HOLDER = /^(?:[._]|x-)/;

/** A supplied key that the chart does not seem to know. */
export interface Suspect {
  path: readonly string[];
  /** The keys that are declared beside it. */
  declared: readonly string[];
}

/**
 * The supplied keys that no default declares and no template, schema or condition mentions. A template may read a key
 * only under other values, which is why its text counts and not just this run. `chart` has been through
 * `applyDependencies`; `listed` is the chart as it was loaded.
 */
export function findSuspects(listed: Chart, chart: Chart, supplied: ValueMap): Suspect[] {
  const suspects: Suspect[] = [];
  function visit(
    given: ValueMap,
    layers: readonly ValueMap[],
    path: readonly string[],
    owner: Chart | undefined,
  ): void {
    given.forEach((value, key) => {
      const subchart = owner?.subcharts.find(({ metadata }) => metadata.name === key);
      const defaults = [subchart?.values, ...layers.map((layer) => layer.get(key))].filter(
        (found) => found !== undefined,
      );
      // A default with no keys, such as `annotations: {}`, invites any.
      const tables = defaults.filter(isTable).filter(({ size }) => size > 0);
      if (owner && (key === 'global' || key === 'tags' || (!subchart && names.has(key)))) return;
      if (defaults.length === 0 && value !== null && !ANCHOR_HOLDER.test(key)) {
        suspects.push({ path: [...path, key], declared: layers.flatMap((layer) => [...layer.keys()]) });
      } else if (isTable(value) && tables.length > 0) {
        visit(value, tables, [...path, key], subchart);
      }
    });
  }
  const dependencies = chartsIn(listed).flatMap(({ chart: { metadata } }) => metadata.dependencies ?? []);
  const names = new Set(dependencies.map(({ name, alias = name }) => alias));
  visit(supplied, [chart.values], [], chart);
  if (suspects.length === 0) return suspects;

  const conditions = dependencies
    .flatMap(({ condition = '' }) => condition.split(','))
    .map((path) => ` .Values.${path.trim()}`);
  const text = [...conditions, ...chartsIn(chart).flatMap(textsOf)].join('\n');
  const mentions = indexMentions(text);
  return suspects.filter(({ path }) => !(mentions.get(path.at(-1) ?? '') ?? []).some((chain) => canReach(chain, path)));
}

function textsOf({ chart }: PlacedChart): string[] {
  return [...chart.templates.map(({ data }) => data.toString('latin1')), chart.schema?.toString('latin1') ?? ''];
}

/** For each key, the field chains such as `.Values.image.tag` that end in it. A quoted word is a chain of one. */
function indexMentions(text: string): Map<string, string[][]> {
  const mentions = new Map<string, string[][]>();
  for (const mention of new Set(text.match(/(?:\.\w+)+|"[\w./-]+"/g))) {
    const chain = mention.replaceAll('"', '').split('.').filter(Boolean);
    for (const [index, key] of chain.entries()) {
      if (!mentions.has(key)) mentions.set(key, []);
      mentions.get(key)?.push(chain.slice(0, index + 1));
    }
  }
  return mentions;
}

/** Whether the chain is the end of the path, so that it reads it from some dot or variable. */
function canReach(chain: readonly string[], path: readonly string[]): boolean {
  const keys = chain.slice(chain.lastIndexOf('Values') + 1);
  return keys.length <= path.length && keys.every((key, index) => key === path[path.length - keys.length + index]);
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
  const warnings = unused.slice(0, MAX_WARNINGS).map(({ path, declared }) => {
    const nearest = nearestKey(path.at(-1) ?? '', declared);
    const meant = nearest === undefined ? findElsewhere(path, charts) : [...path.slice(0, -1), nearest];
    const advice = meant ? `; did you mean ${formatPath(meant)}?` : '';
    return `the value ${formatPath(path)} is not used: no template reads it and the chart has no default for it${advice}`;
  });
  if (unused.length > MAX_WARNINGS) warnings.push(`${unused.length - MAX_WARNINGS} more values are not used`);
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
