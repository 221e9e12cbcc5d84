import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { create } from 'tar';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findPrograms } from '../../../src/sandbox/programs/find.ts';
import { ETCD_VERSION, KUBERNETES_PROGRAMS, KUBERNETES_VERSION } from '../../../src/sandbox/programs/versions.ts';
import { scratch } from '../../support/files.ts';

const NAMES = ['etcd', ...KUBERNETES_PROGRAMS];
const arch = { x64: 'amd64' }[process.arch] ?? process.arch;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

afterEach(() => vi.unstubAllEnvs());

function executables(files) {
  const folder = scratch(files);
  for (const name of Object.keys(files)) chmodSync(join(folder, name), 0o755);
  return folder;
}

/** A machine with nothing installed, whose downloads all go to a local server. `alter` may change what that sends. */
async function bareMachine(alter = (_path, body) => body) {
  const release = `etcd-v${ETCD_VERSION}-linux-${arch}`;
  const cwd = executables({ [`${release}/etcd`]: 'etcd', [`${release}/etcdctl`]: 'etcdctl' });
  const archive = create({ cwd, gzip: true, sync: true }, [release]).read();
  const files = new Map([
    [`/etcd/v${ETCD_VERSION}/${release}.tar.gz`, archive],
    [`/etcd/v${ETCD_VERSION}/SHA256SUMS`, `${sha256('')}  other.zip\n${sha256(archive)}  ${release}.tar.gz\n`],
  ]);
  for (const name of KUBERNETES_PROGRAMS) {
    const path = `/kubernetes/v${KUBERNETES_VERSION}/bin/linux/${arch}/${name}`;
    files.set(path, name).set(`${path}.sha256`, sha256(name));
  }

  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    const body = alter(url, files.get(url));
    response.writeHead(body ? 200 : 404).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const cache = scratch();
  vi.stubEnv('DAVIT_SANDBOX_KUBERNETES_URL', `http://127.0.0.1:${server.address().port}/kubernetes`);
  vi.stubEnv('DAVIT_SANDBOX_ETCD_URL', `http://127.0.0.1:${server.address().port}/etcd`);
  vi.stubEnv('DAVIT_CACHE_HOME', cache);
  vi.stubEnv('KUBEBUILDER_ASSETS', '');
  vi.stubEnv('PATH', '');
  return { requests, cached: () => readdirSync(join(cache, 'sandbox')) };
}

test('KUBEBUILDER_ASSETS comes before PATH, program by program', async () => {
  const { requests } = await bareMachine();
  const assets = executables({ etcd: '', 'kube-apiserver': '' });
  const path = executables(Object.fromEntries(NAMES.map((name) => [name, ''])));
  vi.stubEnv('KUBEBUILDER_ASSETS', assets);
  vi.stubEnv('PATH', path);
  expect(await findPrograms()).toMatchObject({
    etcd: join(assets, 'etcd'),
    'kube-scheduler': join(path, 'kube-scheduler'),
  });
  expect(requests).toEqual([]);
});

test('a conda that fails is quoted, and leaves nothing behind', async () => {
  const { cached } = await bareMachine();
  vi.stubEnv('PATH', executables({ mamba: '#!/bin/sh\necho "no space for $*" >&2\nexit 1\n' }));
  await expect(findPrograms()).rejects.toMatchObject({
    code: 'sandbox',
    details: [expect.stringMatching(/^no space for create .* --override-channels --channel conda-forge kubernetes-/)],
  });
  expect(cached()).toEqual([]);
});

describe.skipIf(process.platform !== 'linux')("the makers' releases", () => {
  test('are downloaded once', async () => {
    const { requests } = await bareMachine();
    const programs = await findPrograms();
    expect(Object.values(programs).map((path) => readFileSync(path, 'utf8'))).toEqual(NAMES);

    requests.length = 0;
    expect(await findPrograms()).toEqual(programs);
    expect(requests).toEqual([]);
  });

  test.each([
    ['kube-scheduler', 'damaged', 'does not match its published SHA-256'],
    ['SHA256SUMS', 'a list without it', 'does not match its published SHA-256'],
    ['kube-apiserver.sha256', undefined, 'answered 404'],
  ])('are refused when %s is %s', async (file, replacement, message) => {
    const { cached } = await bareMachine((path, body) => (basename(path) === file ? replacement : body));
    await expect(findPrograms()).rejects.toThrow(message);
    expect(cached()).toEqual([]);
  });
});
