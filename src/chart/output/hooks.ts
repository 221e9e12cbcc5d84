import { dig, type JsonObject } from '../../base/json.ts';
import { HELM_HOOK, HELM_HOOK_DELETE_POLICY, HELM_HOOK_WEIGHT } from '../../resource/annotations.ts';
import { compareInstallOrder } from '../../resource/kind-order.ts';
import type { RenderedDocument, RenderedHook } from '../types.ts';

const HOOK_OUTPUT_LOG_POLICY = 'helm.sh/hook-output-log-policy';
const EVENT = /^(?:(?:pre|post)-(?:install|upgrade|rollback|delete)|test)$/;

/** Parts hooks from the other documents, and puts each group in Helm's install order. */
export function sortDocuments(
  documents: readonly RenderedDocument[],
  warn: (message: string) => void,
): { manifests: RenderedDocument[]; hooks: RenderedHook[] } {
  const manifests: RenderedDocument[] = [];
  const hooks: RenderedHook[] = [];
  for (const document of documents.toSorted((a, b) => compareInstallOrder(kindOf(a), kindOf(b)))) {
    const annotations = dig(document.object, 'metadata', 'annotations') as JsonObject | undefined;
    if (annotations?.[HELM_HOOK] === undefined) {
      manifests.push(document);
      continue;
    }
    const hook = hookOf(document, annotations);
    const unknown = hook.events.find((event) => !EVENT.test(event));
    if (unknown === undefined) hooks.push(hook);
    else warn(describeDropped(hook, unknown));
  }
  return { manifests, hooks };
}

function kindOf({ object }: RenderedDocument): string {
  return String(object?.kind ?? '');
}

function hookOf(document: RenderedDocument, annotations: JsonObject): RenderedHook {
  const words = (key: string): string[] =>
    annotations[key] === undefined
      ? []
      : String(annotations[key] ?? '')
          .split(',')
          .map((word) => word.trim().toLowerCase());
  const weight = String(annotations[HELM_HOOK_WEIGHT]);
  return {
    ...document,
    name: String(dig(document.object, 'metadata', 'name') ?? ''),
    kind: kindOf(document),
    events: words(HELM_HOOK).map((event) => (event === 'test-success' ? 'test' : event)),
    weight: /^[+-]?\d{1,15}$/.test(weight) ? Number(weight) : 0,
    deletePolicies: words(HELM_HOOK_DELETE_POLICY),
    outputLogPolicies: words(HOOK_OUTPUT_LOG_POLICY),
  };
}

function describeDropped({ source, kind, name }: RenderedHook, event: string): string {
  const events = 'test, and pre- or post- with install, upgrade, rollback or delete';
  return `${source}: ${kind} ${name} is left out, as ${JSON.stringify(event)} is no hook event; the events are ${events}`;
}
