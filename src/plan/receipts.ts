import { sha256 } from '../base/hash.ts';
import { canonicalJson, stringifyJson } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { Receipt } from '../release/record.ts';
import { isCrd, type Resource } from '../resource/resource.ts';

const DIGEST_LENGTH = 24;

/** The first is added just after each write. The second is in a whole DaemonSet, but not in its bare metadata. */
const COUNTERS = ['deployment.kubernetes.io/revision', 'deprecated.daemonset.template.generation'];

function digest(text: string): string {
  return sha256(text).slice(0, DIGEST_LENGTH);
}

/**
 * A text that changes whenever the live object's content does. The resourceVersion also moves with every status
 * update, so where all that the chart sets is in `spec` and `metadata`, the generation and metadata stand for it.
 */
export function stateOf({ object }: Resource, { metadata }: KubeObject): string {
  const { generation, resourceVersion = '', labels, annotations, ownerReferences, finalizers } = metadata;
  const hasOnlySpec = Object.keys(object).every((field) =>
    ['apiVersion', 'kind', 'metadata', 'spec', 'status'].includes(field),
  );
  if (!generation || !hasOnlySpec) return resourceVersion;
  const ownAnnotations = Object.fromEntries(
    Object.entries(annotations ?? {}).filter(([name]) => !COUNTERS.includes(name)),
  );
  return digest(canonicalJson([generation, labels ?? {}, ownAnnotations, ownerReferences ?? [], finalizers ?? []]));
}

export function sentHash({ object, written, document }: Resource): string {
  // A CRD's text stands for its schemas, which are then parsed only if it has changed.
  const isByText = isCrd(object) && document.object === written;
  return digest(isByText ? document.text : stringifyJson(object));
}

export function receiptFor(resource: Resource, sent: string, live: KubeObject): Receipt {
  return { sent, uid: live.metadata.uid ?? '', state: stateOf(resource, live) };
}

/** Whether the live object is still as it was when the receipt was written. */
export function stillHolds(receipt: Receipt, resource: Resource, live: KubeObject): boolean {
  return (
    receipt.uid === live.metadata.uid && receipt.state === stateOf(resource, live) && !live.metadata.deletionTimestamp
  );
}
