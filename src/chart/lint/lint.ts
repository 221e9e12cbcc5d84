import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { uniqueBy } from '../../base/collections.ts';
import { readUserFile } from '../../base/text.ts';
import { kubeVersionOf, offlineApiVersions } from '../context/capabilities.ts';
import { loadChart } from '../load.ts';
import { failureRedactor } from '../redact-failure.ts';
import type { Chart, RenderInput, ValuesInput } from '../types.ts';
import { readValues } from '../values/read.ts';
import { lintDefinition } from './definition.ts';
import { findingFrom, type LintFinding } from './findings.ts';
import { lintLayout } from './layout.ts';
import { lintOutput } from './output.ts';
import { apisServedIn } from './retired-apis.ts';

export interface LintOptions extends ValuesInput {
  /** Default: `default`. */
  namespace?: string;
  /** The Kubernetes to render for and to check APIs against. Default: the one that Helm assumes. */
  kubeVersion?: string;
  /** Warnings fail a chart too. */
  strict?: boolean;
  /** Lint each chart in `charts/` on its own too. */
  withSubcharts?: boolean;
  skipSchemaValidation?: boolean;
}

export type LintResult = {
  path: string;
  failed: boolean;
  findings: LintFinding[];
};

/** Checks charts' folders or archives. A fault in a chart is a finding; only one in the options is thrown. */
export async function lintCharts(paths: readonly string[], options: LintOptions = {}): Promise<LintResult[]> {
  const { namespace = 'default', kubeVersion, skipSchemaValidation } = options;
  const { values, secrets } = await readValues(options);
  const redactorFor = failureRedactor(secrets);
  const release = { name: 'test-release', namespace, revision: 1, isUpgrade: false };
  const given = { release, values, kubeVersion, skipSchemaValidation, lint: true };
  const minor = Number(kubeVersionOf(given).minor);
  const input = { ...given, apiVersions: apisServedIn(minor, offlineApiVersions()) };

  const results: LintResult[] = [];
  for (const path of options.withSubcharts ? [...paths, ...paths.flatMap(subchartsIn)] : paths) {
    const findings = uniqueBy(
      await lintChart(path, input, minor),
      ({ file, line, message }) => `${file}:${line}:${message}`,
    ).map((found) => {
      const { message, details, hint } = found;
      const redact = redactorFor(message);
      return { ...found, message: redact(message), details: details?.map(redact), hint: hint && redact(hint) };
    });
    const failed = findings.some(({ severity }) => severity === 'error' || (options.strict && severity === 'warning'));
    results.push({ path, failed, findings });
  }
  return results;
}

async function lintChart(path: string, input: RenderInput, minor: number): Promise<LintFinding[]> {
  let chart: Chart;
  try {
    chart = await loadChart(path);
  } catch (error) {
    const file = join(path, 'Chart.yaml');
    const isThere = existsSync(file) && statSync(file).isFile();
    const fault = below(join(path, sep), findingFrom(error, ''));
    return [fault, ...(isThere ? lintDefinition(readUserFile(file)) : [])];
  }
  const definition = chart.raw.filter(({ name }) => name === 'Chart.yaml').flatMap(({ data }) => lintDefinition(data));
  const output = (await lintOutput(chart, input, minor)).map((found) => below(`${chart.metadata.name}/`, found));
  return [...definition, ...lintLayout(chart, minor), ...output];
}

function below(prefix: string, found: LintFinding): LintFinding {
  return found.file.startsWith(prefix) ? { ...found, file: found.file.slice(prefix.length) } : found;
}

function subchartsIn(path: string): string[] {
  const charts = join(path, 'charts');
  if (!existsSync(charts) || !statSync(charts).isDirectory()) return [];
  return readdirSync(charts)
    .sort()
    .map((entry) => join(charts, entry))
    .filter((entry) => entry.endsWith('.tgz') || existsSync(join(entry, 'Chart.yaml')))
    .flatMap((entry) => [entry, ...subchartsIn(entry)]);
}
