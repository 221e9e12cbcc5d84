import { isAbsolute, join } from 'node:path';
import { DavitError } from '../base/errors.ts';
import { writeFileAtomically } from '../base/write-file.ts';
import { writeNewFolder } from '../chart/authoring/new-folder.ts';
import { fetchChart } from './fetch-chart.ts';
import type { Verification } from './provenance/verify.ts';
import type { ChartSourceOptions } from './types.ts';

export interface PullOptions extends ChartSourceOptions {
  /** Default: the working directory. */
  destination?: string;
  /** Unpack the chart into a new folder of its name, instead of saving the archive. */
  untar?: boolean;
  /** Where that folder goes, from `destination`. */
  untarDir?: string;
  /** Save the provenance file too, without checking it. */
  provenance?: boolean;
}

export interface PulledChart {
  /** The archive or the folder. */
  path: string;
  /** Of the OCI manifest: what `@` takes in a reference. */
  manifestDigest?: string;
  verification?: Verification;
}

/** Saves a remote chart. Nothing is written until it has passed every check. */
export async function pullChart(reference: string, options: PullOptions = {}): Promise<PulledChart> {
  const { destination = '.', untarDir = '.' } = options;
  if (/^[./]/.test(reference)) {
    throw new DavitError('usage', `${reference} is a path, and only a remote chart can be pulled`, {
      hint: 'give REPOSITORY/NAME, a name with --repo, a URL or oci://HOST/PATH/NAME',
    });
  }
  const fetched = await fetchChart(reference, options);
  const { chart, manifestDigest, verification } = fetched;
  if (options.untar) {
    const path = join(isAbsolute(untarDir) ? '' : destination, untarDir, chart.metadata.name);
    writeNewFolder(path, chart.raw);
    return { path, manifestDigest, verification };
  }

  const path = join(destination, fetched.fileName);
  const provenance = options.provenance || options.verify ? await fetched.provenance() : undefined;
  if (options.provenance && !provenance) {
    options.onProgress?.({ type: 'warning', message: `${fetched.fileName} has no provenance file` });
  }
  writeFileAtomically(path, fetched.archive);
  if (provenance) writeFileAtomically(`${path}.prov`, provenance);
  return { path, manifestDigest, verification };
}
