import { once, uniqueBy } from '../base/collections.ts';
import { DavitError, messageOf } from '../base/errors.ts';
import { dig, digString, isJsonObject } from '../base/json.ts';
import { describeRef, type KubeObject, type ObjectMeta, refOf } from '../base/object.ts';
import { type Access, type Cluster, type Collection, isKubeError } from '../kube/types.ts';
import { FIELD_MANAGER } from '../resource/ownership.ts';
import { unpack } from './codec.ts';
import { bytesIn, holderOf, type StorageKind, storageKind } from './driver.ts';
import type { History, Revision } from './history.ts';
import { SYSTEM_LABELS } from './labels.ts';
import { RECORDS_AT_ONCE } from './limits.ts';
import { type Bulk, type Part, partNamesOf, repack, repackInfo, withBulk } from './oversize.ts';
import { checkReleaseName, type ReleaseInfo, type ReleaseRecord, type ReleaseStatus, withInfo } from './record.ts';
import { withSecretsRestored } from './secret-list.ts';

const RECORD_TYPE = 'helm.sh/release.v1';
const PART_TYPE = 'davit.dev/release-part.v1';
/** A heartbeat must not queue behind the release's objects. */
const WRITE_OPTIONS = { fieldManager: FIELD_MANAGER, metadataOnly: true, urgent: true };

/** Which records come along with a list of revisions. */
interface Along {
  terms: readonly string[];
  limit?: number;
}

const CURRENT: Along = { terms: ['status!=superseded'] };

function unixSeconds(): string {
  return String(Math.floor(Date.now() / 1000));
}

