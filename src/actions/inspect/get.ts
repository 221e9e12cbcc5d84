import { abortable } from '../../base/abort.ts';
import type { JsonObject } from '../../base/json.ts';
import type { ValueMap } from '../../base/value.ts';
import { valueFromJson, valueToJson } from '../../base/value-json.ts';
import { metadataAsJson } from '../../chart/authoring/metadata.ts';
import type { ChartMetadata } from '../../chart/types.ts';
import { computedValues } from '../../chart/values/coalesce.ts';
import type { Cluster } from '../../kube/types.ts';
import { isInjectionHook } from '../../release/contents.ts';
import type { Revision } from '../../release/history.ts';
import type { ReleaseInfo, ReleaseRecord, StoredHook } from '../../release/record.ts';
import type { Redact } from '../../resource/redact.ts';
import { documentRedactor } from '../../resource/redactors.ts';
import { decryptedIn, redactValues } from './masking.ts';
import { type InspectOptions, readRevision } from './revision.ts';
import { formatRecordTime } from './times.ts';

/** A partial object that the release puts into an object that it does not own. */
export type StoredInjection = Pick<StoredHook, 'kind' | 'name' | 'path' | 'manifest'>;

/** One revision, with the values from encrypted files masked. */
export interface ReleaseDetails {
  name: string;
  namespace: string;
  revision: number;
  info: ReleaseInfo;
  chart: ChartMetadata;
  /** The user's labels. */
  labels: Record<string, string>;
  /** Those and the labels that Helm sets itself. */
  recordLabels: Record<string, string>;
  /** The user's values; null if none were given. */
  values: JsonObject | null;
  /** The chart's own values. */
  readonly chartValues: JsonObject;
  /** The user's values over the chart's. */
  readonly computedValues: JsonObject;
  manifest: string;
  hooks: StoredHook[];
  injections: StoredInjection[];
  applyMethod?: 'ssa' | 'csa';
}

/** Helm 3 writes empty times, where Helm 4 leaves them out. */
function infoOf(info: ReleaseInfo, redact: Redact): ReleaseInfo {
  return {
    first_deployed: formatRecordTime(info.first_deployed),
    last_deployed: formatRecordTime(info.last_deployed),
    deleted: formatRecordTime(info.deleted),
    description: redact(info.description ?? '') || undefined,
    status: info.status,
    notes: redact(info.notes ?? '') || undefined,
  };
}

function hookOf(hook: StoredHook, redact: Redact): StoredHook {
  const { started_at, completed_at, phase = '' } = hook.last_run ?? {};
  const last_run = { started_at: formatRecordTime(started_at), completed_at: formatRecordTime(completed_at), phase };
  return { ...hook, manifest: redact(hook.manifest), last_run };
}

export function detailsOf(
  { holder, labels }: Revision,
  record: ReleaseRecord,
  showSecrets: boolean | undefined,
): ReleaseDetails {
  const redact = documentRedactor(showSecrets ? [] : decryptedIn(record));
  const { config, chart } = record;
  const stored = (record.hooks ?? []).map((hook) => hookOf(hook, redact));
  const asValues = (json: JsonObject | null | undefined): ValueMap => valueFromJson(json ?? {}, 'float64') as ValueMap;
  return {
    name: record.name,
    namespace: record.namespace,
    revision: record.version,
    info: infoOf(record.info, redact),
    chart: metadataAsJson(chart.metadata) as unknown as ChartMetadata,
    labels,
    recordLabels: holder.metadata.labels ?? {},
    values: config && Object.keys(config).length > 0 ? redactValues(config, redact) : null,
    get chartValues(): JsonObject {
      return redactValues(chart.values ?? {}, redact);
    },
    get computedValues(): JsonObject {
      return redactValues(valueToJson(computedValues(asValues(chart.values), asValues(config))) as JsonObject, redact);
    },
    manifest: redact(record.manifest ?? ''),
    hooks: stored.filter((hook) => !isInjectionHook(hook)),
    injections: stored
      .filter(isInjectionHook)
      .map(({ kind, name, path, manifest }) => ({ kind, name, path, manifest })),
    applyMethod: record.apply_method,
  };
}

/** What a revision was deployed with. */
export function getRelease(cluster: Cluster, options: InspectOptions): Promise<ReleaseDetails> {
  return abortable(options.signal, async () => {
    const revision = await readRevision(cluster, options, options.revision);
    return detailsOf(revision, await revision.record(), options.showSecrets);
  });
}

/** Runs a Go template on a revision, which it sees as Helm's `.Release`. */
export async function formatRelease(release: ReleaseDetails, template: string): Promise<string> {
  return (await import('./release-template.ts')).runReleaseTemplate(release, template);
}
