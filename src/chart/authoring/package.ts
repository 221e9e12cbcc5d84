import { join, resolve } from 'node:path';
import { DavitError } from '../../base/errors.ts';
import { parseVersion } from '../../base/semver/index.ts';
import { dependencyError, findDependencyFaults } from '../dependency-check.ts';
import type { Chart, ChartMetadata } from '../types.ts';
import { archiveNameOf, packArchive } from './archive.ts';
import { withFields } from './metadata.ts';

export interface PackingOptions {
  /** Replaces the version in the packed Chart.yaml. */
  version?: string;
  appVersion?: string;
  /** The folder for the archive. Default: the working directory. */
  destination?: string;
}

export interface PackedChart {
  metadata: ChartMetadata;
  /** Where it is to be saved. */
  path: string;
  archive: Buffer;
}

/** Checks a chart and packs it in memory. */
export function packChart(chart: Chart, { version, appVersion, destination = '.' }: PackingOptions): PackedChart {
  if (version && !parseVersion(version)) {
    throw new DavitError('usage', `${JSON.stringify(version)} is not a semantic version`, {
      hint: 'write it like 1.2.3',
    });
  }
  const faults = findDependencyFaults(chart);
  if (faults.length > 0) throw dependencyError(chart, faults);
  checkSchemaIsJson(chart);

  const changes = { ...(version && { version }), ...(appVersion && { appVersion }) };
  const metadata = { ...chart.metadata, ...changes };
  const path = join(destination, archiveNameOf(metadata));
  // Packing into the chart's own folder must not put the last archive into the next.
  const outputs = [resolve(path), resolve(`${path}.prov`)];
  const files = chart.raw
    .filter(({ name }) => !chart.folder || !outputs.includes(resolve(chart.folder, name)))
    .map((file) => (file.name === 'Chart.yaml' && (version || appVersion) ? withFields(file, changes) : file));
  return { metadata, path, archive: packArchive(metadata.name, files) };
}

function checkSchemaIsJson({ schema, folder = '' }: Chart): void {
  try {
    if (schema) JSON.parse(schema.toString());
  } catch (cause) {
    throw new DavitError('chart', 'the schema is not JSON', {
      at: { file: join(folder, 'values.schema.json') },
      cause,
    });
  }
}