function holderName(release: string, revision: number): string {
  return `sh.helm.release.v1.${release}.v${revision}`;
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

function unpackFrom(holder: KubeObject, bytes: Buffer): unknown {
  try {
    return unpack(bytes);
  } catch (error) {
    // A JSON parser quotes the text around a fault, and that could be a secret.
    throw damaged(holder, error instanceof SyntaxError ? 'it is not JSON' : messageOf(error));
  }
}

function decode(holder: KubeObject): ReleaseRecord {
  const record = unpackFrom(holder, bytesIn(holder));
  const hooks = dig(record, 'hooks') ?? [];
  if (digString(record, 'info', 'status') === undefined) throw damaged(holder, 'it has no status');
  if (!isJsonObject(dig(record, 'chart', 'metadata'))) throw damaged(holder, 'it names no chart');
  if (!isJsonObject(dig(record, 'config') ?? {})) throw damaged(holder, 'its values are not a map');
  if (typeof (dig(record, 'manifest') ?? '') !== 'string') throw damaged(holder, 'its manifest is not text');
  if (!Array.isArray(hooks) || hooks.some((hook) => digString(hook, 'manifest') === undefined))
    throw damaged(holder, 'its hooks have no manifests');
  return record as ReleaseRecord;
}

/** Helm's release records in one namespace, or in all. */
export class ReleaseStore {
  readonly kind: StorageKind;
  readonly #cluster: Cluster;
  readonly #namespace: string | undefined;
  #mayPatch = true;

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
    return this.#withRecords([`name=${name}`], CURRENT, signal);
  }

  /** As `history`, for reading every record: all come along, unless the history is unusually long. */
  async historyWithRecords(name: string, signal?: AbortSignal): Promise<History> {
    checkReleaseName(name);
    return this.#withRecords([`name=${name}`], { terms: [], limit: RECORDS_AT_ONCE }, signal);
  }

  /** One revision, at a cost that does not grow with the history. */
  async revision(name: string, number: number, signal?: AbortSignal): Promise<Revision | undefined> {
    checkReleaseName(name);
    const ref = { apiVersion: 'v1', kind: this.kind, namespace: this.#namespace, name: holderName(name, number) };
    const holder = await this.#cluster.get(ref, { signal });
    const found = this.#sorted(holder?.metadata.labels?.owner === 'helm' ? [holder] : [], signal);
    return found.find((revision) => revision.name === name && revision.number === number);
  }

  /** As `history`, for every release. */
  all(signal?: AbortSignal): Promise<Revision[]> {
    return this.#withRecords([], CURRENT, signal);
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
    const metadata = { name: holderName(name, version), namespace, labels: { ...labels, ...system } };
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
    const bytes = (await repackInfo(bytesIn(holder), info)) ?? (await repack(withInfo(decode(holder), info)));
    return this.updatedHolder(holder, info.status, bytes);
  }

  /** Creates the object, or replaces it if it has a resourceVersion. Gives it with its new metadata. */
  async save(holder: KubeObject, signal: AbortSignal): Promise<KubeObject> {
    const write = holder.metadata.resourceVersion ? 'replace' : 'create';
    return { ...holder, metadata: (await this.#cluster[write](holder, { ...WRITE_OPTIONS, signal })).metadata };
  }

  /** As `save`, for a change to annotations alone. It spares sending the record, if the user may patch. */
  async saveAnnotations(holder: KubeObject, signal: AbortSignal): Promise<KubeObject> {
    if (!this.#mayPatch) return this.save(holder, signal);
    const { annotations, resourceVersion } = holder.metadata;
    const patch = { metadata: { annotations, resourceVersion } };
    try {
      const { metadata } = await this.#cluster.patch(refOf(holder), 'merge', patch, { ...WRITE_OPTIONS, signal });
      return { ...holder, metadata };
    } catch (error) {
      if (!isKubeError(error, 403)) throw error;
      this.#mayPatch = false;
      return this.save(holder, signal);
    }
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

  /** Refuses if the name of a new record is taken by an object that no history shows, as that would never change. */
  async checkNameOf(holder: KubeObject, signal: AbortSignal): Promise<void> {
    const found = await this.fetch(holder, signal);
    const lacking = ['owner', 'name', 'version'].find(
      (label) => found?.metadata.labels?.[label] !== holder.metadata.labels?.[label],
    );
    if (found && lacking) throw damaged(found, `it lacks the label ${lacking}=${holder.metadata.labels?.[lacking]}`);
  }

  async isSplit({ holder }: Revision, signal: AbortSignal): Promise<boolean> {
    const whole = await this.whole(holder, signal);
    return whole !== undefined && partNamesOf(decode(whole)).length > 0;
  }

  /** Changes a revision that no lock is held on. One that is gone needs no change. */
  amend(revision: Revision, change: (stored: ReleaseRecord) => ReleaseRecord, signal: AbortSignal): Promise<void> {
    const changed = async (holder: KubeObject): Promise<KubeObject> => {
      const record = change(decode(holder));
      return this.updatedHolder(holder, record.info.status, await repack(record));
    };
    return this.#rewrite(revision, changed, signal);
  }

  supersede(revision: Revision, signal: AbortSignal): Promise<void> {
    return this.#rewrite(revision, (holder) => this.holderWithInfo(holder, { status: 'superseded' }), signal);
  }

  async remove(holder: KubeObject, signal: AbortSignal): Promise<void> {
    try {
      await this.#cluster.delete(refOf(holder), { uid: holder.metadata.uid, signal });
    } catch (error) {
      if (!isKubeError(error, 409)) throw error;
    }
  }

  async #rewrite(
    revision: Revision,
    change: (holder: KubeObject) => Promise<KubeObject>,
    signal: AbortSignal,
  ): Promise<void> {
    let holder = await this.whole(revision.holder, signal);
    while (holder && holder.metadata.uid === revision.holder.metadata.uid) {
      try {
        await this.save(await change(holder), signal);
        return;
      } catch (error) {
        if (!isKubeError(error, 404, 409)) throw error;
      }
      holder = await this.fetch(holder, signal);
    }
  }

  async #withRecords(terms: readonly string[], along: Along, signal: AbortSignal | undefined): Promise<Revision[]> {
    const lists = await Promise.all([
      this.#cluster.list(this.#collection([...terms, ...along.terms].join()), { limit: along.limit, signal }),
      this.#cluster.list(this.#collection(terms.join()), { metadataOnly: true, signal }),
    ]);
    const holders = uniqueBy(lists.flat(), ({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    return this.#sorted(holders, signal);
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
    if (names.length === 0) return withSecretsRestored(record);

    const parts = await Promise.all(names.map((name) => this.#cluster.get({ ...refOf(holder), name }, { signal })));
    if (parts.every((part) => part !== undefined))
      return withBulk(record, unpackFrom(holder, Buffer.concat(parts.map(bytesIn))) as Bulk);
    // A deploy writes its parts before any object, so one that died without them has left nothing.
    if (!['deployed', 'superseded'].includes(record.info.status)) return { ...record, manifest: '', lacksParts: true };
    throw damaged(holder, `its part ${names[parts.indexOf(undefined)]} is missing`);
  }
}
