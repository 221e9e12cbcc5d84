import { digString } from '../base/json.ts';
import { ready } from './conditions.ts';
import type { Inspector, Shared, Subject } from './context.ts';
import { uidOf } from './pods.ts';

/** A claim that binds only for a pod is not awaited before a pod asks: that pod's workload is awaited itself. */
export function inspectClaim(
  { startedAt, wake }: Subject,
  { cluster, patience, surroundings, signal }: Shared,
): Inspector {
  async function bindsLate(name: string): Promise<boolean> {
    const storageClass = await cluster.get({ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', name }, { signal });
    return storageClass?.volumeBindingMode === 'WaitForFirstConsumer';
  }

  return (claim, status, now) => {
    const { annotations, namespace = '', deletionTimestamp } = claim.metadata;
    const className =
      annotations?.['volume.beta.kubernetes.io/storage-class'] ?? digString(claim, 'spec', 'storageClassName');
    const isBinding = annotations?.['volume.kubernetes.io/selected-node'] ?? digString(claim, 'spec', 'volumeName');
    if (status.state !== 'waiting' || deletionTimestamp || !className || isBinding) return status;

    const byClass = surroundings.fact(`StorageClass/${className}`, () => bindsLate(className), wake);
    // A user who may not read StorageClasses learns the same from the claim's events.
    const unknown = byClass === undefined && now - startedAt >= patience.tick;
    const events = unknown ? surroundings.related('Event', namespace, uidOf(claim), wake) : [];
    const late = byClass || events.some(({ reason }) => reason === 'WaitForFirstConsumer');
    return late ? ready('will be bound when a pod uses it') : status;
  };
}
