import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../base/collections.ts';
import { DavitError } from '../base/errors.ts';
import { isJsonObject, type JsonObject } from '../base/json.ts';
import { decodeText, readUserFile } from '../base/text.ts';
import { readJson } from '../yaml/read.ts';
import { readChartFolder } from './files/folder.ts';
import { ChartBudget, chartTooLarge, MAX_CHART_BYTES, MAX_SUBCHART_DEPTH } from './limits.ts';
import { parseMetadata } from './metadata.ts';
import type { MetadataSource } from './metadata-fields.ts';
import type { Chart, ChartFile } from './types.ts';
import { parseValues } from './values/parse.ts';

const DEFINITION_FILES = ['Chart.yaml', 'Chart.lock', 'values.yaml', 'values.schema.json'];
/** Only a chart of apiVersion v1 shows these to its templates. */
const V1_FILES = ['requirements.yaml', 'requirements.lock'];

/** Where a chart is: `path` is for messages, and may lead into an archive. */
interface Place {
  path: string;
  depth: number;
  budget: ChartBudget;
}

/** Loads a chart's folder or archive. It does not check that the dependencies are there. */
export async function loadChart(path: string): Promise<Chart> {
  if (!existsSync(path)) {
    throw new DavitError('chart', `there is no chart at ${path}`, { hint: "give a chart's folder or its .tgz" });
  }
  const stats = statSync(path);
  if (!stats.isDirectory()) {
    if (stats.size > MAX_CHART_BYTES) throw chartTooLarge(path);
    return loadChartArchive(readUserFile(path), path);
  }
  // Checked first, so that a wrong folder, such as the home folder, is not read whole.
  if (!existsSync(join(path, 'Chart.yaml'))) throw noChartFile(path, 0);
  const budget = new ChartBudget();
  const { files, warnings } = readChartFolder(join(path, '.'), budget);
  return { ...(await assemble(files, { path, depth: 0, budget })), folder: path, warnings };
}

/** Loads the bytes of a .tgz. `name` stands for it in errors. */
export function loadChartArchive(bytes: Uint8Array, name: string): Promise<Chart> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return unpack(buffer, { path: name, depth: 0, budget: new ChartBudget() });
}

async function unpack(bytes: Buffer, place: Place): Promise<Chart> {
  const { readChartArchive } = await import('./files/archive.ts');
  return assemble(readChartArchive(bytes, place.path, place.budget), place);
}

async function assemble(raw: readonly ChartFile[], place: Place): Promise<Chart> {
  const find = (name: string): ChartFile | undefined => raw.findLast((file) => file.name === name);
  const read = (name: string): MetadataSource | undefined => {
    const found = find(name);
    const file = join(place.path, name);
    return found && { text: decodeText(found.data, file), file };
  };

  const definition = read('Chart.yaml');
  if (!definition) throw noChartFile(place.path, place.depth);
  const metadata = parseMetadata(definition, read('requirements.yaml'));
  if (place.depth === 0 && !['v1', 'v2'].includes(metadata.apiVersion)) {
    throw new DavitError('chart', `charts of apiVersion ${metadata.apiVersion} are not supported`, {
      at: { file: definition.file },
      hint: 'use apiVersion: v2',
    });
  }
  const values = read('values.yaml');
  const lock = read('Chart.lock') ?? read('requirements.lock');
  const hidden = metadata.apiVersion === 'v1' ? DEFINITION_FILES : [...DEFINITION_FILES, ...V1_FILES];
  return {
    metadata,
    lock: lock && parseLock(lock),
    values: values ? parseValues(values.text, values.file) : new Map(),
    schema: find('values.schema.json')?.data,
    templates: raw.filter(isTemplate),
    files: raw.filter((file) => !isTemplate(file) && !belongsToSubchart(file) && !hidden.includes(file.name)),
    raw,
    subcharts: await loadSubcharts(raw.filter(belongsToSubchart), place),
  };
}

function isTemplate({ name }: ChartFile): boolean {
  return name.startsWith('templates/');
}

function belongsToSubchart({ name }: ChartFile): boolean {
  return name.startsWith('charts/') && !name.endsWith('.prov');
}

function parseLock({ text, file }: MetadataSource): JsonObject {
  const lock = readJson(text, file) ?? {};
  if (isJsonObject(lock)) return lock;
  throw new DavitError('chart', 'the lock file is not a map', { at: { file }, hint: 'run davit dependency update' });
}

async function loadSubcharts(files: readonly ChartFile[], parent: Place): Promise<Chart[]> {
  const subcharts: Chart[] = [];
  for (const [entry, group] of groupBy(files, ({ name }) => name.split('/', 2)[1] ?? '')) {
    if (/^[._]/.test(entry)) continue;
    const members = group.map(({ name, data }) => ({ name: name.slice(`charts/${entry}/`.length), data }));
    const place = { ...parent, path: join(parent.path, 'charts', entry), depth: parent.depth + 1 };
    if (place.depth > MAX_SUBCHART_DEPTH) throw chartTooLarge(place.path, `${MAX_SUBCHART_DEPTH} levels of charts`);
    const archive = entry.endsWith('.tgz') ? members.find(({ name }) => name === '') : undefined;
    subcharts.push(await (archive ? unpack(archive.data, place) : assemble(members, place)));
  }
  return subcharts;
}

function noChartFile(path: string, depth: number): DavitError {
  return new DavitError('chart', `${path} is not a chart: it has no Chart.yaml`, {
    hint:
      depth === 0
        ? 'give the folder that holds Chart.yaml'
        : 'charts/ may hold only charts; move this out, or start its name with _',
  });
}
