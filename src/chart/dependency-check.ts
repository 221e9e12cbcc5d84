import { DavitError } from '../base/errors.ts';
import { parseConstraint, parseVersion, satisfies } from '../base/semver/index.ts';
import type { Chart, ChartDependency } from './types.ts';

/** A dependency that Chart.yaml lists and `charts/` does not supply. */
export interface DependencyFault {
  dependency: ChartDependency;
  /** The versions that `charts/` holds instead; none if it is missing. */
  found: string[];
  message: string;
}

/** False also if either cannot be read, as in Helm. */
export function isInRange(version: string, range: string | undefined): boolean {
  const parsed = parseVersion(version);
  const constraint = range ? parseConstraint(range) : undefined;
  return parsed !== undefined && constraint !== undefined && satisfies(parsed, constraint);
}

/** Looks at the chart's own dependencies, not at theirs. A range that cannot be read asks for no version. */
export function findDependencyFaults({ metadata, subcharts }: Chart): DependencyFault[] {
  return (metadata.dependencies ?? []).flatMap((dependency) => {
    const { name, version: range } = dependency;
    const found = subcharts.filter((chart) => chart.metadata.name === name).map((chart) => chart.metadata.version);
    const asksForVersion = range !== undefined && parseConstraint(range) !== undefined;
    if (found.some((version) => !asksForVersion || isInRange(version, range))) return [];
    const held = found.length === 0 ? 'does not hold it' : `holds ${found.join(' and ')}`;
    const message = `${metadata.name} depends on ${[name, range].join(' ').trim()}, but its charts/ folder ${held}`;
    return [{ dependency, found, message }];
  });
}

export function dependencyError(chart: Chart, faults: readonly DependencyFault[]): DavitError {
  const [first = '', ...details] = faults.map(({ message }) => message);
  const verb = faults.some(({ found }) => found.length > 0) ? 'update' : 'build';
  const command = `davit dependency ${verb} ${chart.folder ?? 'CHART'}`;
  return new DavitError('chart', first, {
    details,
    hint: chart.folder ? `run ${command}` : `run ${command} on its source, and package it again`,
  });
}

/**
 * Refuses a missing dependency, as Helm does. One of another version, which Helm uses without a word, is refused if
 * it is among `binding`, the subcharts whose versions must be right, and is otherwise a warning.
 */
export function checkDependencies(chart: Chart, binding: readonly Chart[], warn: (message: string) => void): void {
  const faults = findDependencyFaults(chart);
  // A pre-release of the right version is no stale copy, although it is outside the range.
  const isStale = ({ dependency, found }: DependencyFault): boolean =>
    binding.some(({ metadata }) => metadata.name === dependency.name) &&
    !found.some((version) => isInRange(version.replace(/-.*/, ''), dependency.version));
  const fatal = faults.filter((fault) => fault.found.length === 0 || isStale(fault));
  if (fatal.length > 0) throw dependencyError(chart, fatal);
  for (const fault of faults) warn(`${fault.message}; ${dependencyError(chart, [fault]).hint}`);
}
