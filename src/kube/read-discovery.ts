import { DavitError } from '../base/errors.ts';
import { dig, digObjects, digString, type JsonObject } from '../base/json.ts';
import { createDiscovery, type GroupVersion } from './discovery.ts';
import { readCachedDocument, writeCachedDocument } from './discovery-cache.ts';
import { groupVersionPath } from './paths.ts';
import { objectOf, type Transport } from './transport.ts';
import type { ApiResource, Discovery } from './types.ts';

const ACCEPT_AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList,`)
  .join('')
  .concat('application/json');

/** One round trip where the server aggregates discovery, else two. */
export async function readDiscovery(transport: Transport, server: string): Promise<Discovery> {
  const [version, core, groups] = await Promise.all([
    transport.send({ path: '/version' }),
    readRoot(transport, server, '/api'),
    readRoot(transport, server, '/apis'),
  ]);
  if (core.length + groups.length === 0) {
    throw new DavitError('connection', `${server} serves no Kubernetes API`, { hint: "check the server's address" });
  }
  const info = objectOf(version);
  const [major = '', minor = '', gitVersion = ''] = ['major', 'minor', 'gitVersion'].map((key) => digString(info, key));
  return createDiscovery({ major, minor, gitVersion }, [...core, ...groups]);
}

async function readRoot(transport: Transport, server: string, path: string): Promise<GroupVersion[]> {
  const cached = readCachedDocument(server + path);
  const headers = { accept: ACCEPT_AGGREGATED, ...(cached && { 'if-none-match': cached.etag }) };
  const reply = await transport.send({ path, headers });
  if (cached && reply.status === 304) return fromAggregated(cached.body);
  if (reply.status === 404) return [];
  const body = objectOf(reply);
  if (body.kind !== 'APIGroupDiscoveryList') {
    return Promise.all(legacyVersions(body).map((apiVersion) => readLegacy(transport, apiVersion)));
  }
  if (reply.headers.etag) writeCachedDocument(server + path, { etag: reply.headers.etag, body });
  return fromAggregated(body);
}

function texts(object: JsonObject, key: string): string[] {
  const list = object[key];
  return Array.isArray(list) ? list.map(String) : [];
}

function resourceOf(
  apiVersion: string,
  kind: string,
  plural: unknown,
  singular: unknown,
  entry: JsonObject,
): ApiResource {
  return {
    apiVersion,
    kind,
    plural: String(plural),
    singular: String(singular || kind.toLowerCase()),
    shortNames: texts(entry, 'shortNames'),
    namespaced: entry.namespaced === true || entry.scope === 'Namespaced',
    verbs: texts(entry, 'verbs'),
  };
}

function fromAggregated(body: unknown): GroupVersion[] {
  const kindOf = (entry: JsonObject): string => digString(entry, 'responseKind', 'kind') ?? '';
  return digObjects(body, 'items').flatMap((group) =>
    digObjects(group, 'versions').map((version) => {
      const apiVersion = [dig(group, 'metadata', 'name'), version.version].filter(Boolean).join('/');
      const entries = digObjects(version, 'resources');
      return {
        apiVersion,
        available: version.freshness !== 'Stale',
        resources: entries
          .filter(kindOf)
          .map((entry) => resourceOf(apiVersion, kindOf(entry), entry.resource, entry.singularResource, entry)),
        subresourceKinds: entries.flatMap((entry) => digObjects(entry, 'subresources').map(kindOf).filter(Boolean)),
      };
    }),
  );
}

/** Each group's preferred version comes before its others. */
function legacyVersions(body: JsonObject): string[] {
  const grouped = digObjects(body, 'groups').flatMap((group) =>
    [group.preferredVersion, ...digObjects(group, 'versions')].flatMap((each) => digString(each, 'groupVersion') ?? []),
  );
  return [...new Set([...texts(body, 'versions'), ...grouped])];
}

async function readLegacy(transport: Transport, apiVersion: string): Promise<GroupVersion> {
  const reply = await transport.send({ path: groupVersionPath(apiVersion), serverErrors: 3 });
  const entries = digObjects(reply.body, 'resources');
  const isSubresource = (entry: JsonObject): boolean => String(entry.name).includes('/');
  return {
    apiVersion,
    available: reply.status === 200 || reply.status === 404,
    resources: entries
      .filter((entry) => !isSubresource(entry))
      .map((entry) => resourceOf(apiVersion, String(entry.kind), entry.name, entry.singularName, entry)),
    subresourceKinds: entries.filter(isSubresource).map((entry) => String(entry.kind)),
  };
}
