import { digObjects, digString } from '../base/json.ts';
import { type ObjectRef, refOf } from '../base/object.ts';
import { crdDocuments } from '../chart/reshape/reshape.ts';
import { type Cluster, isKubeError } from '../kube/types.ts';
import type { Work } from '../plan/make-plan.ts';
import type { Untouched } from '../plan/plan.ts';
import { isWritten } from '../plan/task.ts';
import type { ReleaseRecord } from '../release/record.ts';
import { isKind, type Resource } from '../resource/resource.ts';

function crdsOf({ davit, chart }: ReleaseRecord): Untouched[] {
  const files = davit?.crds ? [] : (chart.files ?? []).filter(({ name }) => /^crds\/.*\.(ya?ml|json)$/.test(name));
  const documents = crdDocuments(files.map(({ name, data }) => ({ source: name, data: Buffer.from(data, 'base64') })));
  const names = davit?.crds ?? documents.flatMap(({ object }) => digString(object, 'metadata', 'name') ?? []);
  return names.map((name) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    name,
    reason: 'it is from crds/',
  }));
}

/** The claims that the release's StatefulSets made, which Kubernetes keeps. */
export async function claimsOf(cluster: Cluster, held: readonly Resource[], signal: AbortSignal): Promise<Untouched[]> {
  const prefixes = held
    .filter(({ ref }) => isKind(ref, 'StatefulSet'))
    .flatMap(({ ref, object }) =>
      digObjects(object, 'spec', 'volumeClaimTemplates').map((claim) => ({
        ref,
        prefix: `${digString(claim, 'metadata', 'name')}-${ref.name}-`,
      })),
    );
  const makerOf = ({ name, namespace }: ObjectRef): ObjectRef | undefined =>
    prefixes.find(
      ({ ref, prefix }) =>
        ref.namespace === namespace && name.startsWith(prefix) && /^\d+$/.test(name.slice(prefix.length)),
    )?.ref;
  try {
    const namespaces = [...new Set(prefixes.map(({ ref }) => ref.namespace))];
    const lists = await Promise.all(
      namespaces.map((namespace) =>
        cluster.list({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace }, { metadataOnly: true, signal }),
      ),
    );
    return lists.flat().flatMap((claim) => {
      const maker = claim.metadata.ownerReferences?.length ? undefined : makerOf(refOf(claim));
      return maker ? [{ ...refOf(claim), reason: `it holds the data of StatefulSet ${maker.name}` }] : [];
    });
  } catch (error) {
    if (isKubeError(error, 403)) return [];
    throw error;
  }
}

/** What an uninstall leaves besides the objects that its plan keeps: its own hooks, and `crds/`. */
export function alsoLeft({ tasks }: Work, record: ReleaseRecord): Untouched[] {
  const hooks = tasks.filter(
    (task) => task.resource.role === 'hook' && isWritten(task) && !task.decision.deleteOnSuccess,
  );
  return [...hooks.map(({ resource }) => ({ ...resource.ref, reason: 'it is a hook' })), ...crdsOf(record)];
}
