import { redact } from '../../base/http/url.ts';
import { parseConstraint, parseVersion, satisfies } from '../../base/semver/index.ts';
import { loadChart } from '../../chart/load.ts';
import type { Chart, ChartDependency } from '../../chart/types.ts';

export interface DependencyState {
  name: string;
  /** The constraint in Chart.yaml. */
  version: string;
  repository: string;
  status: 'ok' | 'unpacked' | 'missing' | 'wrong version' | 'invalid version';
}

/** The dependencies that a chart lists, and whether charts/ holds each. */
export async function listDependencies(path: string): Promise<DependencyState[]> {
  const chart = await loadChart(path);
  return (chart.metadata.dependencies ?? []).map((dependency) => ({
    name: dependency.name,
    version: dependency.version ?? '',
    repository: redact(dependency.repository ?? ''),
    status: statusOf(dependency, chart),
  }));
}

function statusOf({ name, version }: ChartDependency, chart: Chart): DependencyState['status'] {
  const present = chart.subcharts.filter(({ metadata }) => metadata.name === name);
  if (present.length === 0) return 'missing';
  const constraint = parseConstraint(version || '>=0.0.0-0');
  if (!constraint) return 'invalid version';
  const versions = present.flatMap(({ metadata }) => parseVersion(metadata.version) ?? []);
  if (!versions.some((found) => satisfies(found, constraint))) return 'wrong version';
  return chart.raw.some((file) => file.name === `charts/${name}/Chart.yaml`) ? 'unpacked' : 'ok';
}
