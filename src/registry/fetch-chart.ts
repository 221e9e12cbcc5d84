import { DavitError } from '../base/errors.ts';
import { redact } from '../base/http/url.ts';
import { parseVersion, satisfies } from '../base/semver/index.ts';
import { archiveNameOf } from '../chart/authoring/archive.ts';
import { loadChartArchive } from '../chart/load.ts';
import type { Chart } from '../chart/types.ts';
import { downloadFromRegistry } from './oci/download.ts';
import { type Verification, verifyProvenance } from './provenance/verify.ts';
import { readRepositories, repositoryAt, withAccess, withoutFinalSlash } from './repo/config.ts';
import { byCurrentIndex, bySavedIndex, downloadFromUrl } from './repo/download.ts';
import { accessKey, share } from './share.ts';
import type { ChartSourceOptions, Download, VerifyOptions } from './types.ts';
import { constraintFor } from './versions.ts';

export interface FetchedChart extends Download {
  chart: Chart;
  fileName: string;
  verification?: Verification;
}

const fetches = new Map<string, Promise<FetchedChart>>();

/** Downloads, checks and loads a remote chart. */
export function fetchChart(reference: string, options: ChartSourceOptions): Promise<FetchedChart> {
  const { version, devel, repo, verify, keyring } = options;
  return share(fetches, [reference, version, devel, repo, verify, keyring, accessKey(options)], async () => {
    const fetched = await openDownload(await download(reference, options), reference, options);
    if (reference.startsWith('oci://')) checkVersion(reference, fetched.chart, options);
    return fetched;
  });
}

export async function openDownload(download: Download, source: string, options: VerifyOptions): Promise<FetchedChart> {
  const chart = await loadChartArchive(download.archive, redact(source));
  // The server chooses the name, so it must not be able to choose that of any other kind of file.
  const fileName = download.fileName?.match(/^[^.].*\.(tgz|tar\.gz)$/)?.[0] ?? archiveNameOf(chart.metadata);
  if (!options.verify) return { ...download, chart, fileName };
  const verification = await verifyProvenance(download.archive, fileName, await download.provenance(), options.keyring);
  return { ...download, chart, fileName, verification };
}

async function download(reference: string, options: ChartSourceOptions): Promise<Download> {
  const { repo } = options;
  if (reference.startsWith('oci://')) return downloadFromRegistry(reference, options);
  if (reference.includes('://')) return downloadFromUrl(reference, options);
  if (repo?.startsWith('oci://')) return downloadFromRegistry(`${withoutFinalSlash(repo)}/${reference}`, options);
  constraintFor(options);
  if (repo) {
    const repository = withAccess({ ...repositoryAt(repo), name: undefined }, options);
    return byCurrentIndex(repository)(reference, options);
  }

  const [, name, chart = ''] = /^([^/]+)\/(.+)$/.exec(reference) ?? [];
  const configured = name && readRepositories().find((candidate) => candidate.name === name);
  if (!configured) {
    const otherwise = name
      ? `add the repository with: davit repo add ${name} URL`
      : `write REPOSITORY/${reference}, or add --repo URL`;
    throw new DavitError('chart', `there is no chart at ${reference}`, {
      hint: `check the path; or, if it is in a repository, ${otherwise}`,
    });
  }
  return bySavedIndex(withAccess(configured, options))(chart, options);
}

/** A tag or digest in the reference decides what is pulled, so a `version` beside it must agree. */
function checkVersion(reference: string, { metadata }: Chart, options: ChartSourceOptions): void {
  const version = parseVersion(metadata.version);
  const isPinned = /[:@][^/]*$/.test(reference);
  if (!isPinned || !options.version || (version && satisfies(version, constraintFor(options)))) return;
  throw new DavitError('usage', `${reference} is version ${metadata.version}, not ${options.version}`, {
    hint: 'give the version once: in the reference, or with --version',
  });
}
