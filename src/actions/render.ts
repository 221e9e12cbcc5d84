import { abortable } from '../base/abort.ts';
import { DavitError } from '../base/errors.ts';
import { printDocuments, showOnly } from '../chart/output/print.ts';
import { writeDocuments } from '../chart/output/write-files.ts';
import { redactFailure } from '../chart/redact-failure.ts';
import { renderChart } from '../chart/render.ts';
import { loadPatches, type Patch } from '../chart/reshape/patch-file.ts';
import { reshape } from '../chart/reshape/reshape.ts';
import type { RenderedChart, RenderInput, RenderingOptions, ValuesInput } from '../chart/types.ts';
import { readValues } from '../chart/values/read.ts';
import { resolveChart } from '../registry/resolve.ts';
import type { ChartSourceOptions } from '../registry/types.ts';
import { checkReleaseName } from '../release/record.ts';
import { documentRedactor } from '../resource/redactors.ts';
import { checkRenderOptions } from './check-call.ts';

export interface RenderOptions extends ValuesInput, RenderingOptions, Pick<RenderInput, 'onInvalidOutput' | 'signal'> {
  /** A folder, an archive, `repository/name`, a URL or `oci://`; or plain manifests: a file, a folder or `-`. */
  chart: string;
  /** The version, credentials and so on of a chart that is fetched. */
  source?: ChartSourceOptions;
  /** Patch files, or patches, to apply after rendering. */
  patches?: readonly (string | Patch)[];
  /** The release's name. Default: `release-name`. */
  release?: string;
  /** Default: `default`. */
  namespace?: string;
  /** For `.Capabilities` and the chart's `kubeVersion`. Default: v1.36.0. */
  kubeVersion?: string;
  /** Added to the built-in ones in `.Capabilities.APIVersions`. */
  apiVersions?: readonly string[];
  isUpgrade?: boolean;
  includeCrds?: boolean;
  noHooks?: boolean;
  skipTests?: boolean;
  /** Limits `output` to these templates, such as `templates/service.yaml`. `*` and `?` match within a name. */
  showOnly?: readonly string[];
  /** Also write each document to the file under this folder that its source names. */
  outputDir?: string;
}

export interface RenderResult extends Omit<RenderedChart, 'chart'> {
  /** The YAML stream, as `helm template` prints it. Secrets are not masked. */
  output: Buffer;
  /** With `outputDir`, the path that each document went to. */
  written: string[];
}

/** Renders a chart without a cluster, so every `lookup` is empty. */
export async function render(options: RenderOptions): Promise<RenderResult> {
  checkRenderOptions(options);
  return abortable(options.signal, () => renderWith(options, resolveChart));
}

export async function renderWith(options: RenderOptions, loadChart: typeof resolveChart): Promise<RenderResult> {
  const { release: name = 'release-name', namespace = 'default', isUpgrade = false, outputDir } = options;
  const patterns = options.showOnly ?? [];
  if (outputDir && patterns.length > 0) {
    throw new DavitError('usage', '--show-only cannot be combined with --output-dir', { hint: 'drop one of them' });
  }
  checkReleaseName(name);
  const patches = loadPatches(options.patches);
  const chart = await loadChart(options.chart, { signal: options.signal, ...options.source });
  const { values, secrets } = await readValues(options);
  const rendered = await renderChart(chart, {
    ...options,
    release: { name, namespace, revision: 1, isUpgrade },
    values,
    allowStaleSubcharts: true,
    apiVersions: undefined,
    extraApiVersions: options.apiVersions,
  })
    .then((output) => reshape(output, { namespace, patches }))
    .catch((error: unknown) => {
      throw redactFailure(error, secrets);
    });

  const documents = {
    crds: options.includeCrds ? rendered.crds : [],
    manifests: rendered.manifests,
    hooks: rendered.hooks.filter(({ events }) => !options.noHooks && !(options.skipTests && events.includes('test'))),
  };
  const printed = printDocuments(documents);
  return {
    ...documents,
    notes: rendered.notes,
    warnings: rendered.warnings.map(documentRedactor(secrets)),
    output: patterns.length > 0 ? showOnly(printed, patterns) : printed,
    written: outputDir ? writeDocuments(documents, outputDir) : [],
  };
}
