import type { ObjectRef } from '../base/object.ts';
import { lazyDocument } from '../chart/manifest.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { isWorkload } from '../readiness/status.ts';
import type { ReleaseRecord } from '../release/record.ts';
import { resourcesFrom } from '../resource/from-documents.ts';
import { type LiveQuery, type ReadAhead, startReading } from './read-live.ts';
import { scopeOf } from './scope.ts';

/** The reverse of `keyOf`, at the version that the server prefers. */
function refOfKey(discovery: Discovery, key: string): ObjectRef | undefined {
  const [, kind = '', group = '', namespace, name = ''] = /^([^./]+)\.?([^/]*)\/([^/]+)?\/(.+)$/.exec(key) ?? [];
  const apiVersion = discovery.findInGroup(group, kind)?.apiVersion;
  return apiVersion ? { apiVersion, kind, namespace, name } : undefined;
}

/**
 * Begins to read what an upgrade will most likely ask for: the objects and hooks of the deployed revision. The answers
 * then come while the chart renders. A wrong guess costs a request, and changes no result.
 */
export function readAhead(
  cluster: Cluster,
  discovery: Discovery,
  record: ReleaseRecord,
  signal: AbortSignal,
): ReadAhead {
  const objects = Object.keys(record.davit?.receipts ?? {}).flatMap((key): LiveQuery[] => {
    const ref = refOfKey(discovery, key);
    // What changes is needed whole, and that is most often a workload.
    return ref ? [{ ref, whole: isWorkload(ref) }] : [];
  });
  const placement = { namespace: record.namespace, isNamespaced: scopeOf(discovery, []) };
  const documents = (record.hooks ?? [])
    .filter(({ events }) => events?.some((event) => event.endsWith('-upgrade')))
    .map(({ path, manifest }) => lazyDocument(path, manifest));
  const hooks = resourcesFrom(documents, { ...placement, role: 'hook', onFault: () => {} })
    .filter(({ object }) => object.metadata.name)
    .map(({ ref }) => ({ ref, whole: true }));
  return startReading(cluster, discovery, [...objects, ...hooks], signal);
}
