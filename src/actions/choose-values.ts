import { listSome } from '../base/collections.ts';
import type { ValueMap } from '../base/value.ts';
import { valueFromJson } from '../base/value-json.ts';
import type { Chart } from '../chart/types.ts';
import { computedValues, reuseValues } from '../chart/values/coalesce.ts';
import type { SuppliedValues } from '../chart/values/read.ts';
import type { ReleaseRecord } from '../release/record.ts';
import { droppedValues, valuesFromRecord } from '../release/stored-values.ts';

/** With none of these, as in Helm, the earlier values are reused if none are given, and dropped if any are. */
export interface ReuseOptions {
  /** Use none of the earlier values. */
  resetValues?: boolean;
  /** Put the given values over the earlier ones, and keep the earlier chart's defaults too. */
  reuseValues?: boolean;
  /** Put the given values over the earlier ones, with the new chart's defaults. */
  resetThenReuseValues?: boolean;
}

export interface ChosenValues extends SuppliedValues {
  chart: Chart;
  warnings: string[];
}

const MOST_NAMED = 50;

/** Applies Helm's rules for the values of an earlier revision, and says what they do. */
export function chooseValues(
  chart: Chart,
  supplied: SuppliedValues,
  earlierRecord: ReleaseRecord | undefined,
  options: ReuseOptions,
): ChosenValues {
  if (!earlierRecord || chart.documents) return { ...supplied, chart, warnings: [] };
  const earlier = valuesFromRecord(earlierRecord);
  const isReused =
    !options.resetValues && (options.reuseValues || options.resetThenReuseValues || supplied.values.size === 0);
  if (!isReused) {
    const dropped = droppedValues(earlier, supplied.values);
    const advice = options.resetValues ? '' : '; to keep them, add --reset-then-reuse-values';
    const warning = `these values of revision ${earlierRecord.version} are not given again, and are dropped: ${listSome(dropped, MOST_NAMED)}${advice}`;
    return { ...supplied, chart, warnings: dropped.length > 0 ? [warning] : [] };
  }

  const defaults =
    options.reuseValues &&
    computedValues(valueFromJson(earlierRecord.chart.values ?? {}, 'float64') as ValueMap, earlier);
  const why =
    options.reuseValues || options.resetThenReuseValues ? '' : ', as none were given; to drop them, add --reset-values';
  return {
    chart: defaults ? { ...chart, values: defaults } : chart,
    values: reuseValues(supplied.values, earlier),
    secrets: [...new Set([...supplied.secrets, ...(earlierRecord.davit?.secrets ?? [])])],
    warnings: earlier.size > 0 ? [`reusing the values of revision ${earlierRecord.version}${why}`] : [],
  };
}
