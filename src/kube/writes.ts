import { dig, type Json, stringifyJson } from '../base/json.ts';
import { type KubeObject, type ObjectMeta, type ObjectRef, refOf } from '../base/object.ts';
import { showsCreate, showsPatch, showsReplace } from './own-write.ts';
import { acceptHeader, isAddressable, resourcePath } from './paths.ts';
import { type Api, getObject, withKind } from './reads.ts';
import { objectOf } from './transport.ts';
import { type DeleteOptions, isKubeError, type WriteOptions } from './types.ts';

const PATCH_TYPES = {
  json: 'application/json-patch+json',
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  apply: 'application/apply-patch+yaml',
};
/** The server's own way to complete a `generateName`. */
const GENERATED = { alphabet: 'bcdfghjklmnpqrstvwxz2456789', length: 5, longestPrefix: 58, tries: 8 };

type Options = WriteOptions & { subresource?: string; force?: boolean };

interface Write {
  method: 'POST' | 'PUT' | 'PATCH';
  contentType?: string;
  body: Json;
  /** Whether the live object is this write's own result. `since` is when it began, by the server's clock. */
  shownBy(live: KubeObject, since: number): boolean;
}

async function write(
  api: Api,
  ref: ObjectRef,
  { method, contentType, body, shownBy }: Write,
  options: Options,
): Promise<KubeObject> {
  const { signal, urgent, dryRun, fieldManager, fieldValidation, force, subresource } = options;
  const endpoint = await api.catalog.require(ref, options);
  const place = {
    namespace: ref.namespace || api.namespace,
    name: method === 'POST' ? undefined : ref.name,
    subresource,
  };
  const began = performance.now();
  const reply = await api.transport.send({
    method,
    path: resourcePath(endpoint, place, { fieldManager, fieldValidation, force, dryRun: dryRun ? 'All' : undefined }),
    headers: { accept: acceptHeader(options.metadataOnly), 'content-type': contentType ?? 'application/json' },
    body: serialize(body),
    signal,
    urgent,
    beforeSend: options.beforeSend,
  });
  // A second try is turned away as a conflict, by a failed `test`, or by a quota or an address that the first used up.
  if (reply.uncertain && !dryRun && [403, 409, 422].includes(reply.status)) {
    const since = Date.parse(reply.headers.date ?? '') - (performance.now() - began);
    const live = await readBack(api, { ...ref, subresource }, options);
    if (live && shownBy(live, since)) return live;
  }
  return withKind(objectOf(reply), ref);
}

/** The server reads an applied object as YAML, which refuses these characters unless they are escaped. */
function serialize(body: Json): string {
  return stringifyJson(body).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function readBack(
  api: Api,
  ref: Parameters<typeof getObject>[1],
  { signal, urgent }: Options,
): Promise<KubeObject | undefined> {
  return getObject(api, ref, { signal, urgent }).catch((error: unknown) => {
    if (isKubeError(error, 403)) return undefined;
    throw error;
  });
}

export async function createObject(api: Api, object: KubeObject, options: WriteOptions = {}): Promise<KubeObject> {
  const post = (body: KubeObject): Promise<KubeObject> => {
    const shownBy: Write['shownBy'] = (live, since) => showsCreate(live, body, options.fieldManager, since);
    return write(api, refOf(body), { method: 'POST', body, shownBy }, options);
  };
  const { name, generateName } = object.metadata;
  if (name || !generateName) return post(object);
  for (let tries = 1; ; tries++) {
    try {
      return await post({ ...object, metadata: { ...object.metadata, name: completeName(generateName) } });
    } catch (error) {
      if (!isKubeError(error, 409) || error.reason !== 'AlreadyExists' || tries === GENERATED.tries) throw error;
    }
  }
}

function completeName(prefix: string): string {
  const { alphabet, length, longestPrefix } = GENERATED;
  const suffix = Array.from({ length }, () => alphabet[Math.floor(Math.random() * alphabet.length)]);
  return prefix.slice(0, longestPrefix) + suffix.join('');
}

export function replaceObject(api: Api, body: KubeObject, options: Options = {}): Promise<KubeObject> {
  const shownBy: Write['shownBy'] = (live) => showsReplace(live, body, options.subresource);
  return write(api, refOf(body), { method: 'PUT', body, shownBy }, options);
}

export function patchObject(
  api: Api,
  ref: ObjectRef,
  type: keyof typeof PATCH_TYPES,
  body: Json,
  options: Options = {},
): Promise<KubeObject> {
  const shownBy: Write['shownBy'] = (live) => showsPatch(live, body);
  return write(api, ref, { method: 'PATCH', contentType: PATCH_TYPES[type], body, shownBy }, options);
}

export async function deleteObject(
  api: Api,
  ref: ObjectRef,
  options: DeleteOptions = {},
): Promise<'gone' | 'terminating'> {
  const { signal, urgent, uid, resourceVersion, dryRun, propagation = 'Background' } = options;
  const endpoint = await api.catalog.find(ref, signal);
  if (!endpoint || !isAddressable(ref.name)) return 'gone';
  const place = { namespace: ref.namespace || api.namespace, name: ref.name };
  const reply = await api.transport.send({
    method: 'DELETE',
    // The server obeys the body's `dryRun`; the one in the URL is what an audit log shows.
    path: resourcePath(endpoint, place, { dryRun: dryRun ? 'All' : undefined }),
    headers: { accept: acceptHeader(true), 'content-type': 'application/json' },
    body: stringifyJson({
      propagationPolicy: propagation,
      gracePeriodSeconds: options.gracePeriodSeconds,
      preconditions: { uid, resourceVersion },
      dryRun: dryRun ? ['All'] : undefined,
    }),
    signal,
    urgent,
    beforeSend: options.beforeSend,
  });
  if (reply.status === 404) return 'gone';
  if (reply.status === 409 && reply.uncertain && !dryRun) {
    const live = await getObject(api, ref, { signal, urgent, metadataOnly: true });
    if (!live || (uid && live.metadata.uid !== uid)) return 'gone';
    if (live.metadata.deletionTimestamp) return 'terminating';
  }
  // The reply is a Status, or the object as it was left or as it last was.
  const metadata = (objectOf(reply).metadata ?? {}) as ObjectMeta;
  const waits = Boolean(metadata.finalizers?.length) || dig(metadata, 'deletionGracePeriodSeconds') !== 0;
  return metadata.deletionTimestamp && waits ? 'terminating' : 'gone';
}
