import type { Endpoint } from './builtin-kinds.ts';
import { KubeError } from './types.ts';

export type Query = Record<string, string | number | boolean | undefined>;

export interface Place {
  namespace?: string;
  name?: string;
  subresource?: string;
}

/** The server decodes a path before it splits it, so these names would address something else. No object has one. */
export function isAddressable(name: string): boolean {
  return !/^\.{0,2}$|[/%]/.test(name) && name.isWellFormed();
}

function segment(name: string): string {
  if (isAddressable(name)) return encodeURIComponent(name);
  const message = `${JSON.stringify(name)} is not a valid name: it may not be empty, "." or "..", or hold "/" or "%"`;
  throw new KubeError(400, { reason: 'BadRequest', message });
}

export function groupVersionPath(apiVersion: string): string {
  return `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion.split('/').map(segment).join('/')}`;
}

export function resourcePath(endpoint: Endpoint, { namespace, name, subresource }: Place, query: Query = {}): string {
  const scope = endpoint.namespaced && namespace ? ['namespaces', namespace] : [];
  const segments = [...scope, endpoint.plural, name, subresource].filter((part) => part !== undefined);
  const pairs = Object.entries(query)
    .filter(([, value]) => value !== undefined && value !== '')
    .map(([key, value]): [string, string] => [key, String(value)]);
  const search = pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
  return `${groupVersionPath(endpoint.apiVersion)}/${segments.map(segment).join('/')}${search}`;
}

/** Falls back to whole objects, which is all that some aggregated APIs serve. */
export function acceptHeader(metadataOnly: boolean | undefined, shape: '' | 'List' = ''): string {
  if (!metadataOnly) return 'application/json';
  return `application/json;as=PartialObjectMetadata${shape};g=meta.k8s.io;v=v1,application/json`;
}
