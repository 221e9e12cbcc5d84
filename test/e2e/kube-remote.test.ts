import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cluster, davit, freshNamespace } from '../support/cluster.ts';
import { scratch, scratchChart } from '../support/files.ts';
import { configMap } from '../support/objects.ts';
import { deriveKubeconfig } from '../support/users.ts';

const { port } = new URL(cluster.server);

/** A proxy that wants a password, and leads every tunnel to the sandbox. It counts the bytes that come back. */
async function companyProxy() {
  const seen = { targets: [], bytes: 0 };
  const server = http.createServer().on('connect', ({ url, headers }, socket) => {
    socket.on('error', () => {});
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`) return socket.end('HTTP/1.1 407 Log in\r\n\r\n');
    seen.targets.push(url);
    const upstream = net.connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    upstream.on('error', () => {}).on('data', (chunk) => (seen.bytes += chunk.length));
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { seen, urlWith: (password) => `http://me:${password}@127.0.0.1:${server.address().port}` };
}

test('a remote cluster is reached through HTTPS_PROXY with a password, and its replies are compressed', async () => {
  const { seen, urlWith } = await companyProxy();
  const remote = { server: `https://cluster.test:${port}`, 'tls-server-name': '127.0.0.1' };
  const chart = scratchChart({ 'templates/a.yaml': JSON.stringify(configMap('a', { text: 'x'.repeat(900_000) })) });
  const args = ['deploy', 'app', chart, '-n', await freshNamespace(), '--recheck'];
  const deploy = (password) => {
    const env = { HTTPS_PROXY: urlWith(password), https_proxy: '', NO_PROXY: '', no_proxy: '' };
    return davit([...args, '--kubeconfig', deriveKubeconfig({ cluster: remote })], { env });
  };

  const refused = await deploy('hunter2');
  expect(refused.stderr).toContain('refused: 407');
  expect(refused.stderr).not.toContain('hunter2');
  const installed = await deploy('p%40ss');
  expect(installed.stdout, installed.stderr).toContain('installed');
  expect((await deploy('p%40ss')).stdout).toContain('up to date');
  expect(seen.targets).toEqual(Array(2).fill(`cluster.test:${port}`));
  expect(seen.bytes).toBeLessThan(900_000);
});

test('a damaged discovery cache changes no result', async () => {
  const env = { DAVIT_CACHE_HOME: scratch() };
  const chart = scratchChart({ 'templates/a.yaml': JSON.stringify(configMap('a')) });
  const args = ['plan', 'app', chart, '-n', await freshNamespace()];
  const { stdout } = await davit(args, { env });
  const folder = join(env.DAVIT_CACHE_HOME, 'discovery');
  const files = readdirSync(folder);
  expect(files).not.toEqual([]);
  for (const file of files) writeFileSync(join(folder, file), 'abc\n{"etag":');
  expect(await davit(args, { env })).toMatchObject({ code: 0, stdout });
});
