import { metadataAsJson } from '../chart/authoring/metadata.ts';
import { chartsIn } from '../chart/tree.ts';
import type { Chart } from '../chart/types.ts';
import { writeJsonAsYaml } from '../yaml/write.ts';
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
  crds: string[];
}

export async function showChart(reference: string, options: ChartSourceOptions = {}): Promise<ChartDescription> {
  const chart: Chart = await resolveChart(reference, options);
  return {
    definition: writeJsonAsYaml(metadataAsJson(chart.metadata)),
    values: chart.raw.find(({ name }) => name === 'values.yaml')?.data.toString(),
    readme: chart.files.find(({ name }) => /^readme(\.md|\.txt)?$/i.test(name))?.data.toString(),
    crds: chartsIn(chart)
      .flatMap(({ chart: { files } }) => files.filter(({ name }) => /^crds\/.*\.(?:ya?ml|json)$/i.test(name)))
      .map(({ data }) => data.toString()),
  };
}
