import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DavitError } from '../../base/errors.ts';
import { redact } from '../../base/http/url.ts';
import { readUserText } from '../../base/text.ts';
import { writeFileAtomically } from '../../base/write-file.ts';
import { findDependencyFaults } from '../../chart/dependency-check.ts';
import { parseIgnoreRules } from '../../chart/files/ignore.ts';
import { loadChart } from '../../chart/load.ts';
import type { Chart } from '../../chart/types.ts';
import { share } from '../share.ts';
import { type DependentChart, readDependentChart } from './folder.ts';
import { isLockCurrent, type LockedDependency, lockPathOf, readLock, writeLock } from './lock.ts';
import { type DependencyOptions, type ObtainedDependency, obtainAll, withRepositoryUrl } from './obtain.ts';

const updates = new Map<string, Promise<Chart>>();

/** Fetches the newest versions that Chart.yaml allows into charts/, and writes the lock file. */
export async function updateDependencies(folder: string, options: DependencyOptions = {}): Promise<LockedDependency[]> {
  return update(await readDependentChart(folder), options);
}

/** Fetches the versions in the lock file into charts/. Without a lock file it updates. */
export async function buildDependencies(folder: string, options: DependencyOptions = {}): Promise<LockedDependency[]> {
  const chart = await readDependentChart(folder);
  const lock = readLock(chart);
  if (!lock) return update(chart, options);
  if (!isLockCurrent(chart, lock, (chart.metadata.dependencies ?? []).map(withRepositoryUrl))) {
    const fault = lock.digest
      ? 'does not match the dependencies that the chart lists'
      : 'cannot be read as a lock file';
    throw new DavitError('chart', `${basename(lockPathOf(chart))} ${fault}`, {
      hint: `run: davit dependency update ${folder}`,
    });
  }
  const obtained = await obtainAll(chart, lock.dependencies.map(withRepositoryUrl), options);
  vendor(chart, obtained, options);
  return shown(obtained);
}

/** The chart, loaded again after an update if its dependencies were not in order. */
export async function withDependencies(chart: Chart, folder: string, options: DependencyOptions): Promise<Chart> {
  if (findDependencyFaults(chart).length === 0) return chart;
  return share(updates, folder, async () => {
    await updateDependencies(folder, options);
    return loadChart(folder);
  });
}

async function update(chart: DependentChart, options: DependencyOptions): Promise<LockedDependency[]> {
  const wanted = (chart.metadata.dependencies ?? []).map(withRepositoryUrl);
  if (wanted.length === 0 && !readLock(chart)) return [];
  const obtained = await obtainAll(chart, wanted, options);
  vendor(chart, obtained, options);
  const locked = obtained.map((dependency) => dependency.locked);
  if (locked.length > 0) writeLock(chart, wanted, locked);
  else rmSync(lockPathOf(chart), { force: true });
  return shown(obtained);
}

function shown(obtained: readonly ObtainedDependency[]): LockedDependency[] {
  return obtained.map(({ locked }) => ({ ...locked, repository: redact(locked.repository) }));
}

/** Writes the new archives, and only then removes those that they replace or that the lock file no longer needs. */
function vendor(
  chart: DependentChart,
  obtained: readonly ObtainedDependency[],
  { onProgress }: DependencyOptions,
): void {
  const warn = (message: string): void => onProgress?.({ type: 'warning', message });
  const charts = join(chart.folder, 'charts');
  const files = filesOf(obtained);
  const locked = obtained.map((dependency) => dependency.locked);
  const earlier = readLock(chart)?.dependencies ?? [];
  const fetched = [
    ...[...locked, ...earlier].filter(({ repository }) => repository).map(({ name }) => name),
    ...obtained.flatMap(({ file }) => file?.chart ?? []),
  ];
  const kept = locked.filter(({ repository }) => !repository).map(({ name }) => name);

  for (const [name, data] of files) writeFileAtomically(join(charts, name), data);
  for (const { entry, metadata } of chart.present) {
    if (!entry.endsWith('.tgz') || files.has(entry)) continue;
    const name = metadata?.name ?? entry.replace(/-v?\d+\.\d+.*/, '');
    if (kept.includes(name)) continue;
    if (fetched.includes(name)) rmSync(join(charts, entry), { force: true });
    // It may be the only copy.
    else warn(`${join(charts, entry)} is not a listed dependency; it stays part of the chart`);
  }

  const ignoreFile = join(chart.folder, '.helmignore');
  if (!existsSync(ignoreFile)) return;
  const isIgnored = parseIgnoreRules(readUserText(ignoreFile), ignoreFile);
  const hidden = [...files.keys()].find((name) => isIgnored('charts', true) || isIgnored(`charts/${name}`, false));
  if (hidden) warn(`${ignoreFile} leaves out charts/${hidden}, so it will count as missing; change that rule`);
}

function filesOf(obtained: readonly ObtainedDependency[]): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (const { name, data } of obtained.flatMap(({ file }) => file ?? [])) {
    if (files.get(name)?.equals(data) === false) {
      throw new DavitError('chart', `two dependencies are different charts with the same name and version: ${name}`, {
        hint: 'take both from one repository',
      });
    }
    files.set(name, data);
  }
  return files;
}
