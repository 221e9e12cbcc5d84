import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { redact } from '../../src/base/http/url.ts';
import { addRepository, indexRepository, resolveChart } from '../../src/index.ts';
import { certificateAuthority } from '../support/certificates.ts';
import { writeFiles } from '../support/files.ts';
import { archiveOf, basic, filesIn, newHome, serve, serveRepository, succeeds } from './support.ts';

const LOGIN = { username: 'ann', password: 'hunter2' };
const authorizations = ({ seen }) => seen.map(({ authorization }) => authorization);

test('credentials reach another host that the index names only when that is allowed', async () => {
  newHome();
  const repo = await serveRepository(['web 1.0.0', 'web 2.0.0'], { login: 'ann:hunter2' });
  const mirror = await serve(filesIn(repo.folder, 'ann:hunter2'));
  await indexRepository(repo.folder, { url: mirror.url });
  await addRepository('acme', repo.url, LOGIN);
  await addRepository('open', repo.url, { ...LOGIN, passCredentials: true });
  await expect(resolveChart('acme/web')).rejects.toMatchObject({ hint: expect.stringContaining('--pass-credentials') });
  await resolveChart('open/web');
  expect(authorizations(mirror)).toEqual([undefined, basic('ann:hunter2')]);
});

test('credentials follow a redirect on their host, and never one to another', async () => {
  newHome();
  const mirror = await serveRepository(['web 1.0.0']);
  const front = await serve(({ url }, response) => {
    response.writeHead(302, { location: url.startsWith('/moved') ? mirror.url + url.slice(6) : `/moved${url}` }).end();
  });
  await resolveChart('web', { repo: front.url, ...LOGIN, passCredentials: true });
  expect(authorizations(front)).toEqual(Array(4).fill(basic('ann:hunter2')));
  expect(authorizations(mirror)).toEqual([undefined, undefined]);
});

test("a repository's stored login, the login in its URL and its query all apply to its archives", async () => {
  newHome();
  const repo = await serveRepository(['web 1.0.0', 'web 2.0.0'], { login: 'ann:a@b' });
  await resolveChart('web', { repo: `http://ann:a%40b@${repo.host}?sig=1` });
  expect(repo.seen.map(({ path }) => path)).toEqual(['/index.yaml?sig=1', '/web-2.0.0.tgz?sig=1']);
  await addRepository('acme', repo.url, { username: 'ann', password: 'a@b' });
  expect((await resolveChart(`${repo.url}/web-1.0.0.tgz`)).metadata.version).toBe('1.0.0');
});

test('errors show no credential', async () => {
  const home = newHome();
  const repo = await serveRepository([], { login: 'ann:other' });
  const { stderr } = await home.davit(`pull web --repo http://ann:hunter2@${repo.host}?sig=hunter2`);
  expect(stderr).toContain(`cannot download ${repo.url}/index.yaml: 401`);
  expect(stderr).not.toContain('hunter2');
  for (const url of [`ann:hunter2@${repo.host}`, `${repo.host}?sig=hunter2`, `http://ann:hunter2#@${repo.host}`]) {
    await expect(addRepository('acme', url)).rejects.toThrow(/^"(http:..)?127[\d.:]+" is not an http or https URL$/);
  }
});

test('a sign-in page does not replace a cached archive, which stands in for a cut or silent answer', async () => {
  newHome();
  const archive = archiveOf('web', '1.0.0');
  const answers = [
    (response) => response.end(archive),
    (response) => response.end('<html>'),
    (response) => response.writeHead(200, { 'content-length': archive.length }).write('x', () => response.destroy()),
    () => {},
  ];
  const { url } = await serve((_, response) => answers.shift()(response));
  const events = [];
  const pull = () => resolveChart(`${url}/web-1.0.0.tgz`, { onProgress: (event) => events.push(event) });
  await pull();
  await expect(pull()).rejects.toThrow('is not a chart archive');
  for (const reason of ['the answer broke off', 'no answer for 2s']) {
    expect((await pull()).metadata.name).toBe('web');
    expect(events.at(-1).message).toContain(`${reason}; using the cached copy`);
  }
});

test.each([
  ['https://ann:a/b@x.test/c', 'https://x.test/c'],
  ['https://ann:a@b@x.test/c?sig=1', 'https://x.test/c'],
  ['oci://x.test:5000/web@sha256:ab', 'oci://x.test:5000/web@sha256:ab'],
  ['oci://[::1]:5000/web@sha256:ab', 'oci://[::1]:5000/web@sha256:ab'],
  ['oci://x.test/web:1@sha256:ab', 'oci://x.test/web:1@sha256:ab'],
])('%s is shown as %s', (url, shown) => expect(redact(url)).toBe(shown));

