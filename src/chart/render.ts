import { Budget } from '../base/budget.ts';
import { DavitError } from '../base/errors.ts';
import { compareStrings } from '../base/go-string.ts';
import type { ValueMap } from '../base/value.ts';
import { ValueUsage } from '../template/value-usage.ts';
import { kubeVersionOf } from './context/capabilities.ts';
import { checkDependencies, isInRange } from './dependency-check.ts';
import { readDocuments } from './output/documents.ts';
import { sortDocuments } from './output/hooks.ts';
import { runTemplates, type TemplateOutput } from './templates.ts';
import { chartsIn } from './tree.ts';
import type { Chart, RenderedChart, RenderedDocument, RenderInput } from './types.ts';
import { coalesceValues } from './values/coalesce.ts';
import { applyDependencies } from './values/dependencies.ts';
import { describeUnused, findSuspects } from './values/unused.ts';

export const NOTES: RegExp = /NOTES\.txt(?:\.eta)?$/;

export interface RenderedTemplates extends TemplateOutput {
  /** The chart after aliases, conditions and imports. */
  chart: Chart;
  warnings: string[];
  /** For `lint`: the messages of `required` and `fail`, which did not stop the render. */
  unmet: string[];
}

/** Renders a chart to the documents of a release, as Helm does. */
export async function renderChart(loaded: Chart, input: RenderInput): Promise<RenderedChart> {
  if (loaded.documents && input.values.size > 0) {
    throw new DavitError('values', 'plain manifests are not templated, so they take no values', {
      hint: 'drop the values, or change the objects with --patch',
    });
  }
  const { chart, files, trace, warnings } = await renderTemplates(loaded, input);
  const texts = new Map([...files].filter(([source]) => !NOTES.test(source)));
  let documents: RenderedDocument[];
  try {
    documents = loaded.documents?.slice() ?? readDocuments(texts, trace, input.lazySchemas);
  } catch (error) {
    input.onInvalidOutput?.([...texts].reverse().flatMap(([source, text]) => (text.trim() ? [{ source, text }] : [])));
    throw error;
  }
  if (input.postRenderer) {
    const { postRender } = await import('./output/post-render.ts');
    documents = await postRender(documents, input.postRenderer, input.signal);
  }
  const { manifests, hooks } = sortDocuments(documents, (message) => warnings.push(message));
  return { manifests, hooks, crds: crdsOf(chart), notes: notesOf(files, chart, input), chart, warnings };
}

/** The first half of `renderChart`: the text of each template, notes included, not yet read as YAML. */
export async function renderTemplates(loaded: Chart, input: RenderInput): Promise<RenderedTemplates> {
  const warnings = new Set(loaded.warnings);
  const warn = (message: string): void => void warnings.add(message);
  // Each alias gets its own copy of a subchart's defaults, so small charts can ask for a lot.
  const budget = new Budget();
  const chart = budget.spendOn(() => applyDependencies(loaded, input.values, warn));
  if (!input.lint) {
    checkInstallable(loaded, input, warn);
    // Only the owner of a folder can update it, and a disabled subchart does no harm.
    checkDependencies(loaded, loaded.folder && !input.allowStaleSubcharts ? chart.subcharts : [], warn);
  }

  const charts = chartsIn(chart);
  let unspoilt: ValueMap | undefined = budget.spendOn(() => coalesceValues(chart, input.values));
  if (!input.skipSchemaValidation && charts.some((placed) => placed.chart.schema)) {
    await (await import('./values/schema.ts')).checkSchemas(charts, unspoilt);
  }
  function freshValues(): ValueMap {
    const values = unspoilt ?? coalesceValues(chart, input.values);
    unspoilt = undefined;
    return values;
  }

  const suspects = findSuspects(loaded, chart, input.values);
  const usage = suspects.length > 0 ? new ValueUsage() : undefined;
  const unmet = new Set<string>();
  const output = await runTemplates({ charts, input, freshValues, usage, warn: (message) => void unmet.add(message) });
  const unused = usage ? describeUnused(suspects, usage, charts, output.values) : [];
  return { ...output, chart, warnings: [...warnings, ...unused], unmet: [...unmet] };
}

function checkInstallable({ metadata }: Chart, input: RenderInput, warn: (message: string) => void): void {
  const { name, type, deprecated, kubeVersion: range } = metadata;
  if (type === 'library') {
    throw new DavitError('chart', `${name} is a library chart, which cannot be rendered or deployed`, {
      hint: 'list it under dependencies in the Chart.yaml of the chart that uses it',
    });
  }
  if (deprecated) warn(`the chart ${name} is deprecated`);
  const { full, plain } = kubeVersionOf(input);
  if (range && !isInRange(plain, range) && !isInRange(full, range)) {
    throw new DavitError('chart', `${name} requires kubeVersion ${range}, which Kubernetes ${full} does not meet`, {
      hint: input.lookup ? 'use another version of the chart' : "give your cluster's version with --kube-version",
    });
  }
}

/** The CRDs that a render with those values would give, without running a template. */
export function enabledCrds(loaded: Chart, values: ValueMap): RenderedChart['crds'] {
  const all = crdsOf(loaded);
  return all.length === 0 ? all : crdsOf(new Budget().spendOn(() => applyDependencies(loaded, values, () => {})));
}

/** The files in `crds/` of a chart and all its subcharts. */
export function crdsOf(chart: Chart): RenderedChart['crds'] {
  return chartsIn(chart).flatMap(({ chart: { files }, path }) =>
    files
      .filter(({ name }) => name.startsWith('crds/') && /\.(?:ya?ml|json)$/i.test(name))
      .map(({ name, data }) => ({ source: `${path}/${name}`, data })),
  );
}

function notesOf(files: ReadonlyMap<string, string>, chart: Chart, { subchartNotes }: RenderInput): string {
  const isOwn = (source: string): boolean => source.replace(NOTES, '') === `${chart.metadata.name}/templates/`;
  return [...files.keys()]
    .filter((source) => NOTES.test(source) && (subchartNotes || isOwn(source)))
    .sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)) || compareStrings(a, b))
    .map((source) => files.get(source))
    .join('\n');
}
