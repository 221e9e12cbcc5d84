import { isDavitError } from '../base/errors.ts';
import { digObjects, digString, type JsonObject } from '../base/json.ts';
import type { KubeObject, ObjectRef } from '../base/object.ts';
import type { Endpoint } from './builtin-kinds.ts';
import type { Catalog, Kind } from './catalog.ts';
import { METADATA_PAGE_SIZE, PAGE_SIZE } from './limits.ts';
import { acceptHeader, isAddressable, resourcePath } from './paths.ts';
import { type Answer, objectOf, type Transport } from './transport.ts';
import type { CallOptions, Collection } from './types.ts';

/** What every call needs. */
export interface Api {
  transport: Transport;
  catalog: Catalog;
  /** For an object of a namespaced kind that names none. */
  namespace: string;
}

/** List items come without their kind, and bare metadata comes as a kind of its own. */
export function withKind(object: JsonObject, { apiVersion, kind }: Kind): KubeObject {
  if (object.kind === undefined) return { apiVersion, kind, ...object } as KubeObject;
  return (object.kind === 'PartialObjectMetadata' ? { ...object, apiVersion, kind } : object) as KubeObject;
}

export async function getObject(
  api: Api,
  ref: ObjectRef & { subresource?: string },
  { signal, urgent, metadataOnly }: CallOptions = {},
): Promise<KubeObject | undefined> {
  const endpoint = await api.catalog.find(ref, signal);
  const namespace = ref.namespace || api.namespace;
  if (!endpoint || !isAddressable(ref.name)) return undefined;
  const path = resourcePath(endpoint, { ...ref, namespace });
  const reply = await api.transport.send({ path, headers: { accept: acceptHeader(metadataOnly) }, signal, urgent });
  return reply.status === 404 ? undefined : withKind(objectOf(reply), ref);
}

export interface Listing {
  objects: KubeObject[];
  /** Where a watch goes on from. Absent if the kind is no longer served. */
  resourceVersion?: string;
}

/** All pages of one consistent snapshot. */
export async function listObjects(
  { transport }: Api,
  endpoint: Endpoint,
  { namespace, labelSelector, fieldSelector }: Collection,
  { signal, urgent, metadataOnly, limit = Infinity }: CallOptions & { limit?: number },
): Promise<Listing> {
  let objects: KubeObject[] = [];
  let pageSize = metadataOnly ? METADATA_PAGE_SIZE : PAGE_SIZE;
  let token: string | undefined;
  for (;;) {
    const wanted = Math.min(pageSize, limit - objects.length);
    const query = { labelSelector, fieldSelector, limit: wanted === Infinity ? undefined : wanted, continue: token };
    const path = resourcePath(endpoint, { namespace }, query);
    let reply: Answer;
    try {
      reply = await transport.send({ path, headers: { accept: acceptHeader(metadataOnly, 'List') }, signal, urgent });
    } catch (error) {
      if (!isDavitError(error, 'limit') || wanted === 1) throw error;
      pageSize = Math.ceil(Math.min(wanted, PAGE_SIZE) / 10);
      continue;
    }
    if (reply.status === 404) return { objects: [] };
    if (reply.status === 410 && token) {
      // The snapshot has been compacted away. Start over in one piece, which cannot expire.
      [objects, token, pageSize] = [[], undefined, Infinity];
      continue;
    }
    const page = objectOf(reply);
    for (const item of digObjects(page, 'items')) objects.push(withKind(item, endpoint));
    token = digString(page, 'metadata', 'continue');
    if (!token || objects.length >= limit) {
      return {
        objects: objects.slice(0, limit),
        resourceVersion: digString(page, 'metadata', 'resourceVersion') ?? '',
      };
    }
  }
}
