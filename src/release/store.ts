import { once, uniqueBy } from '../base/collections.ts';
import { DavitError, messageOf } from '../base/errors.ts';
import { digString } from '../base/json.ts';
import { describeRef, type KubeObject, type ObjectMeta, refOf } from '../base/object.ts';
import { type Access, type Cluster, type Collection, isKubeError } from '../kube/types.ts';
import { FIELD_MANAGER } from '../resource/ownership.ts';
import { pack, unpack } from './codec.ts';
import { bytesIn, holderOf, type StorageKind, storageKind } from './driver.ts';
import type { History, Revision } from './history.ts';
import { SYSTEM_LABELS } from './labels.ts';
import { type Bulk, type Part, partNamesOf, withBulk } from './oversize.ts';
import { checkReleaseName, type ReleaseInfo, type ReleaseRecord, type ReleaseStatus, withInfo } from './record.ts';

const RECORD_TYPE = 'helm.sh/release.v1';
const PART_TYPE = 'davit.dev/release-part.v1';

function unixSeconds(): string {
  return String(Math.floor(Date.now() / 1000));
}

function damaged(holder: KubeObject, why: string): DavitError {
  return new DavitError(
    'release-record',
    `the release record in ${describeRef(refOf(holder))} cannot be read: ${why}`,
    {
      hint: 'restore that object from a backup, or delete it to forget that revision',
    },
  );
}

function decode(holder: KubeObject): ReleaseRecord {
  try {
    const record = unpack(bytesIn(holder));
    if (digString(record, 'info', 'status') === undefined) throw new Error('it has no status');
    return record as ReleaseRecord;
  } catch (error) {
    // A JSON parser quotes the text around a fault, and that could be a secret.
    throw damaged(holder, error instanceof SyntaxError ? 'it is not JSON' : messageOf(error));
  }
}

/** Helm's release records in one namespace, or in all. */
export class ReleaseStore {
  readonly kind: StorageKind;
  readonly #cluster: Cluster;
  readonly #namespace: string | undefined;

  constructor(cluster: Cluster, namespace: string | undefined, driver?: string) {
    this.kind = storageKind(driver);
    this.#cluster = cluster;
    this.#namespace = namespace;
  }

  /** The revisions whose labels match, newest first, without their records. */
  async revisions(selector: string, signal?: AbortSignal): Promise<Revision[]> {
    return this.#sorted(await this.#cluster.list(this.#collection(selector), { metadataOnly: true, signal }), signal);
  }

