import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { readUserText } from '../../base/text.ts';
import { loadChart } from '../../chart/load.ts';
import { parseMetadata } from '../../chart/metadata.ts';
import type { MetadataSource } from '../../chart/metadata-fields.ts';
import type { Chart, ChartMetadata } from '../../chart/types.ts';

/** A chart's folder, read without its lock file and with whatever charts/ holds, as an update must repair both. */
export interface DependentChart {
  folder: string;
  metadata: ChartMetadata;
  /** The entries of charts/. One that does not load has no metadata. */
  present: { entry: string; metadata?: ChartMetadata }[];
}

export async function loadChartFolder(folder: string): Promise<Chart> {
  const chart = await loadChart(folder);
  if (chart.folder) return chart;
  throw new DavitError('usage', `${folder} is an archive`, { hint: "give the chart's folder" });
}

export async function readDependentChart(folder: string): Promise<DependentChart> {
  const read = (name: string): MetadataSource | undefined => {
    const file = join(folder, name);
    return existsSync(file) ? { file, text: readUserText(file) } : undefined;
  };
  const definition = read('Chart.yaml');
  // Without a definition, the loader says what the path is instead.
  const metadata = definition
    ? parseMetadata(definition, read('requirements.yaml'))
    : (await loadChartFolder(folder)).metadata;
  const charts = join(folder, 'charts');
  const present: DependentChart['present'] = [];
  for (const entry of existsSync(join(charts, '/')) ? readdirSync(charts) : []) {
    if (/^[._]|\.prov$/.test(entry)) continue;
    try {
      present.push({ entry, metadata: (await loadChart(join(charts, entry))).metadata });
    } catch (error) {
      if (!isDavitError(error)) throw error;
      present.push({ entry });
    }
  }
  return { folder, metadata, present };
}
