import type { JsonObject } from '../base/json.ts';
import { digString } from '../base/json.ts';
import { valueToJson } from '../base/value-json.ts';
import { lazyDocument, parseManifest } from '../chart/manifest.ts';
import type { Chart, ChartFile, RenderedHook } from '../chart/types.ts';
import type { SourceDocument } from '../resource/resource.ts';
import type { ReleaseRecord, StoredChart, StoredHook } from './record.ts';

/**
 * Injections are stored as hooks of an event that never fires. Helm then carries them through its own rewrites and
 * rollbacks, and never takes their targets for objects of the release.
 */
const INJECTION_EVENT = 'davit-inject';

export interface Contents {
  /** With the injections. */
  manifests: SourceDocument[];
  hooks: RenderedHook[];
}

export function isInjectionHook({ events }: StoredHook): boolean {
  return events?.includes(INJECTION_EVENT) ?? false;
}

export function contentsOf(record: ReleaseRecord): Contents {
  const stored = record.hooks ?? [];
  const injections = stored.filter(isInjectionHook).map(({ path, manifest }) => lazyDocument(path, manifest));
  const hooks = stored
    .filter((hook) => !isInjectionHook(hook))
    .map(
      ({
        name,
        kind,
        path,
        manifest,
        events,
        weight = 0,
        delete_policies = [],
        output_log_policies = [],
      }): RenderedHook =>
        Object.assign(lazyDocument(path, manifest), {
          name,
          kind,
          events: events ?? [],
          weight,
          deletePolicies: delete_policies,
          outputLogPolicies: output_log_policies,
        }),
    );
  return { manifests: [...parseManifest(record.manifest ?? ''), ...injections], hooks };
}

export function storedHook({
  name,
  kind,
  source,
  text,
  events,
  weight,
  deletePolicies,
  outputLogPolicies,
}: RenderedHook): StoredHook {
  const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);
  return {
    name,
    kind,
    path: source,
    manifest: text,
    events,
    last_run: { phase: '' },
    weight: weight || undefined,
    delete_policies: unlessEmpty(deletePolicies),
    output_log_policies: unlessEmpty(outputLogPolicies),
  };
}

export function storedInjection({ source, text, object }: SourceDocument): StoredHook {
  const [name = '', kind = ''] = [digString(object, 'metadata', 'name'), digString(object, 'kind')];
  return { name, kind, path: source, manifest: text, events: [INJECTION_EVENT], last_run: { phase: '' } };
}

export function storedChart({ metadata, lock, templates, files, values, schema }: Chart): StoredChart {
  const encoded = (list: readonly ChartFile[]): StoredChart['files'] =>
    list.map(({ name, data }) => ({ name, data: data.toString('base64') }));
  return {
    metadata,
    lock: lock ?? null,
    templates: encoded(templates),
    values: valueToJson(values) as JsonObject,
    schema: schema?.toString('base64') ?? null,
    files: encoded(files),
  };
}
