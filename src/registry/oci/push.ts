import { statSync } from 'node:fs';
import { DavitError } from '../../base/errors.ts';
import { isOk } from '../../base/http/request.ts';
import { parseHttpUrl, redact } from '../../base/http/url.ts';
import { stringifyJson } from '../../base/json.ts';
import { readUserFile } from '../../base/text.ts';
import { metadataAsJson } from '../../chart/authoring/metadata.ts';
import { loadChartArchive } from '../../chart/load.ts';
import type { ChartMetadata } from '../../chart/types.ts';
import { digestOf } from '../cache.ts';
import { provenanceBeside } from '../provenance/verify.ts';
import { withoutFinalSlash } from '../repo/config.ts';
import type { AccessOptions } from '../types.ts';
import { RegistryClient } from './client.ts';
import * as media from './media-types.ts';
import { parseOciReference, tagFor } from './reference.ts';

export interface PushedChart {
  /** `host/path/name:tag`. */
  reference: string;
  /** Of the manifest. */
  digest: string;
}

const IMAGE = 'org.opencontainers.image';

/** Uploads an archive, and the provenance file beside it, as `remote/NAME:VERSION`. */
export async function pushChart(path: string, remote: string, options: AccessOptions = {}): Promise<PushedChart> {
  if (!remote.startsWith('oci://') || /^oci:\/\/[^/]*\/.*[:@]/.test(remote)) {
    throw new DavitError('usage', `cannot push to ${redact(remote)}`, {
      hint: "give oci://HOST/PATH, without the chart's name and version; for a repository, see davit repo index",
    });
  }
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new DavitError('usage', `${path} is a folder, not an archive`, { hint: `run: davit package ${path}` });
  }
  const archive = readUserFile(path);
  const { metadata } = await loadChartArchive(archive, path);
  const provenance = provenanceBeside(path);
  const tag = tagFor(metadata.version);
  const { host, repository } = parseOciReference(`${withoutFinalSlash(remote)}/${metadata.name}:${tag}`);
  const reference = `${host}/${repository}:${tag}`;
  const client = new RegistryClient(host, repository, 'pull,push', options);
  const attempt = `push ${reference}`;

  const upload = async (mediaType: string, data: Buffer): Promise<object> => {
    await uploadBlob(client, data, attempt);
    return { mediaType, digest: digestOf(data), size: data.length };
  };
  const [config, ...layers] = await Promise.all([
    upload(media.CHART_CONFIG, Buffer.from(stringifyJson(metadataAsJson(metadata)))),
    upload(media.CHART_LAYER, archive),
    ...(provenance ? [upload(media.PROVENANCE_LAYER, provenance)] : []),
  ]);

  const annotations = annotationsFor(metadata, statSync(path).mtime);
  const body = Buffer.from(
    JSON.stringify({ schemaVersion: 2, mediaType: media.MANIFEST, config, layers, annotations }),
  );
  const headers = { 'content-type': media.MANIFEST };
  await client.expect({ url: client.url(`manifests/${tag}`), method: 'PUT', headers, body }, attempt);
  return { reference, digest: digestOf(body) };
}

async function uploadBlob(client: RegistryClient, body: Buffer, attempt: string): Promise<void> {
  const digest = digestOf(body);
  if (isOk(await client.send({ url: client.url(`blobs/${digest}`), method: 'HEAD' }))) return;
  const started = await client.expect({ url: client.url('blobs/uploads/'), method: 'POST' }, attempt);
  if (!started.headers.location) throw new DavitError('registry', `cannot ${attempt}: the registry started no upload`);
  const url = parseHttpUrl(started.headers.location, started.url);
  // Behind a proxy that ends TLS, a registry may leave its own scheme or port out of the address.
  if (url.hostname === started.url.hostname && !url.port) {
    url.protocol = started.url.protocol;
    url.port = started.url.port;
  }
  url.search += `${url.search ? '&' : ''}digest=${encodeURIComponent(digest)}`;
  await client.expect({ url, method: 'PUT', headers: { 'content-type': 'application/octet-stream' }, body }, attempt);
}

/** What registries show of a chart. Its own annotations win, except over its name and version. */
function annotationsFor(metadata: ChartMetadata, created: Date): Record<string, string | undefined> {
  const authors = metadata.maintainers?.map(({ name = '', email }) => (email ? `${name} (${email})` : name));
  return {
    [`${IMAGE}.created`]: created.toISOString().replace(/\.\d+/, ''),
    [`${IMAGE}.description`]: metadata.description,
    [`${IMAGE}.url`]: metadata.home,
    [`${IMAGE}.source`]: metadata.sources?.[0],
    [`${IMAGE}.authors`]: authors?.join(', ') || undefined,
    ...metadata.annotations,
    [`${IMAGE}.title`]: metadata.name,
    [`${IMAGE}.version`]: metadata.version,
  };
}
