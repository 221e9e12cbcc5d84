import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DavitError } from '../../base/errors.ts';
import { redact } from '../../base/http/url.ts';
import { readUserFile } from '../../base/text.ts';
import { writeFileAtomically } from '../../base/write-file.ts';
import { findDependencyFaults } from '../../chart/dependency-check.ts';
import { loadChart, loadChartArchive } from '../../chart/load.ts';
import type { Chart } from '../../chart/types.ts';
import { share } from '../share.ts';
import { isLockCurrent, type LockedDependency, lockedIn, lockFileOf, writeLock } from './lock.ts';
import { type DependencyOptions, type ObtainedDependency, obtainAll, withRepositoryUrl } from './obtain.ts';

const updates = new Map<string, Promise<Chart>>();

/** Fetches the newest versions that Chart.yaml allows into charts/, and writes the lock file. */
export async function updateDependencies(folder: string, options: DependencyOptions = {}): Promise<LockedDependency[]> {
  return update(await loadChartFolder(folder), folder, options);
}

/** Fetches the versions in the lock file into charts/. Without a lock file it updates. */
export async function buildDependencies(folder: string, options: DependencyOptions = {}): Promise<LockedDependency[]> {
  const chart = await loadChartFolder(folder);
  if (!chart.lock) return update(chart, folder, options);
  if (!isLockCurrent(chart, (chart.metadata.dependencies ?? []).map(withRepositoryUrl))) {
    throw new DavitError('chart', `${lockFileOf(chart)} does not match the dependencies that the chart lists`, {
      hint: `run: davit dependency update ${folder}`,
    });
  }
  const obtained = await obtainAll(chart, folder, lockedIn(chart).map(withRepositoryUrl), options);
  await vendor(chart, folder, obtained, options);
  return shown(obtained);
}

/** The chart, loaded again after an update if its dependencies were not in order. */
export async function withDependencies(chart: Chart, folder: string, options: DependencyOptions): Promise<Chart> {
  if (findDependencyFaults(chart).length === 0) return chart;
  return share(updates, folder, async () => {
    await update(chart, folder, options);
    return loadChart(folder);
  });
}

export async function loadChartFolder(folder: string): Promise<Chart> {
  const chart = await loadChart(folder);
  if (chart.folder) return chart;
  throw new DavitError('usage', `${folder} is an archive`, { hint: "give the chart's folder" });
}

async function update(chart: Chart, folder: string, options: DependencyOptions): Promise<LockedDependency[]> {
  const wanted = (chart.metadata.dependencies ?? []).map(withRepositoryUrl);
  if (wanted.length === 0 && !chart.lock) return [];
  const obtained = await obtainAll(chart, folder, wanted, options);
  await vendor(chart, folder, obtained, options);
  const locked = obtained.map((dependency) => dependency.locked);
  if (locked.length > 0) writeLock(chart, folder, wanted, locked);
  else rmSync(join(folder, lockFileOf(chart)), { force: true });
  return shown(obtained);
}

function shown(obtained: readonly ObtainedDependency[]): LockedDependency[] {
  return obtained.map(({ locked }) => ({ ...locked, repository: redact(locked.repository) }));
}

/** Writes the new archives, and only then removes those that they replace or that the lock file no longer needs. */
async function vendor(
  chart: Chart,
  folder: string,
  obtained: readonly ObtainedDependency[],
  { onProgress }: DependencyOptions,
): Promise<void> {
  const charts = join(folder, 'charts');
  const files = filesOf(obtained);
  const locked = obtained.map((dependency) => dependency.locked);
  const fetched = [...locked, ...lockedIn(chart)].filter(({ repository }) => repository).map(({ name }) => name);
  const kept = locked.filter(({ repository }) => !repository).map(({ name }) => name);

  for (const [name, data] of files) writeFileAtomically(join(charts, name), data);
  for (const entry of existsSync(charts) ? readdirSync(charts, { withFileTypes: true }) : []) {
    if (!/^[^._].*\.tgz$/.test(entry.name) || entry.isDirectory() || files.has(entry.name)) continue;
    const path = join(charts, entry.name);
    const name = (await loadChartArchive(readUserFile(path), path).catch(() => undefined))?.metadata.name;
    if (name === undefined || kept.includes(name)) continue;
    if (fetched.includes(name)) rmSync(path);
    // It may be the only copy.
    else onProgress?.({ type: 'warning', message: `${path} is not a listed dependency; it stays part of the chart` });
  }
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
