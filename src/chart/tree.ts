import type { ValueMap } from '../base/value.ts';
import type { Chart } from './types.ts';
import { isTable, valueAt } from './values/merge.ts';

export interface PlacedChart {
  chart: Chart;
  /** What the sources of its files start with, such as `web/charts/redis`. */
  path: string;
  /** The keys that lead from the top of the values to its own. */
  keys: readonly string[];
}

/** The chart and every chart below it, each before its subcharts. */
export function chartsIn(
  chart: Chart,
  path: string = chart.metadata.name,
  keys: readonly string[] = [],
): PlacedChart[] {
  const below = chart.subcharts.flatMap((subchart) => {
    const { name } = subchart.metadata;
    return chartsIn(subchart, `${path}/charts/${name}`, [...keys, name]);
  });
  return [{ chart, path, keys }, ...below];
}

/** A chart's part of the coalesced values. As in Helm, a chart with a dot in its name finds none. */
export function sectionOf(values: ValueMap, keys: readonly string[]): ValueMap {
  const section = keys.length === 0 ? values : valueAt(values, keys.join('.'));
  return isTable(section) ? section : new Map();
}
