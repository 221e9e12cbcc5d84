import { groupBy } from '../../base/collections.ts';
import { isJsonObject } from '../../base/json.ts';
import type { Value, ValueMap } from '../../base/value.ts';
import { cloneValue } from '../../base/value-json.ts';
import { findDependencyFaults, isInRange } from '../dependency-check.ts';
import { chartTooLarge, MAX_CHARTS } from '../limits.ts';
import type { Chart, ChartDependency } from '../types.ts';
import { coalesceValues, fillFrom, gatherDefaults } from './coalesce.ts';
import { isTable, valueAt } from './merge.ts';

type Warn = (message: string) => void;

interface Selection {
  warn: Warn;
  charts: number;
}

/** The chart as it is rendered and stored: subcharts under their aliases, disabled ones gone, values imported. */
export function applyDependencies(chart: Chart, supplied: ValueMap, warn: Warn): Chart {
  return importValues(selectSubcharts(chart, supplied, '', { warn, charts: 0 }), warn);
}

/** `prefix` leads from the top of `values` to this chart's part, such as `database.`. */
function selectSubcharts(chart: Chart, values: ValueMap, prefix: string, selection: Selection): Chart {
  const listed = chart.metadata.dependencies;
  if (!listed) return chart;
  const candidates = withAliases(chart.subcharts, listed);
  selection.charts += candidates.length;
  if (selection.charts > MAX_CHARTS) throw chartTooLarge(chart.metadata.name, `${MAX_CHARTS} charts`);

  // As in Helm, a subchart's defaults go in at the top, not under its name, where they can still set tags.
  const coalesced = coalesceValues({ ...chart, subcharts: candidates }, values);
  const disabled = listed.filter((dependency) => !isEnabled(dependency, coalesced, prefix, selection.warn));
  const dependencies = listed
    .filter((dependency) => !disabled.includes(dependency))
    .map((dependency) => ({ ...dependency, name: dependency.alias ?? dependency.name, enabled: true }));
  for (const { dependency, message } of prefix ? findDependencyFaults(chart) : []) {
    if (!disabled.includes(dependency)) selection.warn(message);
  }
  const subcharts = candidates
    .filter(({ metadata }) => !disabled.some(({ name, alias = name }) => alias === metadata.name))
    .map((subchart) => selectSubcharts(subchart, coalesced, `${prefix}${subchart.metadata.name}.`, selection));
  for (const [name, copies] of groupBy(subcharts, ({ metadata }) => metadata.name)) {
    if (copies.length === 1) continue;
    const versions = copies.map(({ metadata }) => metadata.version).join(' and ');
    selection.warn(
      `the charts/ folder of ${chart.metadata.name} holds ${name} ${versions}, whose templates and values are mixed; delete all but one`,
    );
  }
  const metadata = { ...chart.metadata, dependencies: dependencies.length > 0 ? dependencies : undefined };
  return { ...chart, metadata, subcharts };
}

/** The subcharts that no dependency claims, then one for each dependency. */
function withAliases(subcharts: readonly Chart[], listed: readonly ChartDependency[]): Chart[] {
  const fits = ({ metadata }: Chart, { name, version }: ChartDependency): boolean =>
    metadata.name === name && isInRange(metadata.version, version);
  const unclaimed = subcharts.filter((subchart) => !listed.some((dependency) => fits(subchart, dependency)));
  const claimed = listed.flatMap((dependency) => {
    const subchart = subcharts.find((candidate) => fits(candidate, dependency));
    const name = dependency.alias ?? dependency.name;
    return subchart ? [{ ...subchart, metadata: { ...subchart.metadata, name } }] : [];
  });
  return [...unclaimed, ...claimed];
}

/** The first condition that is set decides. Without one, a tag that is true wins over one that is false. */
function isEnabled(dependency: ChartDependency, values: ValueMap, prefix: string, warn: Warn): boolean {
  const { name, alias = name, condition = '', tags = [] } = dependency;
  function switchOf(path: string, value: Value | undefined): boolean | undefined {
    if (value === undefined || typeof value === 'boolean') return value;
    if (!isTable(value)) warn(`${path} is not true or false, so it does not turn the subchart ${alias} on or off`);
    return undefined;
  }
  for (const path of condition.trim().split(',').filter(Boolean)) {
    const isOn = switchOf(prefix + path, valueAt(values, prefix + path));
    if (isOn !== undefined) return isOn;
  }
  const tagValues = values.get('tags');
  const switches = isTable(tagValues) ? tags.map((tag) => switchOf(`tags.${tag}`, tagValues.get(tag))) : [];
  return switches.includes(true) || !switches.includes(false);
}

function importValues(unfilled: Chart, warn: Warn): Chart {
  const chart = { ...unfilled, subcharts: unfilled.subcharts.map((subchart) => importValues(subchart, warn)) };
  if (!chart.metadata.dependencies) return chart;
  const defaults = gatherDefaults(chart);
  const imported: ValueMap = new Map();
  const dependencies = chart.metadata.dependencies.map((dependency) => {
    const imports = importsOf(dependency);
    for (const { child, parent } of imports) {
      const table = valueAt(defaults, `${dependency.name}.${child}`);
      // As in Helm, a later import to the same place also lands in this table, unless it is empty.
      if (isTable(table)) fillFrom(imported, nestUnder(parent, table.size > 0 ? table : new Map()));
      else warn(`${chart.metadata.name} imports ${child} from ${dependency.name}, which has no map of that name`);
    }
    return imports.length > 0 ? { ...dependency, 'import-values': imports } : dependency;
  });
  const values = imported.size > 0 ? fillFrom(cloneValue(defaults), imported) : defaults;
  return { ...chart, metadata: { ...chart.metadata, dependencies }, values };
}

function importsOf(dependency: ChartDependency): { child: string; parent: string }[] {
  return (dependency['import-values'] ?? []).flatMap((entry) => {
    if (typeof entry === 'string') return [{ child: `exports.${entry}`, parent: '.' }];
    return isJsonObject(entry) ? [{ child: String(entry.child), parent: String(entry.parent) }] : [];
  });
}

function nestUnder(path: string, table: ValueMap): ValueMap {
  return path === '.' ? table : path.split('.').reduceRight<ValueMap>((inner, key) => new Map([[key, inner]]), table);
}
