import { digString } from '../base/json.ts';
import { describeRef, type KubeObject, keyOf, type ObjectRef } from '../base/object.ts';
import { type Cluster, isKubeError } from '../kube/types.ts';
import { referencesOf } from '../resource/references.ts';
import { isKind, runsOnce } from '../resource/resource.ts';
import type { Leftover, Removal, Removals } from './removals.ts';

type Reason = string | undefined;

function keeping(given: Removals, reasons: readonly Reason[]): Removals {
  const kept = given.removals.flatMap(({ resource }, index): Leftover[] => {
    const reason = reasons[index];
    return reason ? [{ resource, reason }] : [];
  });
  const removals = given.removals.filter((_, index) => !reasons[index]);
  return { ...given, removals, leftovers: [...given.leftovers, ...kept] };
}

function claimsInUse({ removals, leftovers }: Removals): Reason[] {
  const users = new Map(
    leftovers
      .filter(({ resource }) => resource.role !== 'hook' || !runsOnce(resource.ref))
      .flatMap(({ resource: { object, ref } }) =>
        referencesOf(object, ref.namespace).map(({ key }) => [key, ref] as const),
      ),
  );
  return removals.map(({ resource: { ref, key } }) => {
    const user = isKind(ref, 'PersistentVolumeClaim') ? users.get(key) : undefined;
    return user && `${describeRef(user)} stays, and mounts it`;
  });
}

function claimOf(volume: KubeObject): ObjectRef | undefined {
  if (!isKind(volume, 'PersistentVolume') || digString(volume, 'status', 'phase') !== 'Bound') return undefined;
  const [name = '', namespace] = ['name', 'namespace'].map((field) => digString(volume, 'spec', 'claimRef', field));
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace };
}

function volumesInUse(cluster: Cluster, removals: readonly Removal[], signal: AbortSignal): Promise<Reason[]> {
  const doomed = new Set(removals.flatMap(({ resource, live }) => [resource.key, live.metadata.uid]));
  const stays = async (ref: ObjectRef): Promise<boolean> => {
    if (doomed.has(keyOf(ref))) return false;
    try {
      const claim = (await cluster.get(ref, { metadataOnly: true, signal }))?.metadata;
      return (
        claim !== undefined && !claim.deletionTimestamp && !claim.ownerReferences?.some(({ uid }) => doomed.has(uid))
      );
    } catch (error) {
      if (isKubeError(error, 403)) return true;
      throw error;
    }
  };
  return Promise.all(
    removals.map(async ({ live }) => {
      const claim = claimOf(live);
      return claim && (await stays(claim)) ? `${describeRef(claim)} stays, and is bound to it` : undefined;
    }),
  );
}

/**
 * Leaves the claims and volumes that something which stays is using. Deleted, one would linger past any timeout, and
 * then take the data with it as soon as its user let go.
 */
export async function withoutStorageInUse(cluster: Cluster, given: Removals, signal: AbortSignal): Promise<Removals> {
  const unmounted = keeping(given, claimsInUse(given));
  return keeping(unmounted, await volumesInUse(cluster, unmounted.removals, signal));
}
