import { once } from '../base/collections.ts';
import { isJsonObject, sameJson, stringifyJson } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { redactFailure } from '../chart/redact-failure.ts';
import { enabledCrds, renderChart } from '../chart/render.ts';
import type { LoadedPatch } from '../chart/reshape/patch-file.ts';
import { crdDocuments, reshape } from '../chart/reshape/reshape.ts';
import { saltIn } from '../chart/reshape/versioned.ts';
import type { Chart, RenderedChart, RenderedHook, RenderingOptions } from '../chart/types.ts';
import type { SuppliedValues } from '../chart/values/read.ts';
import type { Discovery } from '../kube/types.ts';
import { lookUp } from '../plan/lookup.ts';
import { findOwner, withOwner } from '../plan/owner.ts';
import { contentsOf, storedChart } from '../release/contents.ts';
import { lastSuccess, revisionsInEffect } from '../release/history.ts';
import { mergeLabels } from '../release/labels.ts';
import type { ReleaseRecord } from '../release/record.ts';
import { valuesToRecord } from '../release/stored-values.ts';
import { definedKind } from '../resource/crd.ts';
import { objectsIn } from '../resource/documents.ts';
import { isCrd, type SourceDocument } from '../resource/resource.ts';
import { chooseValues, type ReuseOptions } from './choose-values.ts';
import type { Draft } from './draft.ts';
import { type DraftOptions, placementOf } from './plan-draft.ts';
import type { Ground, Session } from './session.ts';

export interface RenderDraftOptions extends DraftOptions, ReuseOptions, RenderingOptions {
  /** Make a revision, and run the hooks, even if nothing differs. */
  always?: boolean;
  /** For the release's records. They carry forward; the value `null` removes one. */
  labels?: Readonly<Record<string, string>>;
  /** `KIND/NAME` of an object to set as the owner of the release's objects. */
  owner?: string;
}

/** What is read from files, once, however often the release is planned. */
export interface Inputs {
  chart: Chart;
  supplied: SuppliedValues;
  patches: readonly LoadedPatch[];
}

function definitionsIn(documents: readonly SourceDocument[]): KubeObject[] {
  return documents
    .flatMap(({ object }) => objectsIn(object))
    .filter((object) => typeof object.apiVersion === 'string' && isJsonObject(object.metadata)) as KubeObject[];
}

/** Helm installs `crds/` before it renders, so templates that ask for those kinds find them. */
function apiVersionsToCome(discovery: Discovery, objects: readonly KubeObject[]): string[] {
  const served = new Set(discovery.apiVersions);
  const definitions = objects.filter(isCrd).map(definedKind);
  const entries = definitions.flatMap(({ apiVersions, kind }) =>
    apiVersions.flatMap((version) => [version, `${version}/${kind}`]),
  );
  return [...new Set(entries)].filter((entry) => !served.has(entry));
}

async function ownedBy(
  session: Session,
  ground: Ground,
  rendered: RenderedChart,
  crds: readonly SourceDocument[],
  name: string,
): Promise<RenderedChart> {
  const owner = await findOwner(session.cluster, ground.discovery, name, session.release.namespace, ground.signal);
  const placement = placementOf(session, ground, [...crds, ...rendered.manifests]);
  const manifests = withOwner(rendered.manifests, owner, placement, (message) => ground.warnings.push(message));
  return { ...rendered, manifests };
}

function sameHooks(a: readonly RenderedHook[], b: readonly RenderedHook[]): boolean {
  const [left = [], right = []] = [a, b].map((hooks) =>
    hooks.filter(({ events }) => events.some((event) => event !== 'test')),
  );
  const matches = (hook: RenderedHook): boolean =>
    right.some(({ text }) => text === hook.text) || right.some(({ object }) => sameJson(object, hook.object));
  return left.length === right.length && left.every(matches);
}

/** How the draft differs from the deployed revision in what is not an object. */
function differences(draft: Draft, deployed: ReleaseRecord, labels: Record<string, string>): string[] {
  const title = ({ name, version, appVersion }: Draft['metadata']): string =>
    `${name} ${version}${appVersion ? ` (app ${appVersion})` : ''}`;
  const [before, after] = [title(deployed.chart.metadata), title(draft.metadata)];
  return [
    before !== after && `the chart changes from ${before} to ${after}`,
    !sameJson(JSON.parse(stringifyJson(draft.config)), deployed.config ?? {}) && 'the values change',
    !sameJson(draft.labels, labels) && "the release's labels change",
  ].filter((reason) => reason !== false);
}

