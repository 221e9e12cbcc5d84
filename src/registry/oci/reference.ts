import { DavitError } from '../../base/errors.ts';
import { redact } from '../../base/http/url.ts';
import { isDigest } from '../cache.ts';

export interface OciReference {
  /** With its port, if any. */
  host: string;
  repository: string;
  /** As the user wrote it: a `+` is not yet a `_`. */
  tag?: string;
  digest?: string;
}

const HOST = /^(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?$/i;
const REFERENCE = /^oci:\/\/([^/]*)\/([^:@]*?)\/?(?::([^@]*))?(?:@(.*))?$/s;
const PATH_PART = /^[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*$/;
const TAG = /^\w[\w.+-]{0,127}$/;

export function parseOciReference(text: string): OciReference {
  const invalid = (reason: string): DavitError =>
    new DavitError('usage', `${redact(text)} is not an OCI reference: ${reason}`, {
      hint: 'write it as oci://HOST/PATH/NAME, which :VERSION or @sha256:DIGEST may follow',
    });
  const [, host = '', repository = '', tag, digest] = REFERENCE.exec(text) ?? [];
  if (!repository) throw invalid('it names no chart');
  if (!isHost(host)) throw invalid('it must start with a host name, and an optional port');
  if (!repository.split('/').every((part) => PATH_PART.test(part))) {
    throw invalid('its path may hold only lower-case letters and digits, with . _ - or / between them');
  }
  if (tag !== undefined && !TAG.test(tag)) throw invalid('its tag is not valid; a constraint goes after --version');
  if (digest !== undefined && !isDigest(digest)) throw invalid('its digest is not sha256: and 64 hex digits');
  return { host: host.toLowerCase(), repository, tag, digest };
}

function isHost(host: string): boolean {
  return HOST.test(host) && URL.canParse(`https://${host}`);
}

/** The host in `ghcr.io`, `https://ghcr.io/` or `oci://ghcr.io/acme`. */
export function hostIn(address: string): string {
  return address
    .replace(/^\w+:\/\//, '')
    .replace(/\/.*/s, '')
    .toLowerCase();
}

export function parseRegistryHost(address: string): string {
  if (isHost(hostIn(address))) return hostIn(address);
  throw new DavitError('usage', 'the registry must be a host name with an optional port, such as ghcr.io');
}

export function isDockerHub(host: string): boolean {
  return ['docker.io', 'index.docker.io', 'registry-1.docker.io'].includes(host);
}

/** A tag cannot hold the `+` of a semantic version. */
export function tagFor(version: string): string {
  return version.replaceAll('+', '_');
}