test('TLS: private authorities and client certificates', async () => {
  const { ca, issue } = certificateAuthority();
  const client = issue('ann');
  const home = newHome({ 'ca.pem': ca, 'cert.pem': client.cert, 'key.pem': client.key });
  const open = await serveRepository(['web 1.0.0'], { tls: issue('localhost') });
  await expect(resolveChart('web', { repo: open.url })).rejects.toMatchObject({
    hint: expect.stringContaining('--ca-file'),
  });
  await resolveChart('web', { repo: open.url, insecureSkipTlsVerify: true });
  await succeeds(home.davit(`pull web --repo ${open.url}`, { env: { SSL_CERT_FILE: home.path('ca.pem') } }));

  const closed = await serveRepository(['db 1.0.0'], { tls: { ...issue('localhost'), ca, requestCert: true } });
  await expect(resolveChart('db', { repo: closed.url, caFile: home.path('ca.pem') })).rejects.toThrow('cannot reach');
  await succeeds(home.davit(`repo add acme ${closed.url} --ca-file ca.pem --cert-file cert.pem --key-file key.pem`));
  // From another working directory.
  expect((await resolveChart('acme/db')).metadata.name).toBe('db');
});

test('goes through the proxies that the environment names', async () => {
  const { ca, issue } = certificateAuthority();
  const home = newHome({ 'ca.pem': ca });
  const repo = await serveRepository(['web 1.0.0'], { tls: issue('charts.test') });
  const proxy = await serve((request, response) => {
    response.end(readFileSync(join(repo.folder, new URL(request.url).pathname)));
  });
  const tunnels = [];
  proxy.server.on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = connect(repo.server.address().port, '127.0.0.1');
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, proxy.url);
  vi.stubEnv('NO_PROXY', 'none.test');
  await resolveChart('web', { repo: 'https://charts.test', caFile: home.path('ca.pem') });
  await resolveChart('http://charts.test/web-1.0.0.tgz');
  expect([tunnels[0], proxy.seen[0].path]).toEqual(['charts.test:443', 'http://charts.test/web-1.0.0.tgz']);
});

test('retries passing faults, unpacks an index but not an archive, and revalidates by ETag', async () => {
  const home = newHome({ 'web-1.0.0.tgz': archiveOf('web', '1.0.0') });
  await indexRepository(home.folder);
  const answers = [];
  const { url } = await serve((request, response) => {
    const fresh = request.headers['if-none-match'] === '"1"' ? 304 : 200;
    answers.push(['reset', 503][answers.length] ?? fresh);
    if (answers.at(-1) === 'reset') return request.socket.destroy();
    const file = readFileSync(home.path(request.url));
    response.writeHead(answers.at(-1), { etag: '"1"', 'content-encoding': 'gzip' });
    response.end(request.url === '/index.yaml' ? gzipSync(file) : file);
  });
  const events = [];
  await resolveChart('web', { repo: url, onProgress: (event) => events.push(event) });
  await resolveChart('web', { repo: url });
  expect(answers).toEqual(['reset', 503, 200, 200, 304]);
  expect(events.at(-1)).toMatchObject({ type: 'download', source: 'web-1.0.0.tgz', done: true });
});

test('gives up on endless redirects, huge answers and an abort', async () => {
  const home = newHome();
  const { url } = await serve((request, response) => {
    if (request.url === '/loop.tgz') response.writeHead(302, { location: '/loop.tgz' }).end();
    if (request.url === '/huge.tgz') response.writeHead(200, { 'content-length': 2 ** 30 }).write('x');
  });
  await expect(resolveChart(`${url}/loop.tgz`)).rejects.toThrow('redirects more than 10 times');
  await expect(resolveChart(`${url}/huge.tgz`)).rejects.toMatchObject({ code: 'limit' });
  writeFiles(home.folder, { 'config/repositories.yaml': `repositories: [{name: slow, url: "${url}"}]` });
  expect(await home.davit('repo update --timeout 50ms')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('took more than 50ms'),
  });
});

test("a values URL trusts the machine's authorities, and is not followed away from https", async () => {
  const { ca, issue } = certificateAuthority();
  const home = newHome({
    'ca.pem': ca,
    'web.tgz': archiveOf('web', '1.0.0', { 'templates/a.yaml': '# {{ .Values.a }}' }),
  });
  const open = await serve((_, response) => response.end('a: open'));
  const { url } = await serve((request, response) => {
    response.writeHead(request.url === '/moved' ? 302 : 200, { location: open.url }).end('a: secure');
  }, issue('localhost'));
  const render = (path) =>
    home.davit(`render r web.tgz -f ${url}${path}`, { env: { SSL_CERT_FILE: home.path('ca.pem') } });
  expect(await succeeds(render('/values.yaml'))).toContain('# secure');
  expect((await render('/moved')).stderr).toContain('it redirects away from https');
});
