import { isAbsolute, join } from 'node:path';
import pLimit from 'p-limit';
import { memoize } from '../../base/collections.ts';
import { DavitError } from '../../base/errors.ts';
import { archiveNameOf, packArchive } from '../../chart/authoring/archive.ts';
import { dependencyError, findDependencyFaults } from '../../chart/dependency-check.ts';
import { loadChart } from '../../chart/load.ts';
import type { Chart, ChartDependency } from '../../chart/types.ts';
import { openDownload } from '../fetch-chart.ts';
import { MAX_PARALLEL_DOWNLOADS } from '../limits.ts';
import { downloadFromRegistry } from '../oci/download.ts';
import { hostIn } from '../oci/reference.ts';
import { repositoryAt, repositoryNamed, withAccess, withoutFinalSlash } from '../repo/config.ts';
import { byCurrentIndex, bySavedIndex, type Downloader } from '../repo/download.ts';
import type { AccessOptions, VerifyOptions } from '../types.ts';
import { chooseVersion } from '../versions.ts';
import type { DependentChart } from './folder.ts';
import type { LockedDependency } from './lock.ts';

export interface DependencyOptions extends AccessOptions, VerifyOptions {
  /** Use the indexes that `repo update` saved, instead of fetching them. */
  skipRefresh?: boolean;
}

export interface ObtainedDependency {
  locked: LockedDependency;
  /** Absent for a chart that is kept in charts/ and has no repository. */
  file?: { name: string; chart: string; data: Buffer };
}

/** Replaces `@name` and `alias:name` with that repository's URL. */
export function withRepositoryUrl(dependency: ChartDependency): ChartDependency {
  const name = /^(?:@|alias:)(.*)/.exec(dependency.repository ?? '')?.[1];
  return name === undefined ? dependency : { ...dependency, repository: repositoryNamed(name).url };
}

/** Fetches or packs all of them, in memory. */
export async function obtainAll(
  parent: DependentChart,
  dependencies: readonly ChartDependency[],
  options: DependencyOptions,
): Promise<ObtainedDependency[]> {
  const credentialsHost = hostForCredentials(dependencies, options);
  const anonymous = { ...options, username: undefined, password: undefined };
  const downloaderAt = memoize((url: string) =>
    downloaderFor(url, hostIn(url) === credentialsHost ? options : anonymous),
  );
  const obtain = async (wanted: LockedDependency): Promise<ObtainedDependency> => {
    const { name, version, repository } = wanted;
    if (repository === '') return keptInPlace(parent, wanted);
    if (repository.startsWith('file://')) return fromFolder(parent.folder, wanted, options);
    if (!repository.includes('://')) throw notAUrl(wanted);
    const fetched = await openDownload(await downloaderAt(repository)(name, { version }), name, options);
    const misnamed = nameFault(wanted, fetched.chart);
    if (misnamed) throw misnamed;
    return obtained(wanted, fetched.chart, fetched.archive, fetched.version);
  };
  const limit = pLimit(MAX_PARALLEL_DOWNLOADS);
  // A chart may be listed many times, under aliases.
  const obtainOnce = memoize((wanted: string) => limit(obtain, JSON.parse(wanted)));
  return Promise.all(
    dependencies.map(({ name, version = '', repository = '' }) =>
      obtainOnce(JSON.stringify({ name, version, repository })),
    ),
  ).finally(() => limit.clearQueue());
}

/** The one host that given credentials can be meant for. As in Helm, that is a registry rather than a repository. */
function hostForCredentials(dependencies: readonly ChartDependency[], access: AccessOptions): string | undefined {
  if (!access.username && !access.password) return undefined;
  const urls = dependencies.map(({ repository = '' }) => repository);
  const registries = urls.filter((url) => url.startsWith('oci://'));
  const hosts = new Set((registries.length > 0 ? registries : urls.filter((url) => /^https?:/.test(url))).map(hostIn));
  if (hosts.size <= 1) return [...hosts][0];
  throw new DavitError(
    'usage',
    'the dependencies are on several hosts, and it is not clear which the password is for',
    {
      hint: 'store it for its host with davit registry login or davit repo add, and leave out --username and --password',
    },
  );
}

function keptInPlace(parent: DependentChart, wanted: LockedDependency): ObtainedDependency {
  const present = parent.present.flatMap(({ metadata }) => metadata ?? []).filter(({ name }) => name === wanted.name);
  if (present.length === 0) {
    throw new DavitError('chart', `the dependency ${wanted.name} has no repository, and is not in charts/`, {
      hint: 'give it a repository in Chart.yaml, or put the chart in charts/',
    });
  }
  chooseVersion(`charts/${wanted.name}`, present, { version: wanted.version, devel: true });
  return { locked: wanted };
}

async function fromFolder(
  folder: string,
  wanted: LockedDependency,
  { onProgress }: DependencyOptions,
): Promise<ObtainedDependency> {
  const path = wanted.repository.slice('file://'.length);
  const chart = await loadChart(isAbsolute(path) ? path : join(folder, path));
  const advice = ', or run: davit dependency update';
  chooseVersion(wanted.repository, [chart.metadata], { version: wanted.version, devel: true }, advice);
  // Not an error, since the parent's values may turn those dependencies off.
  for (const fault of findDependencyFaults(chart)) {
    onProgress?.({ type: 'warning', message: `${fault.message}; first ${dependencyError(chart, [fault]).hint}` });
  }
  // Nor this, since only the top chart's dependencies are looked for by name, and the parent may be a subchart.
  const misnamed = nameFault(wanted, chart);
  if (misnamed) {
    onProgress?.({ type: 'warning', message: `${misnamed.message}, so it will count as missing; ${misnamed.hint}` });
  }
  return obtained(wanted, chart, packArchive(chart.metadata.name, chart.raw));
}

function nameFault({ name }: LockedDependency, { metadata }: Chart): DavitError | undefined {
  if (metadata.name === name) return undefined;
  return new DavitError('chart', `the chart for the dependency ${name} is named ${metadata.name}`, {
    hint: `write name: ${metadata.name}, and alias: ${name}`,
  });
}

function notAUrl({ name, repository }: LockedDependency): DavitError {
  return new DavitError('chart', `the repository of the dependency ${name} is not a URL: ${repository}`, {
    hint: `write "@${repository}" for a repository that you added, or file://${repository} for a folder`,
  });
}

function downloaderFor(url: string, options: DependencyOptions): Downloader {
  if (url.startsWith('oci://')) {
    return (name, wish) => downloadFromRegistry(`${withoutFinalSlash(url)}/${name}`, { ...options, ...wish });
  }
  const repository = withAccess(repositoryAt(url), options);
  return options.skipRefresh && repository.name
    ? bySavedIndex({ ...repository, name: repository.name })
    : byCurrentIndex(repository);
}

function obtained(
  wanted: LockedDependency,
  { metadata }: Chart,
  data: Buffer,
  version = metadata.version,
): ObtainedDependency {
  return { locked: { ...wanted, version }, file: { name: archiveNameOf(metadata), chart: metadata.name, data } };
}
