import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDavitError } from '../../base/errors.ts';
import { sha256 } from '../../base/hash.ts';
import { digObjects, digString, type Json, stringifyJson } from '../../base/json.ts';
import { readUserText } from '../../base/text.ts';
import { writeFileAtomically } from '../../base/write-file.ts';
import { dependencyAsJson } from '../../chart/authoring/metadata.ts';
import type { ChartDependency } from '../../chart/types.ts';
import { readJson } from '../../yaml/read.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import type { DependentChart } from './folder.ts';

const LOCK_FILES = ['Chart.lock', 'requirements.lock'];

export interface LockedDependency {
  name: string;
  version: string;
  repository: string;
}

export interface Lock {
  digest: string | undefined;
  dependencies: LockedDependency[];
}

export function lockPathOf({ folder, metadata }: DependentChart): string {
  return join(folder, metadata.apiVersion === 'v1' ? 'requirements.lock' : 'Chart.lock');
}

/** Read from the folder, as .helmignore may keep the file out of the chart. Helm takes either name for any chart. */
export function readLock(chart: DependentChart): Lock | undefined {
  const file = [lockPathOf(chart), ...LOCK_FILES.map((name) => join(chart.folder, name))].find(existsSync);
  if (!file) return undefined;
  try {
    const lock = readJson(readUserText(file), file);
    const dependencies = digObjects(lock, 'dependencies').map(({ name, version, repository }) => ({
      name: String(name ?? ''),
      version: String(version ?? ''),
      repository: String(repository ?? ''),
    }));
    return { digest: digString(lock, 'digest'), dependencies };
  } catch (error) {
    if (!isDavitError(error)) throw error;
    // Such as one with the marks of a merge conflict. It is current for no chart.
    return { digest: undefined, dependencies: [] };
  }
}

/** Helm hashes what Go's encoding/json writes, which escapes these characters. */
function digestAsGo(data: Json): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `sha256:${sha256(stringifyJson(data).replace(/[<>&\u2028\u2029]/g, escaped))}`;
}

/** `wanted` has URLs in place of repositories' names. */
function lockDigest(wanted: readonly ChartDependency[], locked: readonly LockedDependency[]): string {
  return digestAsGo([wanted.map(dependencyAsJson), locked.map(dependencyAsJson)]);
}

/** Whether the chart's lock was made from the dependencies that it lists now. */
export function isLockCurrent(chart: DependentChart, lock: Lock, wanted: readonly ChartDependency[]): boolean {
  const { digest } = lock;
  if (digest === lockDigest(wanted, lock.dependencies)) return true;
  // Charts of apiVersion v1 may still carry the lock that Helm 2 wrote.
  const { apiVersion, dependencies = [] } = chart.metadata;
  return apiVersion === 'v1' && digest === digestAsGo({ dependencies: dependencies.map(dependencyAsJson) });
}

/** A lock that would say the same is left alone, so that its time does not change. */
export function writeLock(
  chart: DependentChart,
  wanted: readonly ChartDependency[],
  locked: readonly LockedDependency[],
): void {
  const digest = lockDigest(wanted, locked);
  const earlier = readLock(chart);
  if (digest === earlier?.digest && isLockCurrent(chart, earlier, wanted)) return;
  const lock = { dependencies: locked.map(dependencyAsJson), digest, generated: new Date().toISOString() };
  writeFileAtomically(lockPathOf(chart), writeJsonAsYaml(lock));
}
