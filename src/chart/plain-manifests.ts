import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { DavitError, isDavitError, messageOf } from '../base/errors.ts';
import { decodeText, readUserFile } from '../base/text.ts';
import { ChartBudget, chartTooLarge, MAX_CHART_BYTES } from './limits.ts';
import { readManifestFile } from './manifest-file.ts';
import type { Chart, RenderedDocument } from './types.ts';

const STANDARD_INPUT = '-';
const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;
const ARCHIVE_FILE = /\.(?:tgz|gz|tar|zip)$/i;
/** What only a chart has. Read as manifests, such a folder would give a part of the release, and prune the rest. */
const PART_OF_CHART = /^(?:chart\.(?:ya?ml|lock).*|values\.yaml|templates)$/i;
/** The same for every source, so that moving the files makes no revision. */
const METADATA = { apiVersion: 'v2', name: 'manifests', version: '0.0.0' };

/** Whether the path is to be read as manifests, and not as a chart's folder or archive. */
export function holdsPlainManifests(path: string): boolean {
  if (path === STANDARD_INPUT) return true;
  if (!existsSync(path)) return false;
  const stats = statSync(path);
  if (stats.isDirectory()) return !existsSync(join(path, 'Chart.yaml'));
  return !stats.isFile() || MANIFEST_FILE.test(path) || !(ARCHIVE_FILE.test(path) || isGzip(path, stats.size));
}

function isGzip(path: string, size: number): boolean {
  if (size > MAX_CHART_BYTES) throw chartTooLarge(path);
  return readUserFile(path).subarray(0, 2).toString('hex') === '1f8b';
}

function checkNotChart(folder: string, entries: readonly string[], isRoot: boolean): void {
  const isTemplates = basename(resolve(folder)) === 'templates' && existsSync(join(folder, '../Chart.yaml'));
  const telling = entries.find((entry) => PART_OF_CHART.test(entry));
  if (!isTemplates && !telling) return;
  const message = isTemplates
    ? `${folder} holds the templates of a chart`
    : isRoot
      ? `${folder} is not a chart: it has ${telling}, but no Chart.yaml`
      : `${folder} looks like a chart, as it has ${telling}`;
  throw new DavitError('chart', message, {
    hint: 'give the folder that holds Chart.yaml, spelt just so, or a folder with nothing but plain manifests',
  });
}

/** In the order of their paths. Hidden files and folders are passed over. */
function* filesIn(folder: string, budget: ChartBudget, isRoot = true): Generator<string> {
  const entries = readdirSync(folder).filter((entry) => !entry.startsWith('.'));
  checkNotChart(folder, entries.sort(), isRoot);
  for (const entry of entries) {
    const path = join(folder, entry);
    budget.spendFile(path);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) yield* filesIn(path, budget, false);
    else if (MANIFEST_FILE.test(entry)) yield path;
  }
}

function readSource(path: string): RenderedDocument[] {
  const budget = new ChartBudget();
  const read = (file: string, source: string): RenderedDocument[] => {
    const shown = file === STANDARD_INPUT ? 'standard input' : file;
    const bytes = readUserFile(file);
    budget.spendBytes(bytes.length, shown);
    // The source is written into a comment of one line.
    const label = source.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, '?');
    return readManifestFile(shown, decodeText(bytes, shown)).map(({ text, object }) => ({
      source: label,
      text,
      object,
    }));
  };
  if (path === STANDARD_INPUT) return read(path, 'stdin.yaml');
  if (!statSync(path).isDirectory()) return read(path, basename(path));
  const documents: RenderedDocument[][] = [];
  for (const file of filesIn(path, budget)) documents.push(read(file, relative(join(path, '..'), file)));
  return documents.flat();
}

/** A chart that renders to the objects in a file, a folder or standard input, as they are written. */
export function loadPlainManifests(path: string): Chart {
  let documents: RenderedDocument[];
  try {
    documents = readSource(path);
  } catch (cause) {
    if (isDavitError(cause)) throw cause;
    throw new DavitError('file', `cannot read the manifests: ${messageOf(cause)}`, { hint: 'check the path', cause });
  }
  if (documents.length === 0) {
    const source = path === STANDARD_INPUT ? 'standard input' : path;
    throw new DavitError('chart', `${source} holds no Chart.yaml and no Kubernetes objects`, {
      hint: 'give a chart, or manifests in .yaml, .yml or .json files; to delete a release, use davit uninstall',
    });
  }
  return { metadata: METADATA, values: new Map(), templates: [], files: [], raw: [], subcharts: [], documents };
}
