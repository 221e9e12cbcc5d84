import { DavitError } from '../../base/errors.ts';
import type { HttpResponse } from '../../base/http/exchange.ts';
import { isOk } from '../../base/http/request.ts';
import { parseHttpUrl } from '../../base/http/url.ts';
import { dig, digObjects, digString, type Json } from '../../base/json.ts';
import { parseVersion } from '../../base/semver/index.ts';
import { digestOf, fetchByDigest, fetchByName, isDigest } from '../cache.ts';
import { MAX_ARCHIVE_BYTES, MAX_NESTED_MANIFESTS, MAX_TAG_PAGES } from '../limits.ts';
import type { AccessOptions, Download } from '../types.ts';
import { chooseVersion, constraintFor, isExactVersion, type VersionWish } from '../versions.ts';
import { RegistryClient } from './client.ts';
import * as media from './media-types.ts';
import { type OciReference, parseOciReference, tagFor } from './reference.ts';
import { jsonIn } from './token.ts';

const ACCEPT_MANIFESTS = { accept: `${media.MANIFEST}, ${media.MANIFEST_LIST}, ${media.DOCKER_MANIFEST}` };

/** A repository of a registry, and its name for messages. */
interface Source {
  client: RegistryClient;
  name: string;
}

export async function downloadFromRegistry(text: string, options: AccessOptions & VersionWish): Promise<Download> {
  const reference = parseOciReference(text);
  const client = new RegistryClient(reference.host, reference.repository, 'pull', options);
  const source = { client, name: `${reference.host}/${reference.repository}` };
  const { manifest, version } = await findManifest(source, reference, options);
  const layers = await chartLayers(source, jsonIn(manifest));
  return {
    archive: await fetchContent(source, 'blobs', layers.chart),
    version,
    manifestDigest: digestOf(manifest),
    provenance: async () => (layers.provenance ? fetchContent(source, 'blobs', layers.provenance) : undefined),
  };
}

async function findManifest(
  source: Source,
  { tag, digest }: OciReference,
  wish: VersionWish,
): Promise<{ manifest: Buffer; version?: string }> {
  if (digest) return { manifest: await fetchContent(source, 'manifests', digest) };
  if (!tag) constraintFor(wish);
  // As in Helm, a short version such as 4.1 names a tag. Only if there is none is it a range.
  const named = tag ?? parseVersion(wish.version ?? '')?.original ?? (await chooseTag(source, wish));
  let version = named;
  const fetch = async (hasCopy: boolean): Promise<Buffer> => {
    let manifest = await fetchTag(source, named, hasCopy);
    if (!manifest && !tag) {
      // 1.2.3 also stands for v1.2.3 and 1.2.3+build, as it does in a repository.
      version = await chooseTag(source, wish);
      manifest = await fetchTag(source, version, hasCopy);
    }
    if (manifest) return manifest;
    throw new DavitError('registry', `${source.name}:${version} was not found`, { hint: 'check the name and the tag' });
  };
  const { client } = source;
  const isPinned = isExactVersion(named.replace('_', '+'));
  const manifest = await (isPinned ? fetchByName(manifestUrl(client, named).href, client.access, fetch) : fetch(false));
  return { manifest, version };
}

async function chooseTag(source: Source, wish: VersionWish): Promise<string> {
  return chooseVersion(source.name, await listVersions(source, wish), wish).version;
}

function manifestUrl(client: RegistryClient, version: string): URL {
  return client.url(`manifests/${tagFor(version)}`);
}

async function fetchTag({ client, name }: Source, version: string, hasCopy: boolean): Promise<Buffer | undefined> {
  const response = await client.send({ url: manifestUrl(client, version), headers: ACCEPT_MANIFESTS, hasCopy });
  if (response.status === 404) return undefined;
  if (!isOk(response)) throw client.errorFor(response, `pull ${name}:${version}`);
  const digest = String(response.headers['docker-content-digest']);
  if (!isDigest(digest) || digest === digestOf(response.body, digest)) return response.body;
  throw new DavitError('registry', `the manifest of ${name}:${version} does not match its digest ${digest}`);
}

function fetchContent({ client, name }: Source, kind: 'blobs' | 'manifests', digest: string): Promise<Buffer> {
  if (!isDigest(digest)) throw new DavitError('registry', `the manifest of ${name} holds an invalid digest`);
  const source = `${name}@${digest}`;
  const how = kind === 'blobs' ? { maxBytes: MAX_ARCHIVE_BYTES, progressAs: name } : { headers: ACCEPT_MANIFESTS };
  return fetchByDigest({ digest, source }, async () => {
    return (await client.expect({ url: client.url(`${kind}/${digest}`), ...how }, `pull ${source}`)).body;
  });
}

/** The digests of a chart's layers. A tag may hold a list of manifests, of which one is the chart. */
async function chartLayers(source: Source, top: Json | undefined): Promise<{ chart: string; provenance?: string }> {
  const nested = digObjects(top, 'manifests').slice(0, MAX_NESTED_MANIFESTS);
  for (const entry of [undefined, ...nested]) {
    const manifest = entry ? jsonIn(await fetchContent(source, 'manifests', digString(entry, 'digest') ?? '')) : top;
    const layer = (type: string): string | undefined =>
      digString(
        digObjects(manifest, 'layers').find(({ mediaType }) => mediaType === type),
        'digest',
      );
    const chart = layer(media.CHART_LAYER) ?? layer(media.LEGACY_CHART_LAYER);
    if (chart) return { chart, provenance: layer(media.PROVENANCE_LAYER) };
  }
  throw new DavitError('registry', `${source.name} is not a chart`, {
    hint: 'it may be a container image; check the path',
  });
}

/** The tags that are versions. Helm passes over those with a `v`, so they count only if asked for or alone. */
async function listVersions(source: Source, wish: VersionWish): Promise<{ version: string }[]> {
  const all = (await listTags(source)).map((tag) => tag.replaceAll('_', '+')).filter(isExactVersion);
  const strict = all.filter((version) => !version.startsWith('v'));
  return (strict.length === 0 || isExactVersion(wish.version) ? all : strict).map((version) => ({ version }));
}

async function listTags({ client, name }: Source): Promise<string[]> {
  const pages: string[][] = [];
  for (let url: URL | undefined = client.url('tags/list'); url; ) {
    if (pages.length === MAX_TAG_PAGES)
      throw new DavitError('limit', `${name} has over ${MAX_TAG_PAGES} pages of tags`);
    const response: HttpResponse = await client.expect({ url }, `list the versions of ${name}`);
    const tags = dig(jsonIn(response.body), 'tags');
    pages.push(Array.isArray(tags) ? tags.map(String) : []);
    const next = /<([^>]*)>[^,]*rel="?next/.exec(String(response.headers.link))?.[1];
    url = next ? parseHttpUrl(next, response.url) : undefined;
  }
  return pages.flat();
}