/** Renders the chart for the release as it now stands. */
export async function renderDraft(
  session: Session,
  ground: Ground,
  inputs: Inputs,
  options: RenderDraftOptions,
): Promise<Draft> {
  const { history, discovery, signal, warnings } = ground;
  const [latest, base, inEffect] = [history[0], lastSuccess(history), revisionsInEffect(history)];
  const records = await Promise.all(inEffect.map((revision) => revision.record()));
  const earlier = base ? records.at(-1) : records[0];
  const chosen = chooseValues(inputs.chart, inputs.supplied, earlier, options);
  const { skipSchemaValidation, subchartNotes, postRenderer, upcoming = [] } = options;
  const salt = once(() => records.map(({ manifest = '' }) => saltIn(manifest)).find(Boolean));

  const crdFiles = enabledCrds(chosen.chart, chosen.values);
  const unpatchedCrds = crdDocuments(crdFiles);
  const ownCrds = options.skipCrds ? [] : definitionsIn(unpatchedCrds);
  const extraApiVersions = apiVersionsToCome(discovery, [...upcoming, ...ownCrds]);

  const render = async (revision: number, isUpgrade: boolean): Promise<RenderedChart> => {
    try {
      const rendered = await renderChart(chosen.chart, {
        release: { ...session.release, revision, isUpgrade },
        values: chosen.values,
        kubeVersion: discovery.serverVersion,
        apiVersions: discovery.apiVersions,
        extraApiVersions,
        // The dry run of a CRD that has changed reads them.
        lazySchemas: true,
        lookup(query) {
          ground.lookups?.push(query);
          return lookUp(session.cluster, discovery, query, { upcoming, ownCrds, signal });
        },
        ...{ skipSchemaValidation, subchartNotes, postRenderer, signal },
      });
      return reshape(rendered, { namespace: session.release.namespace, patches: inputs.patches, salt: salt() });
    } catch (error) {
      throw redactFailure(error, chosen.secrets);
    }
  };
  const revision = (latest?.number ?? 0) + 1;
  let rendered = await render(revision, base !== undefined);
  const crds = rendered.crds.every(({ data }, index) => data === crdFiles[index]?.data)
    ? unpatchedCrds
    : crdDocuments(rendered.crds);
  if (options.owner) rendered = await ownedBy(session, ground, rendered, crds, options.owner);
  warnings.push(...chosen.warnings, ...rendered.warnings);

  const { config, integers } = valuesToRecord(chosen.values);
  const { manifests, hooks, notes, chart } = rendered;
  const draft: Draft = {
    operation: base ? 'upgrade' : 'install',
    ...{ manifests, hooks, crds, notes, config },
    chart: () => storedChart(chart),
    metadata: chart.metadata,
    extras: { integers, secrets: chosen.secrets.length > 0 ? chosen.secrets : undefined },
    labels: mergeLabels(inEffect[0]?.labels ?? {}, options.labels),
    description: options.description || (base ? 'Upgrade complete' : 'Install complete'),
    reasons: [],
  };
  if (!base || !earlier) return { ...draft, reasons: ['the release is not installed'] };
  if (latest?.status !== 'deployed') return { ...draft, reasons: [`revision ${latest?.number} is ${latest?.status}`] };
  const reasons = [
    ...differences(draft, earlier, base.labels),
    ...(options.always ? ['a new revision is asked for'] : []),
  ];
  if (reasons.length > 0) return { ...draft, reasons };

  // A hook that differs only by the revision's number, or because this is no longer an install, has not changed.
  const stored = contentsOf(earlier).hooks;
  const wasUpgrade = earlier.info.first_deployed !== earlier.info.last_deployed && base.number > 1;
  const hasSameHooks = sameHooks(hooks, stored) || sameHooks((await render(base.number, wasUpgrade)).hooks, stored);
  return hasSameHooks ? draft : { ...draft, reasons: ['the hooks change'] };
}
