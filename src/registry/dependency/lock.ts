import { join } from 'node:path';
import { sha256 } from '../../base/hash.ts';
import { digObjects, digString, type Json, stringifyJson } from '../../base/json.ts';
import { writeFileAtomically } from '../../base/write-file.ts';
import { dependencyAsJson } from '../../chart/authoring/metadata.ts';
import type { Chart, ChartDependency } from '../../chart/types.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';

export interface LockedDependency {
  name: string;
  version: string;
  repository: string;
}

export function lockFileOf({ metadata }: Chart): string {
  return metadata.apiVersion === 'v1' ? 'requirements.lock' : 'Chart.lock';
}

export function lockedIn({ lock }: Chart): LockedDependency[] {
  return digObjects(lock, 'dependencies').map(({ name, version, repository }) => ({
    name: String(name ?? ''),
    version: String(version ?? ''),
    repository: String(repository ?? ''),
  }));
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
export function isLockCurrent(chart: Chart, wanted: readonly ChartDependency[]): boolean {
  const digest = digString(chart.lock, 'digest');
  if (digest === lockDigest(wanted, lockedIn(chart))) return true;
  // Charts of apiVersion v1 may still carry the lock that Helm 2 wrote.
  const { apiVersion, dependencies = [] } = chart.metadata;
  return apiVersion === 'v1' && digest === digestAsGo({ dependencies: dependencies.map(dependencyAsJson) });
}

/** A lock that would say the same is left alone, so that its time does not change. */
export function writeLock(
  chart: Chart,
  folder: string,
  wanted: readonly ChartDependency[],
  locked: readonly LockedDependency[],
): void {
  const digest = lockDigest(wanted, locked);
  if (digest === digString(chart.lock, 'digest') && isLockCurrent(chart, wanted)) return;
  const lock = { dependencies: locked.map(dependencyAsJson), digest, generated: new Date().toISOString() };
  writeFileAtomically(join(folder, lockFileOf(chart)), writeJsonAsYaml(lock));
}
