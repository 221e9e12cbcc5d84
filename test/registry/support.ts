import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { hashSync } from 'bcryptjs';
import { expect, onTestFinished, vi } from 'vitest';
import { packArchive } from '../../src/chart/authoring/archive.ts';
import { indexRepository } from '../../src/index.ts';
import { scratch } from '../support/files.ts';
import { davit, run, start } from '../support/run.ts';
import { dockerRegistry, helm4 } from '../support/tools.ts';

export const basic = (pair) => `Basic ${Buffer.from(pair).toString('base64')}`;

export async function succeeds(running) {
  const result = await running;
  expect(result.code, result.stderr).toBe(0);
  return result.stdout;
}

/** A new user's home, for the library in this process and for both commands, which also run in it. */
export function newHome(files = {}) {
  const folder = scratch(files);
  const env = {
    HELM_CONFIG_HOME: join(folder, 'config'),
    HELM_CACHE_HOME: join(folder, 'helm-cache'),
    HELM_DATA_HOME: join(folder, 'data'),
    HELM_REPOSITORY_CONFIG: join(folder, 'config/repositories.yaml'),
    HELM_REPOSITORY_CACHE: join(folder, 'helm-cache/repository'),
    HELM_REGISTRY_CONFIG: join(folder, 'config/registry/config.json'),
    DAVIT_CACHE_HOME: join(folder, 'cache'),
    DOCKER_CONFIG: join(folder, 'docker'),
    GNUPGHOME: join(folder, 'gnupg'),
    PATH: `${join(folder, 'bin')}:${process.env.PATH}`,
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const words = (line) => (Array.isArray(line) ? line : line.split(' '));
  return {
    folder,
    path: (name) => join(folder, name),
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    davit: (line, options = {}) => davit(words(line), { cwd: folder, ...options }),
    helm: (line, options = {}) => run(helm4, words(line), { cwd: folder, ...options }),
  };
}

export function archiveOf(name, version, files = {}, definition = '') {
  const all = { 'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${version}\n${definition}`, ...files };
  return packArchive(
    name,
    Object.entries(all).map(([file, text]) => ({ name: file, data: Buffer.from(text) })),
  );
}

/** A server on loopback until the test ends. `seen` holds each request's path and headers. */
export async function serve(handle, tls = undefined) {
  const seen = [];
  const listener = (request, response) => {
    seen.push({ path: request.url, ...request.headers });
    handle(request, response);
  };
  const server = (tls ? createTlsServer(tls, listener) : createServer(listener)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const host = `127.0.0.1:${server.address().port}`;
  return { server, host, url: `${tls ? 'https' : 'http'}://${host}`, seen, stop };
}

export const filesIn = (folder, login) => (request, response) => {
  const file = join(folder, decodeURIComponent(request.url.split('?')[0]));
  if (login && request.headers.authorization !== basic(login)) response.writeHead(401).end();
  else if (existsSync(file)) response.end(readFileSync(file));
  else response.writeHead(404).end();
};

/** A chart repository that holds those charts, each given as `name version`. */
export async function serveRepository(charts, { login = undefined, tls = undefined } = {}) {
  const folder = scratch();
  const publish = (name, version, ...rest) => {
    writeFileSync(join(folder, `${name}-${version}.tgz`), archiveOf(name, version, ...rest));
    return indexRepository(folder);
  };
  for (const chart of charts) await publish(...chart.split(' '));
  return { folder, publish, ...(await serve(filesIn(folder, login), tls)) };
}

/** A real OCI registry on loopback until the test ends. `auth` is given the registry's folder. */
export async function startRegistry(auth = (_folder) => undefined) {
  const folder = scratch();
  const config = { version: '0.1', storage: { inmemory: {} }, http: { addr: '127.0.0.1:0' }, auth: auth(folder) };
  writeFileSync(join(folder, 'config.yml'), JSON.stringify(config));
  const { child, output, done } = start(dockerRegistry, ['serve', join(folder, 'config.yml')]);
  const stop = async () => {
    child.kill();
    await done;
  };
  onTestFinished(stop);
  const listening = () => /listening on (127\.0\.0\.1:\d+)/.exec(output.stderr)[1];
  const host = await vi.waitFor(listening, { timeout: 20_000, interval: 20 });
  return { host, url: `oci://${host}/charts`, stop };
}

export const passwordAuth = (user, password) => (folder) => {
  const path = join(folder, 'htpasswd');
  writeFileSync(path, `${user}:${hashSync(password, 4)}\n`);
  return { htpasswd: { realm: 'test', path } };
};
