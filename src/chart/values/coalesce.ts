import { checkDepth } from '../../base/budget.ts';
import { DavitError } from '../../base/errors.ts';
import type { Value, ValueMap } from '../../base/value.ts';
import { cloneValue } from '../../base/value-json.ts';
import { isTable } from './merge.ts';

/** The part of a chart that its values depend on. */
export interface ChartDefaults {
  metadata: { name: string };
  values: ValueMap;
  subcharts: readonly ChartDefaults[];
}

/** How lower values get under higher ones. */
interface Rules {
  /** Whether a null above deletes the key of a value below. */
  nullDeletes: boolean;
  /** What to put in for a key that is missing above; undefined for nothing. */
  take: (lower: Value) => Value | undefined;
}

const FINAL: Rules = { nullDeletes: true, take: (lower) => withoutNulls(lower) };
const KEEP_NULLS: Rules = { nullDeletes: false, take: (lower) => cloneValue(lower) };
const SHARE: Rules = { nullDeletes: false, take: (lower) => lower };

/** What templates see: `supplied` over the defaults of the chart and its subcharts. It shares nothing with either. */
export function coalesceValues(chart: ChartDefaults, supplied: ValueMap): ValueMap {
  return coalesce(chart, cloneValue(supplied), FINAL);
}

/** The defaults of a chart with those of its subcharts. Nulls stay, to take effect when values are coalesced. */
export function gatherDefaults(chart: ChartDefaults): ValueMap {
  return coalesce(chart, new Map(), KEEP_NULLS);
}

/**
 * All values of a stored release, whose chart has its subcharts' defaults among its own. They are what
 * `get values --all` prints, and with `--reuse-values` they replace the new chart's defaults.
 */
export function computedValues(storedDefaults: ValueMap, supplied: ValueMap): ValueMap {
  return coalesceValues({ metadata: { name: '' }, values: storedDefaults, subcharts: [] }, supplied);
}

/** The user's values for `--reuse-values`: the new over the earlier ones, where a null takes an earlier one away. */
export function reuseValues(supplied: ValueMap, earlier: ValueMap): ValueMap {
  return underlay(cloneValue(supplied), earlier, { ...KEEP_NULLS, nullDeletes: true });
}

/** Fills the gaps in `upper` with the very maps and lists of `lower`. */
export function fillFrom(upper: ValueMap, lower: ValueMap): ValueMap {
  return underlay(upper, lower, SHARE);
}

function underlay(upper: ValueMap, lower: ValueMap, rules: Rules): ValueMap {
  lower.forEach((below, key) => {
    underlayKey(upper, key, below, rules);
  });
  return upper;
}

function underlayKey(upper: ValueMap, key: string, below: Value, rules: Rules): void {
  const above = upper.get(key);
  if (above === undefined) {
    const taken = rules.take(below);
    if (taken !== undefined) upper.set(key, taken);
  } else if (above === null) {
    if (rules.nullDeletes && below !== null) upper.delete(key);
  } else if (isTable(above) && isTable(below)) {
    underlay(above, below, rules);
  }
}

function coalesce(chart: ChartDefaults, values: ValueMap, rules: Rules): ValueMap {
  chart.values.forEach((below, key) => {
    if (rules.nullDeletes && values.get(key) === null) {
      values.delete(key);
      return;
    }
    // Nulls meant for a subchart have to last until its own defaults are added.
    const subchart = isTable(below) ? subchartNamed(chart, key) : undefined;
    if (!subchart) underlayKey(values, key, below, rules);
    else if (values.has(key) || !rules.nullDeletes) underlayKey(values, key, below, KEEP_NULLS);
    else values.set(key, sectionFor(subchart, below as ValueMap));
  });

  for (const subchart of chart.subcharts) {
    const { name } = subchart.metadata;
    if (!values.has(name)) values.set(name, new Map());
    const section = values.get(name);
    if (!isTable(section)) {
      throw new DavitError('values', `the value ${name} must be a map, as it holds the values of a subchart`, {
        hint: `write ${name}: {} to give it none; to turn it off, set the condition that Chart.yaml names for it`,
      });
    }
    passGlobals(values, section);
    coalesce(subchart, section, rules);
  }
  return values;
}

function subchartNamed(chart: ChartDefaults, name: string): ChartDefaults | undefined {
  return chart.subcharts.find(({ metadata }) => metadata.name === name);
}

/**
 * A parent's defaults for a subchart. Helm 4.2 drops all their nulls, so that a parent cannot delete a subchart's
 * default as it could in Helm 3. Here those that delete one stay.
 */
function sectionFor(subchart: ChartDefaults, given: ValueMap): ValueMap {
  const section: ValueMap = new Map();
  given.forEach((value, key) => {
    const nested = subchartNamed(subchart, key);
    const deletable = key === 'global' ? undefined : subchart.values.get(key);
    const kept = nested && isTable(value) ? sectionFor(nested, value) : withoutNulls(value, deletable);
    if (kept !== undefined) section.set(key, kept);
  });
  return section;
}

/** A copy without the nulls in its maps, but for those at which `deletable` has a value. */
function withoutNulls(value: Value, deletable?: Value, depth = 0): Value | undefined {
  if (value === null) return deletable === undefined || deletable === null ? undefined : null;
  if (!isTable(value)) return cloneValue(value);
  checkDepth(depth);
  const copy: ValueMap = new Map();
  value.forEach((member, key) => {
    const kept = withoutNulls(member, isTable(deletable) ? deletable.get(key) : undefined, depth + 1);
    if (kept !== undefined) copy.set(key, kept);
  });
  return copy;
}

/** As in Helm, maps more than two levels down are shared with the parent, not copied. */
function passGlobals(parent: ValueMap, child: ValueMap): void {
  const [from, to] = [parent, child].map((values) => (values.has('global') ? values.get('global') : new Map()));
  if (!isTable(from) || !isTable(to)) return;
  from.forEach((value, key) => {
    const own = to.get(key);
    if (own !== undefined && isTable(own) !== isTable(value)) return;
    to.set(key, isTable(value) ? fillFrom(new Map(value), isTable(own) ? own : new Map()) : value);
  });
  child.set('global', to);
}
