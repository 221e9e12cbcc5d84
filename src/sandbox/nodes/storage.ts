import { dig, digString } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/object.ts';
import type { Cluster } from '../../kube/types.ts';
import type { Controller } from './reconcile.ts';

const fieldManager = 'sandbox-provisioner';
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';

export const DEFAULT_STORAGE_CLASS: KubeObject = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner: 'sandbox/simulated',
  allowVolumeExpansion: true,
};

/** Makes a volume for each claim, whichever provisioner its class names, and grows it when the claim grows. */
export function claimController(cluster: Cluster): Controller {
  async function provision(claim: KubeObject, storage: string | undefined): Promise<void> {
    // The controller manager sets this once the claim's turn has come, which may be after its pod is scheduled.
    const provisioner = claim.metadata.annotations?.['volume.kubernetes.io/storage-provisioner'];
    const className = digString(claim, 'spec', 'storageClassName');
    if (!provisioner || !className) return;
    const storageClass = await cluster.get({ ...refOf(DEFAULT_STORAGE_CLASS), name: className });
    const name = `pvc-${claim.metadata.uid}`;
    const spec = {
      capacity: { storage },
      accessModes: dig(claim, 'spec', 'accessModes'),
      volumeMode: dig(claim, 'spec', 'volumeMode'),
      storageClassName: className,
      persistentVolumeReclaimPolicy: storageClass?.reclaimPolicy,
      claimRef: { ...refOf(claim), uid: claim.metadata.uid },
      hostPath: { path: `/simulated/${name}` },
    };
    const metadata = { name, annotations: { [PROVISIONED_BY]: provisioner } };
    await cluster.apply({ apiVersion: 'v1', kind: 'PersistentVolume', metadata, spec }, { fieldManager });
  }

  return {
    collection: { apiVersion: 'v1', kind: 'PersistentVolumeClaim' },
    async reconcile(claim: KubeObject): Promise<undefined> {
      if (claim.metadata.deletionTimestamp) return;
      const storage = digString(claim, 'spec', 'resources', 'requests', 'storage');
      const volume = digString(claim, 'spec', 'volumeName');
      if (!volume) return void (await provision(claim, storage));

      const capacity = digString(claim, 'status', 'capacity', 'storage');
      if (volume !== `pvc-${claim.metadata.uid}` || !capacity || capacity === storage) return;
      const grown = { capacity: { storage } };
      await cluster.patch({ apiVersion: 'v1', kind: 'PersistentVolume', name: volume }, 'merge', { spec: grown });
      await cluster.patch(refOf(claim), 'merge', { status: grown }, { subresource: 'status' });
    },
  };
}

/** Deletes a provisioned volume once its claim is gone, if its policy says so. */
export function volumeController(cluster: Cluster): Controller {
  return {
    collection: { apiVersion: 'v1', kind: 'PersistentVolume' },
    async reconcile(volume: KubeObject): Promise<undefined> {
      const { annotations, deletionTimestamp, uid } = volume.metadata;
      const isSpent =
        digString(volume, 'status', 'phase') === 'Released' &&
        digString(volume, 'spec', 'persistentVolumeReclaimPolicy') === 'Delete';
      if (isSpent && annotations?.[PROVISIONED_BY] && !deletionTimestamp) await cluster.delete(refOf(volume), { uid });
    },
  };
}
