import { groupKindOf, groupOf } from '../base/object.ts';
import type { ApiResource, Discovery } from './types.ts';

export interface GroupVersion {
  apiVersion: string;
  available: boolean;
  resources: readonly ApiResource[];
  /** Such as `Scale`; Helm lists these among the capabilities. */
  subresourceKinds: readonly string[];
}

/** `versions` is in the server's order of preference, of groups and within each group. */
export function createDiscovery(
  serverVersion: Discovery['serverVersion'],
  versions: readonly GroupVersion[],
): Discovery {
  const available = versions.filter((version) => version.available);
  const all = available.flatMap((version) => version.resources);
  const byVersion = firstOfEach(all, ({ apiVersion, kind }) => `${apiVersion}/${kind}`);
  const byGroup = firstOfEach(all, groupKindOf);
  const capabilities = available.flatMap(({ apiVersion, resources, subresourceKinds }) => [
    apiVersion,
    ...[...resources.map(({ kind }) => kind), ...subresourceKinds].map((kind) => `${apiVersion}/${kind}`),
  ]);
  return {
    serverVersion,
    apiVersions: [...new Set(capabilities)],
    unavailable: versions.filter((version) => !version.available).map((version) => version.apiVersion),
    preferred: [...byGroup.values()],
    find: (apiVersion, kind) => byVersion.get(`${apiVersion}/${kind}`),
    findInGroup: (group, kind) => byGroup.get(group ? `${kind}.${group}` : kind),
    findByName: (name) => findByName(all, name),
  };
}

function firstOfEach(all: readonly ApiResource[], keyOf: (resource: ApiResource) => string): Map<string, ApiResource> {
  const found = new Map<string, ApiResource>();
  for (const resource of all) if (!found.has(keyOf(resource))) found.set(keyOf(resource), resource);
  return found;
}

function findByName(all: readonly ApiResource[], text: string): ApiResource | undefined {
  const [name = '', ...rest] = text.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const candidates = all.filter(({ apiVersion }) => {
    const group = groupOf(apiVersion);
    const version = apiVersion.slice(apiVersion.indexOf('/') + 1);
    return !qualifier || qualifier === group || qualifier === `${version}.${group}`;
  });
  return (
    candidates.find(({ plural, singular, kind }) => [plural, singular, kind.toLowerCase()].includes(name)) ??
    candidates.find(({ shortNames }) => shortNames.includes(name))
  );
}
