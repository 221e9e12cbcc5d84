import { pause } from '../../base/deadline.ts';
import { DavitError, isDavitError, messageOf } from '../../base/errors.ts';
import { digString, isJsonObject, sameJson, withPath } from '../../base/json.ts';
import { describeRef, type KubeObject, keyOf, type ObjectRef, refOf } from '../../base/object.ts';
import { type Cluster, isKubeError } from '../../kube/types.ts';
import { describeRefusal } from '../../plan/refusals.ts';
import { contentOf } from '../../resource/field-diff.ts';
import { normalize } from '../../resource/normalize.ts';
import { readPolicy } from '../../resource/policy.ts';
import { createRedactor, secretValuesOf } from '../../resource/redact.ts';
import { settingFor, within, withoutUndefined } from './operate.ts';
import { DEFAULT_FIELD_MANAGER, type ObjectLike, type ObjectOptions, type WriterOptions } from './options.ts';

/** Changes the object in place, or returns a changed one. It is called again after each conflict. */
export type Mutate<T = KubeObject> = (object: T & KubeObject) => unknown;

export interface CreateOrUpdateOptions extends ObjectOptions, WriterOptions {}

export interface CreateOrUpdateResult<T = KubeObject> {
  outcome: 'created' | 'updated' | 'unchanged';
  /** As the server now has it. */
  object: T & KubeObject;
}

export type ObjectOperation = 'get' | 'mutate' | 'create' | 'update';

/** A failure of `createOrUpdate`. Its `code` is that of its cause. */
export class ObjectError extends DavitError {
  readonly operation: ObjectOperation;
  readonly ref: ObjectRef;
  /** Such as `Deployment.apps/shop/web`. */
  readonly key: string;

  constructor(operation: ObjectOperation, ref: ObjectRef, cause: unknown) {
    const { code = 'usage', hint, details } = isDavitError(cause) ? cause : {};
    super(code, `cannot ${operation} ${describeRef(ref)}: ${messageOf(cause)}`, { hint, details, cause });
    this.operation = operation;
    this.ref = ref;
    this.key = keyOf(ref);
  }
}

const LONGEST_PAUSE_MS = 500;
const CONTENT_FIELDS = ['metadata', 'spec', 'data', 'stringData'];

function identityOf(object: KubeObject): string {
  const paths = [['apiVersion'], ['kind'], ['metadata', 'namespace'], ['metadata', 'name']];
  return paths.map((path) => digString(object, ...path) ?? '').join(' ');
}

function isPartOf(whole: unknown, part: unknown): boolean {
  if (whole === part) return true;
  return typeof whole === 'object' && whole !== null && Object.values(whole).some((member) => isPartOf(member, part));
}

async function mutated(original: KubeObject, mutate: Mutate): Promise<KubeObject> {
  const copy = withoutUndefined(original);
  const returned = await mutate(copy);
  // An arrow function that only assigns a field returns that field.
  const isObject = isJsonObject(returned) && 'kind' in returned && 'metadata' in returned;
  const result = withoutUndefined(isObject ? (returned as KubeObject) : copy);
  const isPartial = !isObject && isJsonObject(returned) && CONTENT_FIELDS.some((field) => field in returned);
  if (isPartial && !isPartOf(copy, returned))
    throw new DavitError('usage', 'the mutation returns only a part of the object', {
      hint: 'change the object that it is given, or return the whole object',
    });
  // An object that the caller builds afresh may leave the namespace to the options, as the first one did.
  if (isObject) result.metadata = { namespace: original.metadata.namespace, ...result.metadata };
  const { uid, resourceVersion } = original.metadata;
  if (identityOf(result) !== identityOf(original) || (uid && (result.metadata.uid ?? uid) !== uid))
    throw new DavitError('usage', 'the mutation changes its apiVersion, kind, namespace, name or UID');
  return { ...result, metadata: { ...result.metadata, uid, resourceVersion } };
}

/** A Secret's `stringData` that only repeats its `data`, for one, is no change. */
function meansSame(one: KubeObject, other: KubeObject): boolean {
  const [a, b] = [one, other].map((object) => normalize(contentOf(object), () => {}));
  return sameJson(a, b) && sameJson(one.status, other.status);
}

/** The server may quote the values that it refuses. */
function withoutSecrets(error: unknown, object: KubeObject): unknown {
  if (!isKubeError(error) || object.kind !== 'Secret') return error;
  const redact = createRedactor({ stored: secretValuesOf(object), decrypted: [] });
  const reasons = describeRefusal(error, { object, policy: readPolicy(object, 'object') }, redact);
  return new DavitError(error.code, reasons.join('; '));
}

/**
 * Reads the object, or starts from the given one if there is none, has `mutate` change it, and writes it if that
 * changed anything. A conflict with another writer starts it over.
 */
export async function createOrUpdate<T extends ObjectLike>(
  cluster: Cluster,
  object: T,
  mutate: Mutate<T>,
  options?: CreateOrUpdateOptions,
): Promise<CreateOrUpdateResult<T>>;
export async function createOrUpdate(
  cluster: Cluster,
  object: KubeObject,
  mutate: Mutate,
  options: CreateOrUpdateOptions = {},
): Promise<CreateOrUpdateResult> {
  if (!digString(object, 'metadata', 'name'))
    throw new DavitError('manifest', 'createOrUpdate needs an object with a metadata.name');
  let [operation, ref, sent]: [ObjectOperation, ObjectRef, KubeObject] = ['get', refOf(object), object];

  async function attempt(initial: KubeObject, signal: AbortSignal): Promise<CreateOrUpdateResult | undefined> {
    operation = 'get';
    const live = await cluster.get(ref, { signal });
    operation = 'mutate';
    sent = await mutated(live ?? initial, mutate);
    if (live && meansSame(live, sent)) return { outcome: 'unchanged', object: live };
    operation = live ? 'update' : 'create';
    const fieldManager = options.fieldManager || DEFAULT_FIELD_MANAGER;
    const write = { fieldManager, fieldValidation: 'Strict', signal } as const;
    try {
      if (!live) return { outcome: 'created', object: await cluster.create(sent, write) };
      const written = await cluster.replace(sent, write);
      // The server stores nothing if its defaults undo the change.
      const isSame = written.metadata.resourceVersion === live.metadata.resourceVersion;
      return { outcome: isSame ? 'unchanged' : 'updated', object: written };
    } catch (error) {
      if (isKubeError(error, 409) || (live && isKubeError(error, 404))) return undefined;
      throw error;
    }
  }

  try {
    return await within(cluster, options, 'against other writers or a slow server', async (signal) => {
      const { placement } = await settingFor(cluster, [object], options, signal);
      const namespace = placement.isNamespaced?.(object) ? object.metadata.namespace || placement.namespace : undefined;
      const { uid: _uid, resourceVersion: _version, ...metadata } = object.metadata;
      const initial = withPath({ ...object, metadata }, ['metadata', 'namespace'], namespace);
      ref = refOf(initial);
      for (let delay = 10; ; delay = Math.min(delay * 2, LONGEST_PAUSE_MS)) {
        const result = await attempt(initial, signal);
        if (result) return result;
        await pause(Math.random() * delay, signal);
      }
    });
  } catch (error) {
    throw new ObjectError(operation, ref, withoutSecrets(error, sent));
  }
}
