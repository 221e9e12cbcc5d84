import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/kube/connect.ts';
import { resolveTarget } from '../../src/kube/target.ts';
import { certificateAuthority } from '../support/certificates.ts';
import { cluster, freshNamespace } from '../support/cluster.ts';
import { faultProxy } from '../support/fault-proxy.ts';
import { scratch } from '../support/files.ts';
import { deriveKubeconfig, limitedUser } from '../support/users.ts';

const namespace = await freshNamespace('logins');
const { token, username, kubeconfig } = await limitedUser(namespace, [
  { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list'] },
  { apiGroups: [''], resources: ['secrets'], resourceNames: ['mine'], verbs: ['get'] },
]);

async function open(options) {
  const client = await connect(options);
  onTestFinished(client.close);
  return client;
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const openWith = (changes, from?) => open({ kubeconfig: deriveKubeconfig(changes, from) });
const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview', metadata: {} };
const whoAmI = async (client) => (await client.create(review)).status.userInfo;

/** A plugin that prints those statuses in turn, and notes what it was told. */
function plugin(...statuses) {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const replies = statuses.map((status, index) => [
    index + 1,
    JSON.stringify({ apiVersion, kind: 'ExecCredential', status }),
  ]);
  const script = '#!/bin/sh\ncd "$1"\necho "$KUBERNETES_EXEC_INFO" >> runs\ncat $(wc -l < runs)\n';
  const folder = scratch({ ...Object.fromEntries(replies), plugin: script });
  chmodSync(join(folder, 'plugin'), 0o755);
  const runs = () => readFileSync(join(folder, 'runs'), 'utf8').trim().split('\n').map(JSON.parse);
  return {
    runs,
    user: { exec: { apiVersion, command: join(folder, 'plugin'), args: [folder], provideClusterInfo: true } },
  };
}

test('a plugin runs once for all requests, and once more when its token is refused', async () => {
  const { user, runs } = plugin({ token: 'revoked' }, { token });
  const client = await openWith({ user });
  const answers = await Promise.all(Array.from({ length: 10 }, () => whoAmI(client)));
  expect(answers.map((answer) => answer.username)).toEqual(Array(10).fill(username));
  expect(runs()).toMatchObject(Array(2).fill({ spec: { interactive: false, cluster: { server: cluster.server } } }));
});

test('a plugin runs again when its token has expired', async () => {
  const expiry = Date.now() + 3_600_000;
  const { user, runs } = plugin({ token, expirationTimestamp: new Date(expiry).toISOString() }, { token });
  const client = await openWith({ user });
  await whoAmI(client);
  await whoAmI(client);
  expect(runs()).toHaveLength(1);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(expiry);
  onTestFinished(() => clock.mockRestore());
  await whoAmI(client);
  expect(runs()).toHaveLength(2);
});

test('a user name and password are sent as basic authentication', async () => {
  const proxy = await faultProxy();
  onTestFinished(proxy.close);
  const client = await openWith({ user: { username: 'me', password: 'p:ss' } }, proxy.kubeconfig);
  // The sandbox knows no passwords.
  await client.identity().catch(() => {});
  expect(proxy.requests[0].headers.authorization).toBe(`Basic ${btoa('me:p:ss')}`);
});

test('a client certificate is shown, from the kubeconfig or from a plugin', async () => {
  const proxy = await faultProxy({ clientCertificates: true });
  onTestFinished(proxy.close);
  const [first, second] = ['file', 'plugin'].map(proxy.authority.issue);
  const inFile = { token, 'client-certificate-data': btoa(first.cert), 'client-key-data': btoa(first.key) };
  const fromPlugin = plugin({ token, clientCertificateData: second.cert, clientKeyData: second.key }).user;
  for (const user of [inFile, fromPlugin]) await (await openWith({ user }, proxy.kubeconfig)).identity();
  expect(proxy.requests.map(({ client }) => client)).toEqual(['file', 'plugin']);
});

test('a token stands in for a token file that is missing', async () => {
  const client = await openWith({ user: { token, tokenFile: 'missing' } });
  expect((await whoAmI(client)).username).toBe(username);
});

test('a token file is read again after a refusal', async () => {
  const tokenFile = join(scratch({ token: 'old' }), 'token');
  const client = await openWith({ user: { tokenFile } });
  await expect(client.identity()).rejects.toMatchObject({ status: 401, message: expect.stringContaining('"sandbox"') });
  writeFileSync(tokenFile, `${token}\n`);
  expect((await whoAmI(client)).username).toBe(username);
});

test('an OIDC login is renewed, and the new tokens are saved', async () => {
  const issuer = http.createServer(async (request, response) => {
    const granted = (await text(request)).includes('refresh_token=first') && {
      id_token: token,
      refresh_token: 'second',
    };
    response.end(JSON.stringify(granted || { token_endpoint: `http://${request.headers.host}/token` }));
  });
  const config = {
    'idp-issuer-url': `http://127.0.0.1:${await listen(issuer)}`,
    'client-id': 'c',
    'refresh-token': 'first',
  };
  const path = deriveKubeconfig({ user: { 'auth-provider': { name: 'oidc', config } } });
  expect((await whoAmI(await open({ kubeconfig: path }))).username).toBe(username);
  expect(readFileSync(path, 'utf8')).toContain('refresh-token: second');
});

test('impersonation carries a user and several groups', async () => {
  const who = await whoAmI(await open({ asUser: 'zoë', asGroups: ['a', 'b'] }));
  expect(who).toMatchObject({ username: 'zoë', groups: ['a', 'b', 'system:authenticated'] });
});

test.for(['http', 'https', 'socks5'])('proxy-url can name a %s proxy', async (scheme) => {
  const asked = [];
  const tunnel = (socket, port, greeting) => {
    asked.push(String(port));
    socket.write(greeting);
    const upstream = net.connect(port, '127.0.0.1');
    socket
      .on('error', () => {})
      .pipe(upstream.on('error', () => {}))
      .pipe(socket);
  };
  const socks = async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, 'data');
    tunnel(socket, request.readUInt16BE(request.length - 2), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  };
  const connectTo = ({ url }, socket) => tunnel(socket, url.split(':')[1], 'HTTP/1.1 200 OK\r\n\r\n');
  const { ca, issue } = certificateAuthority();
  const web = scheme === 'https' ? https.createServer(issue('proxy')) : http.createServer();
  const port = await listen(scheme === 'socks5' ? net.createServer(socks) : web.on('connect', connectTo));
  const serverCa = atob(resolveTarget({ kubeconfig }).cluster.fields['certificate-authority-data']);
  const client = await openWith({
    cluster: { 'proxy-url': `${scheme}://127.0.0.1:${port}`, 'certificate-authority-data': btoa(serverCa + ca) },
  });
  expect(await client.identity()).toEqual(await cluster.identity());
  expect(asked).toEqual([new URL(cluster.server).port]);
});

test('a plain http server gets no credentials', async () => {
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(401).end();
  });
  const client = await open({ server: `http://127.0.0.1:${await listen(server)}` });
  await expect(client.identity()).rejects.toMatchObject({ hint: 'credentials are sent only to https servers' });
  expect(new Set(seen)).toEqual(new Set([undefined]));
});

