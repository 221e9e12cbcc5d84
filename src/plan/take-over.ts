import type { KubeObject } from '../base/object.ts';
import type { Cluster, WriteOptions } from '../kube/types.ts';
import type { PatchOperation } from '../resource/field-diff.ts';
import { injectionFor, injectionManager, withdrawalOf } from './injection.ts';
import type { WriteSpec } from './write-spec.ts';

// An object that takes the place of an injection is written by one patch, so that its pods restart once at most, and
// never lack a field that both have.

/** Where `managedFields` has the claim of the injection that the write ends, or -1. */
function claimIndex({ endsInjection, release }: WriteSpec, live: KubeObject): number {
  if (!endsInjection || !release) return -1;
  return (live.metadata.managedFields ?? []).findIndex(({ manager }) => manager === injectionManager(release));
}

/** The object as it would be without that injection. If it holds none, `live` itself, for no request. */
export async function withoutInjection(
  cluster: Cluster,
  spec: WriteSpec,
  live: KubeObject,
  options: WriteOptions,
): Promise<KubeObject> {
  const { resource, release } = spec;
  if (!release || claimIndex(spec, live) < 0) return live;
  const withdrawal = injectionFor(withdrawalOf(resource), release, live);
  return cluster.apply(withdrawal, { ...options, dryRun: true, fieldManager: injectionManager(release) });
}

/** Left in place, the claim would hold on to the fields that the chart has too, once the chart drops them. */
export function claimRemoval(spec: WriteSpec, live: KubeObject): PatchOperation[] {
  const index = claimIndex(spec, live);
  return index < 0 ? [] : [{ op: 'remove', path: `/metadata/managedFields/${index}` }];
}
