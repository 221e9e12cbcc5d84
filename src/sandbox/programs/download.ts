import { createHash } from 'node:crypto';
import { createWriteStream, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { DavitError, messageOf } from '../../base/errors.ts';
import { DOWNLOAD_TIMEOUT_MS } from '../limits.ts';
import { ETCD_VERSION, KUBERNETES_PROGRAMS, KUBERNETES_VERSION } from './versions.ts';

const GO_ARCHITECTURES: Readonly<Record<string, string>> = {
  x64: 'amd64',
  arm64: 'arm64',
  ppc64: 'ppc64le',
  s390x: 's390x',
};

/** Puts the makers' own builds in `prefix/bin`, each checked against its published SHA-256. */
export async function downloadReleases(prefix: string, interrupt: AbortSignal | undefined): Promise<void> {
  const arch = GO_ARCHITECTURES[process.arch];
  if (process.platform !== 'linux' || !arch) {
    throw new DavitError(
      'sandbox',
      `Kubernetes publishes no server for ${process.platform} on ${process.arch}, and micromamba is not on PATH`,
    );
  }
  const timeout = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
  const signal = interrupt ? AbortSignal.any([interrupt, timeout]) : timeout;
  const bin = join(prefix, 'bin');
  mkdirSync(bin, { recursive: true });

  const kubernetes = process.env.DAVIT_SANDBOX_KUBERNETES_URL || 'https://dl.k8s.io/release';
  for (const name of KUBERNETES_PROGRAMS) {
    const url = `${kubernetes}/v${KUBERNETES_VERSION}/bin/linux/${arch}/${name}`;
    const published = await (await request(`${url}.sha256`, signal)).text();
    await download(url, join(bin, name), published, signal);
  }

  const etcd = process.env.DAVIT_SANDBOX_ETCD_URL || 'https://github.com/etcd-io/etcd/releases/download';
  const release = `etcd-v${ETCD_VERSION}-linux-${arch}`;
  const sums = await (await request(`${etcd}/v${ETCD_VERSION}/SHA256SUMS`, signal)).text();
  const published = sums.split('\n').find((line) => line.trimEnd().endsWith(`${release}.tar.gz`)) ?? '';
  const archive = join(prefix, 'etcd.tar.gz');
  await download(`${etcd}/v${ETCD_VERSION}/${release}.tar.gz`, archive, published, signal);
  const { extract } = await import('tar');
  await extract({ file: archive, cwd: bin, strip: 1, preserveOwner: false }, [`${release}/etcd`]);
  rmSync(archive);
}

async function request(url: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error: Error) => {
    throw new DavitError('sandbox', `cannot fetch ${url}: ${messageOf(error.cause ?? error)}`);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new DavitError('sandbox', `${url} answered ${response.status}`);
}

/** `published` is a line as sha256sum prints it. */
async function download(url: string, file: string, published: string, signal: AbortSignal): Promise<void> {
  const hash = createHash('sha256');
  const { body } = await request(url, signal);
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of body ?? []) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(file, { mode: 0o755 }));
  if (hash.digest('hex') !== published.trim().split(/\s/)[0]) {
    throw new DavitError('sandbox', `${url} does not match its published SHA-256`);
  }
}
