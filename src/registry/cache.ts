import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cacheDir } from '../base/cache-dir.ts';
import { DavitError, isDavitError } from '../base/errors.ts';
import { sha256 } from '../base/hash.ts';
import { nodeCrypto } from '../base/node-crypto.ts';
import { writeFileAtomically } from '../base/write-file.ts';
import type { AccessOptions } from './types.ts';

const DIGEST = /^(?:sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

export function isDigest(text: string): boolean {
  return DIGEST.test(text);
}

/** `sha256:…`, or the digest by the algorithm of the one that it will be compared with. */
export function digestOf(data: Uint8Array, like = ''): string {
  const algorithm = like.startsWith('sha512:') ? 'sha512' : 'sha256';
  return `${algorithm}:${nodeCrypto().createHash(algorithm).update(data).digest('hex')}`;
}

export function readCached(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

export function writeCached(path: string, data: Uint8Array | string): void {
  try {
    // Private charts are kept here.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileAtomically(path, data, 0o600);
  } catch {
    // A read-only home or a full disk costs only speed.
  }
}

function blobPath(digest: string): string {
  return cacheDir('charts', 'blobs', digest.replace(':', '-'));
}

/** A damaged blob counts as absent, so it is fetched again. */
function readBlob(digest: string): Buffer | undefined {
  const data = isDigest(digest) ? readCached(blobPath(digest)) : undefined;
  return data && digestOf(data, digest) === digest ? data : undefined;
}

export interface ExpectedContent {
  digest: string;
  /** What is fetched, for the error. */
  source: string;
  hint?: string;
}

/** The content with that digest: from the cache, or else fetched, checked and kept. */
export async function fetchByDigest(expected: ExpectedContent, fetch: () => Promise<Buffer>): Promise<Buffer> {
  const cached = readBlob(expected.digest);
  if (cached) return cached;
  const data = await fetch();
  const actual = digestOf(data, expected.digest);
  if (actual !== expected.digest) {
    throw new DavitError('registry', `${expected.source} does not match its digest`, {
      details: [`expected ${expected.digest}`, `received ${actual}`],
      hint: expected.hint ?? 'it was damaged or changed after it was published; tell those who publish it',
    });
  }
  writeCached(blobPath(actual), data);
  return data;
}

function pointerPath(name: string): string {
  return cacheDir('charts', 'names', sha256(name));
}

function lastKnownAs(name: string): Buffer | undefined {
  return readBlob(readCached(pointerPath(name))?.toString() ?? '');
}

/** Keeps the content for `fetchByName` to fall back on. */
export function rememberAs(name: string, data: Buffer): void {
  if (lastKnownAs(name)?.equals(data)) return;
  const digest = digestOf(data);
  writeCached(blobPath(digest), data);
  writeCached(pointerPath(name), digest);
}

/**
 * Content that is known by a name such as a tag. A name can be published again, so the server is always asked, and
 * its last answer is used only when it cannot be reached.
 */
export async function fetchByName<T extends Buffer | undefined>(
  name: string,
  access: AccessOptions,
  fetch: (hasCopy: boolean) => Promise<T>,
): Promise<T | Buffer> {
  const copy = lastKnownAs(name);
  try {
    const data = await fetch(copy !== undefined);
    if (data) rememberAs(name, data);
    return data;
  } catch (error) {
    if (!copy || !isDavitError(error, 'connection')) throw error;
    access.onProgress?.({ type: 'warning', message: `${error.message}; using the cached copy` });
    return copy;
  }
}
