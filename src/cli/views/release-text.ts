import { formatRecordTime, type ReleaseDetails, type StoredInjection, writeJsonAsYaml } from '../../index.ts';
import { linesOf, SHORT_TIME } from './helm-output.ts';

const APPLY_METHODS = { ssa: 'server-side apply', csa: 'client-side apply' } as const;

function shortTime(time: string | undefined): string {
  return formatRecordTime(time, SHORT_TIME) ?? 'Mon Jan  1 00:00:00 0001';
}

/** The lines that `helm status` begins with. */
export function headingText({ name, namespace, revision, info }: ReleaseDetails, more: readonly string[] = []): string {
  return linesOf([
    `NAME: ${name}`,
    ...(info.last_deployed ? [`LAST DEPLOYED: ${shortTime(info.last_deployed)}`] : []),
    `NAMESPACE: ${namespace}`,
    `STATUS: ${info.status}`,
    `REVISION: ${revision}`,
    ...more,
    `DESCRIPTION: ${info.description ?? ''}`,
  ]);
}

export function testsText({ hooks }: ReleaseDetails): string {
  const tests = hooks.filter(({ events }) => events?.includes('test'));
  if (tests.length === 0) return 'TEST SUITE: None\n';
  return linesOf(
    tests.flatMap(({ name, last_run: run }) =>
      run?.started_at
        ? [
            `TEST SUITE:     ${name}`,
            `Last Started:   ${shortTime(run.started_at)}`,
            `Last Completed: ${shortTime(run.completed_at)}`,
            `Phase:          ${run.phase}`,
          ]
        : [],
    ),
  );
}

export function closingNotes({ info }: ReleaseDetails): string {
  return info.notes ? `NOTES:\n${info.notes.trim()}\n` : '';
}

export function documentsText(documents: readonly StoredInjection[]): string {
  return linesOf(documents.map(({ path, manifest }) => `---\n# Source: ${path}\n${manifest}`));
}

export function allText(release: ReleaseDetails): string {
  const { chart, values, hooks, injections, manifest } = release;
  return [
    headingText(release, [
      `CHART: ${chart.name}`,
      `VERSION: ${chart.version}`,
      `APP_VERSION: ${chart.appVersion ?? ''}`,
    ]),
    testsText(release),
    `USER-SUPPLIED VALUES:\n${writeJsonAsYaml(values)}\n`,
    `COMPUTED VALUES:\n${writeJsonAsYaml(release.computedValues)}\n`,
    `HOOKS:\n${documentsText(hooks)}`,
    injections.length > 0 ? `INJECTIONS:\n${documentsText(injections)}` : '',
    `MANIFEST:\n${manifest}\n`,
    closingNotes(release),
  ].join('');
}

function deployedAt({ info }: ReleaseDetails): string {
  return formatRecordTime(info.last_deployed, '2006-01-02T15:04:05Z07:00') ?? '0001-01-01T00:00:00Z';
}

function sortedEntries(map: Readonly<Record<string, string>> | undefined): [string, string][] {
  return Object.entries(map ?? {}).sort(([one], [other]) => (one < other ? -1 : 1));
}

/** As `helm get metadata -o json` has it. */
export function metadataShape(release: ReleaseDetails): object {
  const { name, chart, labels, namespace, revision, info, applyMethod } = release;
  const unlessEmpty = (entries: [string, string][]): object | undefined =>
    entries.length > 0 ? Object.fromEntries(entries) : undefined;
  return {
    name,
    chart: chart.name,
    version: chart.version,
    appVersion: chart.appVersion ?? '',
    annotations: unlessEmpty(sortedEntries(chart.annotations)),
    labels: unlessEmpty(sortedEntries(labels)),
    dependencies: chart.dependencies?.length ? chart.dependencies : undefined,
    namespace,
    revision,
    status: info.status,
    deployedAt: deployedAt(release),
    applyMethod,
  };
}

export function metadataText(release: ReleaseDetails): string {
  const { name, chart, labels, namespace, revision, info, applyMethod } = release;
  const pairs = (map: Record<string, string> | undefined): string =>
    sortedEntries(map)
      .map((entry) => entry.join('='))
      .join(',');
  const dependencies = (chart.dependencies ?? []).map((dependency) => dependency.name).sort();
  return linesOf([
    `NAME: ${name}`,
    `CHART: ${chart.name}`,
    `VERSION: ${chart.version}`,
    `APP_VERSION: ${chart.appVersion ?? ''}`,
    `ANNOTATIONS: ${pairs(chart.annotations)}`,
    `LABELS: ${pairs(labels)}`,
    `DEPENDENCIES: ${dependencies.join(',')}`,
    `NAMESPACE: ${namespace}`,
    `REVISION: ${revision}`,
    `STATUS: ${info.status}`,
    `DEPLOYED_AT: ${deployedAt(release)}`,
    `APPLY_METHOD: ${applyMethod ? APPLY_METHODS[applyMethod] : 'client-side apply (defaulted)'}`,
  ]);
}

/** As `helm status -o json` has it. */
export function releaseShape(release: ReleaseDetails, resources?: object): object {
  const { name, info, values, manifest, hooks, revision, namespace, applyMethod } = release;
  return {
    name,
    info: { ...info, resources },
    config: values ?? undefined,
    manifest: manifest || undefined,
    hooks: hooks.length > 0 ? hooks : undefined,
    version: revision,
    namespace,
    apply_method: applyMethod,
  };
}
