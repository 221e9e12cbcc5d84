import { DavitError } from '../base/errors.ts';
import { digString } from '../base/json.ts';
import type { KubeObject, ObjectMeta } from '../base/object.ts';

export type StorageKind = 'Secret' | 'ConfigMap';

/** The kind of object that holds records. `driver` is as in `HELM_DRIVER`. */
export function storageKind(driver: string = process.env.HELM_DRIVER ?? ''): StorageKind {
  if (['', 'secret', 'secrets'].includes(driver)) return 'Secret';
  if (['configmap', 'configmaps'].includes(driver)) return 'ConfigMap';
  throw new DavitError('usage', `the storage driver ${JSON.stringify(driver)} is not supported`, {
    hint: 'set HELM_DRIVER to secret or configmap, or unset it',
  });
}

export function holderOf(kind: StorageKind, metadata: ObjectMeta, bytes: Buffer, secretType: string): KubeObject {
  const text = bytes.toString('base64');
  if (kind === 'ConfigMap') return { apiVersion: 'v1', kind, metadata, data: { release: text } };
  // The API carries a Secret's data in base64 of its own.
  return {
    apiVersion: 'v1',
    kind,
    metadata,
    type: secretType,
    data: { release: Buffer.from(text).toString('base64') },
  };
}

export function bytesIn(holder: KubeObject): Buffer {
  const data = digString(holder, 'data', 'release') ?? '';
  return Buffer.from(holder.kind === 'Secret' ? Buffer.from(data, 'base64').toString('latin1') : data, 'base64');
}
