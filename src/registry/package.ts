import { writeFileAtomically } from '../base/write-file.ts';
import { type PackingOptions, packChart } from '../chart/authoring/package.ts';
import { loadChartFolder } from './dependency/folder.ts';
import type { DependencyOptions } from './dependency/obtain.ts';
import { updateDependencies } from './dependency/update.ts';
import { type SigningOptions, signArchive } from './provenance/sign.ts';

export interface PackageOptions extends PackingOptions, DependencyOptions {
  /** Update the dependencies first. */
  dependencyUpdate?: boolean;
  /** Write a provenance file beside the archive. */
  sign?: SigningOptions;
}

/** Packs a chart's folder, always to the same bytes for the same files. Gives the archive's path. */
export async function packageChart(folder: string, options: PackageOptions = {}): Promise<string> {
  if (options.dependencyUpdate) await updateDependencies(folder, options);
  const chart = await loadChartFolder(folder);
  for (const message of chart.warnings ?? []) options.onProgress?.({ type: 'warning', message });
  const { metadata, path, archive } = packChart(chart, options);
  const provenance = options.sign && (await signArchive(archive, metadata, options.sign));
  writeFileAtomically(path, archive);
  if (provenance) writeFileAtomically(`${path}.prov`, provenance);
  return path;
}