  /** The revisions of a release. The records of those that are not superseded come along in the same round trip. */
  async history(name: string, signal?: AbortSignal): Promise<History> {
    checkReleaseName(name);
    const [current, all] = await Promise.all([
      this.#cluster.list(this.#collection(`name=${name},status!=superseded`), { signal }),
      this.#cluster.list(this.#collection(`name=${name}`), { metadataOnly: true, signal }),
    ]);
    return this.#sorted(
      uniqueBy([...current, ...all], ({ metadata }) => metadata.name),
      signal,
    );
  }

  /** The rights that writing records takes. */
  accessFor(...verbs: readonly string[]): Access[] {
    return verbs.map((verb) => ({ verb, apiVersion: 'v1', kind: this.kind, namespace: this.#namespace }));
  }

  /** The object for a new revision. */
  newHolder(
    { name, namespace, version, info }: ReleaseRecord,
    bytes: Buffer,
    labels: Record<string, string>,
  ): KubeObject {
    const system = { owner: 'helm', name, status: info.status, version: String(version), createdAt: unixSeconds() };
    const metadata = { name: `sh.helm.release.v1.${name}.v${version}`, namespace, labels: { ...labels, ...system } };
    return holderOf(this.kind, metadata, bytes, RECORD_TYPE);
  }

  /** The object with a later state of its record. */
  updatedHolder({ metadata }: KubeObject, status: ReleaseStatus, bytes: Buffer): KubeObject {
    const labels = { ...metadata.labels, status, modifiedAt: unixSeconds() };
    return holderOf(this.kind, { ...metadata, labels }, bytes, RECORD_TYPE);
  }

  /** The object with other `info` in its record, and all else as it was stored. */
  async holderWithInfo(
    holder: KubeObject,
    info: Partial<ReleaseInfo> & Pick<ReleaseInfo, 'status'>,
  ): Promise<KubeObject> {
    return this.updatedHolder(holder, info.status, await pack(withInfo(decode(holder), info)));
  }

  /** Creates the object, or replaces it if it has a resourceVersion. Gives it with its new metadata. */
  async save(holder: KubeObject, signal: AbortSignal): Promise<KubeObject> {
    // A heartbeat must not queue behind the release's objects.
    const options = { fieldManager: FIELD_MANAGER, metadataOnly: true, urgent: true, signal };
    const write = holder.metadata.resourceVersion ? 'replace' : 'create';
    return { ...holder, metadata: (await this.#cluster[write](holder, options)).metadata };
  }

  /** The parts belong to the record's object, so they go when it goes, whichever tool deletes it. */
  async saveParts(parts: readonly Part[], { metadata }: KubeObject, signal: AbortSignal): Promise<void> {
    const owner = { apiVersion: 'v1', kind: this.kind, name: metadata.name ?? '', uid: metadata.uid ?? '' };
    const common: ObjectMeta = { namespace: metadata.namespace, labels: { owner: 'davit' }, ownerReferences: [owner] };
    await Promise.all(
      parts.map(({ name, bytes }) => this.save(holderOf(this.kind, { ...common, name }, bytes, PART_TYPE), signal)),
    );
  }

  fetch(holder: KubeObject, signal?: AbortSignal): Promise<KubeObject | undefined> {
    return this.#cluster.get(refOf(holder), { signal });
  }

  async whole(holder: KubeObject, signal?: AbortSignal): Promise<KubeObject | undefined> {
    return holder.data ? holder : this.fetch(holder, signal);
  }

  /** Changes a revision that no lock is held on. One that is gone needs no change. */
  async amend(
    revision: Revision,
    change: (stored: ReleaseRecord) => ReleaseRecord,
    signal: AbortSignal,
  ): Promise<void> {
    for (let holder = await this.whole(revision.holder, signal); holder; holder = await this.fetch(holder, signal)) {
      const record = change(decode(holder));
      try {
        await this.save(this.updatedHolder(holder, record.info.status, await pack(record)), signal);
        return;
      } catch (error) {
        if (!isKubeError(error, 404, 409)) throw error;
      }
    }
  }

  async remove(holder: KubeObject, signal: AbortSignal): Promise<void> {
    try {
      await this.#cluster.delete(refOf(holder), { uid: holder.metadata.uid, signal });
    } catch (error) {
      if (!isKubeError(error, 409)) throw error;
    }
  }

  #collection(selector: string): Collection {
    const labelSelector = selector ? `owner=helm,${selector}` : 'owner=helm';
    return { apiVersion: 'v1', kind: this.kind, namespace: this.#namespace, labelSelector };
  }

  #sorted(holders: readonly KubeObject[], signal: AbortSignal | undefined): Revision[] {
    const revisions = holders.map((holder): Revision => {
      const labels = holder.metadata.labels ?? {};
      return {
        name: labels.name ?? '',
        namespace: holder.metadata.namespace ?? '',
        number: Number(labels.version),
        status: (labels.status ?? 'unknown') as ReleaseStatus,
        labels: Object.fromEntries(Object.entries(labels).filter(([key]) => !SYSTEM_LABELS.includes(key))),
        holder,
        record: once(() => this.#read(holder, signal)),
      };
    });
    return revisions.filter(({ number }) => Number.isInteger(number)).sort((a, b) => b.number - a.number);
  }

  async #read(known: KubeObject, signal: AbortSignal | undefined): Promise<ReleaseRecord> {
    const holder = await this.whole(known, signal);
    if (!holder) throw new DavitError('release-not-found', `${describeRef(refOf(known))} was deleted meanwhile`);
    const record = decode(holder);
    const names = partNamesOf(record);
    if (names.length === 0) return record;

    const parts = await Promise.all(names.map((name) => this.#cluster.get({ ...refOf(holder), name }, { signal })));
    if (parts.every((part) => part !== undefined))
      return withBulk(record, unpack(Buffer.concat(parts.map(bytesIn))) as Bulk);
    // A deploy writes its parts before any object, so one that died without them has left nothing.
    if (!['deployed', 'superseded'].includes(record.info.status)) return { ...record, manifest: '' };
    throw damaged(holder, `its part ${names[parts.indexOf(undefined)]} is missing`);
  }
}