test('a wrong address, authority, name or plugin fails the first call', async () => {
  const stopped = net.createServer();
  const port = await listen(stopped);
  stopped.close();
  const cases = [
    [{ cluster: { server: `https://127.0.0.1:${port}` } }, /cannot connect.*ECONNREFUSED/],
    [{ cluster: { 'certificate-authority-data': btoa(certificateAuthority().ca) } }, /cannot connect.*certificate/],
    [{ cluster: { 'tls-server-name': 'other.test' } }, /other\.test/],
    [{ user: { exec: { ...plugin().user.exec, command: './absent' } } }, /is not installed/],
    [{ user: plugin({}).user }, /neither a token/],
  ];
  for (const [changes, message] of cases) await expect((await openWith(changes)).identity()).rejects.toThrow(message);
});

test('missing rights are named, and those that are held cost one request', async () => {
  const client = await open({ kubeconfig });
  const access = (verb, kind, name) => ({ verb, apiVersion: 'v1', kind, namespace, name });
  const held = [access('get', 'ConfigMap', 'a'), access('list', 'ConfigMap'), access('get', 'Secret', 'mine')];
  const lacking = [access('patch', 'ConfigMap', 'a'), access('get', 'Secret', 'other'), access('create', 'Namespace')];
  expect(await client.denied(held)).toEqual([]);
  expect(client.requestCount).toBe(1);
  expect(await client.denied([...held, ...lacking])).toEqual(lacking);
  expect(await client.identity()).toEqual({ server: cluster.server });
  const signal = new AbortController().signal;
  await expect(client.watch(access('watch', 'ConfigMap'), () => {}, { signal })).rejects.toMatchObject({ status: 403 });
});
