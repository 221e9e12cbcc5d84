import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { DavitError } from '../base/errors.ts';
import { loadChart } from '../chart/load.ts';
import { holdsPlainManifests, loadPlainManifests } from '../chart/plain-manifests.ts';
import type { Chart } from '../chart/types.ts';
import type { ChartSourceOptions } from './types.ts';

/** A plain name, or `repository/name`, that is not written like a path. */
const NAME = /^[^./\\~][^/\\]*(?:\/[^/\\]+)*(?<!\.tgz)$/;

/**
 * Loads a chart from a folder, an archive, `repository/name`, a name with `repo`, an https URL or `oci://`; or plain
 * manifests from a file, a folder or `-`.
 */
export async function resolveChart(reference: string, options: ChartSourceOptions = {}): Promise<Chart> {
  const path = localPathOf(reference, options);
  if (path === undefined) return (await (await import('./fetch-chart.ts')).fetchChart(reference, options)).chart;

  if (options.verify && existsSync(path)) return (await import('./provenance/verify.ts')).loadVerified(path, options);
  if (holdsPlainManifests(path)) return loadPlainManifests(path);
  const chart = await loadChart(path);
  if (!options.dependencyUpdate || !chart.folder) return chart;
  return (await import('./dependency/update.ts')).withDependencies(chart, chart.folder, options);
}

/** As in Helm, a path that exists wins over a repository's chart of the same name, except with `repo`. */
function localPathOf(reference: string, { repo, baseDir }: ChartSourceOptions): string | undefined {
  if (typeof reference !== 'string') throw new DavitError('usage', 'the option chart must be a path or name, as text');
  if (reference === '') throw new DavitError('usage', 'the name of the chart is empty');
  const written = reference.replace(/^file:\/\//, '');
  if (repo || written.includes('://')) return undefined;
  if (reference === '-') return reference;
  const path = baseDir && !isAbsolute(written) ? join(baseDir, written) : written;
  return written === reference && NAME.test(reference) && !existsSync(path) ? undefined : path;
}
