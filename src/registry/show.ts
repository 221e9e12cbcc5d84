import { DavitError } from '../base/errors.ts';
import { valueToJson } from '../base/value-json.ts';
import { metadataAsJson } from '../chart/authoring/metadata.ts';
import { crdsOf } from '../chart/render.ts';
import type { Chart } from '../chart/types.ts';
import { writeJsonAsYaml } from '../yaml/write.ts';
import { compileJsonPathTemplate } from './json-path-template.ts';
import { resolveChart } from './resolve.ts';
import type { ChartSourceOptions } from './types.ts';

/** The parts of a chart that people read. One that it lacks is undefined. */
export interface ChartDescription {
  /** Chart.yaml, in Helm's form. */
  definition: string;
  /** values.yaml as it was written. */
  values: string | undefined;
  readme: string | undefined;
  /** The files in `crds/`, those of subcharts too. */
  readonly crds: string[];
}

async function chartAt(reference: string, options: ChartSourceOptions): Promise<Chart> {
  const chart = await resolveChart(reference, options);
  if (chart.documents) {
    throw new DavitError('chart', `${reference} is not a chart: it has no Chart.yaml`, {
      hint: 'to see plain manifests, use davit render',
    });
  }
  return chart;
}

export async function showChart(reference: string, options: ChartSourceOptions = {}): Promise<ChartDescription> {
  const chart = await chartAt(reference, options);
  return {
    definition: writeJsonAsYaml(metadataAsJson(chart.metadata)),
    values: chart.raw.find(({ name }) => name === 'values.yaml')?.data.toString(),
    readme: chart.files.find(({ name }) => /^readme(\.md|\.txt)?$/i.test(name))?.data.toString(),
    // They can be megabytes, and are seldom what is asked for.
    get crds(): string[] {
      return crdsOf(chart).map(({ data }) => data.toString());
    },
  };
}

/** The chart's own values through a template such as `{.image.tag}`. A path that is not set gives no text. */
export async function queryChartValues(
  reference: string,
  jsonPath: string,
  options: ChartSourceOptions = {},
): Promise<string> {
  const print = compileJsonPathTemplate(jsonPath);
  return print(valueToJson((await chartAt(reference, options)).values));
}
