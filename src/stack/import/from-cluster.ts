import { posix } from 'node:path';
import type { ReleaseOptions } from '../../actions/options.ts';
import { groupBy } from '../../base/collections.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { canonicalJson, type Json, type JsonObject } from '../../base/json.ts';
import type { Value } from '../../base/value.ts';
import type { Cluster } from '../../kube/types.ts';
import { type History, lastSuccess, type Revision } from '../../release/history.ts';
import { checkReleaseName, type ReleaseRecord, type StoredChart } from '../../release/record.ts';
import { ReleaseStore } from '../../release/store.ts';
import { valuesFromRecord } from '../../release/stored-values.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import { DEFAULT_FILE } from '../file/load.ts';
import { isMark } from '../marks.ts';
import type { ImportOptions, ImportResult } from '../types.ts';
import { type NewFile, stackText, writeNewFiles } from './output.ts';

/** A values file holds only floats. What `--set` made an integer must stay one, or it may print otherwise. */
function integersIn(value: Value, path: string): string[] {
  if (typeof value === 'bigint') return [`${path}=${value}`];
  if (Array.isArray(value)) return value.flatMap((item, index) => integersIn(item, `${path}[${index}]`));
  if (!(value instanceof Map)) return [];
  return [...value].flatMap(([key, item]) =>
    integersIn(item, `${path && `${path}.`}${key.replace(/[\\.,=[\]]/g, '\\$&')}`),
  );
}

function filesOf({ metadata, values, schema, templates, files }: StoredChart): NewFile[] {
  const decoded = (text: string | null): Buffer => Buffer.from(text ?? '', 'base64');
  return [
    { path: 'Chart.yaml', data: writeJsonAsYaml(metadata as unknown as Json) },
    { path: 'values.yaml', data: writeJsonAsYaml(values ?? {}) },
    ...(schema ? [{ path: 'values.schema.json', data: decoded(schema) }] : []),
    // The files have passed .helmignore already, and Helm's own loader keeps some that are written above.
    ...[...(templates ?? []), ...(files ?? [])]
      .filter(({ name }) => !['Chart.yaml', 'values.yaml', 'values.schema.json', '.helmignore'].includes(name))
      .map(({ name, data }) => ({ path: name, data: decoded(data) })),
  ];
}

function leavesFolder({ path }: NewFile): boolean {
  return posix.isAbsolute(path) || path.split(/[/\\]/).includes('..');
}

/** A record holds its chart, but not the subcharts, which show only by their traces. */
function lacksSubcharts({ chart, manifest = '', hooks }: ReleaseRecord): boolean {
  return (
    (chart.metadata.dependencies ?? []).length > 0 ||
    /^# Source: [^/\n]+\/charts\//m.test(manifest) ||
    (hooks ?? []).some(({ path }) => /^[^/]+\/charts\//.test(path))
  );
}

class Importer {
  readonly releases: JsonObject[] = [];
  readonly files: NewFile[] = [];
  readonly notes: string[] = [];
  readonly #folders = new Map<string, string>();

  get hasCopiedCharts(): boolean {
    return this.#folders.size > 0;
  }

  add({ name, namespace, labels }: Revision, record: ReleaseRecord): void {
    const valuesFile = `values/${name}.yaml`;
    const hasValues = Object.keys(record.config ?? {}).length > 0;
    if (hasValues) this.files.push({ path: valuesFile, data: writeJsonAsYaml(record.config ?? {}), isPrivate: true });
    if (record.davit?.secrets?.length)
      this.notes.push(`${name}: ${valuesFile} holds values that came from an encrypted file, now in clear`);
    this.releases.push({
      name,
      namespace,
      ...this.#chartOf(name, record),
      values: hasValues ? [valuesFile] : undefined,
      set: integersIn(valuesFromRecord(record), ''),
      releaseLabels: Object.fromEntries(Object.entries(labels).filter(([label]) => !isMark(label))),
    });
  }

  #chartOf(release: string, record: ReleaseRecord): JsonObject {
    const { name, version } = record.chart.metadata;
    const files = filesOf(record.chart);
    if (lacksSubcharts(record) || files.some(leavesFolder)) {
      this.notes.push(
        `${release}: its record lacks the subcharts of ${name} ${version}; set chart (and repo) to where that comes from`,
      );
      return { chart: name, version };
    }
    const content = canonicalJson(record.chart as unknown as Json);
    let folder = this.#folders.get(content);
    if (!folder) {
      const plain = `charts/${`${name}-${version}`.replace(/[^\w.+-]/g, '_')}`;
      folder = [...this.#folders.values()].includes(plain) ? `${plain}-${release}` : plain;
      this.#folders.set(content, folder);
      for (const file of files) this.files.push({ ...file, path: `${folder}/${file.path}` });
    }
    return { chart: `./${folder}` };
  }
}

async function importHistory(importer: Importer, history: History): Promise<void> {
  const latest = history[0] as Revision;
  if (latest.status === 'uninstalled') return;
  const revision = lastSuccess(history) ?? latest;
  try {
    checkReleaseName(latest.name);
    importer.add(revision, await revision.record());
  } catch (error) {
    if (!isDavitError(error, 'release-record') && !isDavitError(error, 'usage')) throw error;
    importer.notes.push(`${latest.name}: left out, as ${error.message}`);
    return;
  }
  if (latest.status !== 'deployed')
    importer.notes.push(
      `${latest.name}: revision ${latest.number} is ${latest.status}; revision ${revision.number} was taken`,
    );
}

export async function importFromCluster(
  cluster: Cluster,
  options: ImportOptions & Omit<ReleaseOptions, 'release'>,
): Promise<ImportResult> {
  const namespace = options.namespace || cluster.namespace;
  const revisions = await new ReleaseStore(cluster, namespace, options.driver).revisions('', options.signal);
  const histories = [...groupBy(revisions, ({ name }) => name)].sort(([a], [b]) => (a < b ? -1 : 1));
  // Fetched together; a failure shows when its release's turn comes.
  await Promise.allSettled(histories.map(([, history]) => lastSuccess(history)?.record()));
  const importer = new Importer();
  for (const [, history] of histories) await importHistory(importer, history);

  const { releases, files, notes, hasCopiedCharts } = importer;
  if (releases.length === 0) {
    throw new DavitError('release-not-found', `there is no release to import in namespace ${namespace}`, {
      details: notes,
      hint: 'choose a namespace with -n; davit list -A shows the releases of all',
    });
  }
  const general = [
    hasCopiedCharts &&
      'a record does not say where its chart came from, so the charts were copied from the records to charts/; to get newer versions, point chart at the source',
    'a record does not hold needs, post-renderers, patches or flags such as --timeout; add those that you used',
    files.some(({ isPrivate }) => isPrivate) &&
      'the files in values/ may hold passwords; davit secret encrypt makes them fit to commit',
  ].filter((note) => note !== false);
  const written = writeNewFiles(options.file ?? DEFAULT_FILE, stackText({}, releases), files);
  return { releases: releases.length, written, notes: [...notes, ...general] };
}
