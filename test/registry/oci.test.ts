import { sign, X509Certificate } from 'node:crypto';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { loginToRegistry, logoutOfRegistry, pushChart, resolveChart } from '../../src/index.ts';
import { digestOf } from '../../src/registry/cache.ts';
import { storedCredential } from '../../src/registry/oci/credentials.ts';
import { CHART_LAYER, LEGACY_CHART_LAYER } from '../../src/registry/oci/media-types.ts';
import { parseOciReference } from '../../src/registry/oci/reference.ts';
import { isOwnRealm, parseBearerChallenge } from '../../src/registry/oci/token.ts';
import { certificateAuthority } from '../support/certificates.ts';
import { writeFiles } from '../support/files.ts';
import { dockerRegistry, helm4 } from '../support/tools.ts';
import { archiveOf, basic, newHome, passwordAuth, serve, startRegistry, succeeds } from './support.ts';

const plainHttp = true;
const versionOf = async (reference, options) =>
  (await resolveChart(reference, { plainHttp, ...options })).metadata.version;
const authOf = (pair) => ({ auth: basic(pair).slice(6) });

function push(home, registry, version, options = {}, definition = '') {
  writeFiles(home.folder, { 'chart.tgz': archiveOf('web', version, {}, definition) });
  return pushChart(home.path('chart.tgz'), registry.url, { plainHttp, ...options });
}

/** A token server for ann:secret and the identity token `refresh`, with a real registry that trusts it. */
async function startBearerRegistry() {
  const { ca, issue } = certificateAuthority();
  const { cert, key } = issue('tokens');
  const encode = (data) => Buffer.from(JSON.stringify(data)).toString('base64url');
  const tokens = await serve(async (request, response) => {
    const fields = new URLSearchParams((await text(request)) || request.url.split('?')[1]);
    const isAnn = request.headers.authorization === basic('ann:secret') || fields.get('refresh_token') === 'refresh';
    if (!isAnn) return response.writeHead(401).end();
    const access = [
      {
        type: 'repository',
        name: 'charts/web',
        actions: fields
          .getAll('scope')
          .join()
          .match(/pull|push/g),
      },
    ];
    const header = { typ: 'JWT', alg: 'ES256', x5c: [new X509Certificate(cert).raw.toString('base64')] };
    const claims = { iss: 'tokens', aud: fields.get('service'), exp: Math.round(Date.now() / 1000) + 600, access };
    const body = `${encode(header)}.${encode(claims)}`;
    const signature = sign('sha256', Buffer.from(body), { key, dsaEncoding: 'ieee-p1363' }).toString('base64url');
    response.end(JSON.stringify({ [request.method === 'GET' ? 'token' : 'access_token']: `${body}.${signature}` }));
  });
  return startRegistry((folder) => {
    writeFiles(folder, { ca });
    return { token: { realm: tokens.url, service: 'test', issuer: 'tokens', rootcertbundle: join(folder, 'ca') } };
  });
}

describe.skipIf(!dockerRegistry)('with a real registry', () => {
  test.skipIf(!helm4)("Helm and davit use each other's logins and charts", async () => {
    const [ours, theirs] = [archiveOf('web', '1.0.0+a'), archiveOf('web', '2.0.0+b')];
    const home = newHome({ 'ours.tgz': ours, 'theirs.tgz': theirs });
    const { host, url } = await startRegistry(passwordAuth('ann', 'se:cret'));
    const login = `registry login ${host} -u ann --password-stdin --plain-http`;

    await succeeds(home.davit(login, { input: 'se:cret\n' }));
    expect(statSync(home.path('config/registry/config.json')).mode & 0o777).toBe(0o600);
    await succeeds(home.helm(`push theirs.tgz ${url} --plain-http`));
    await succeeds(home.davit(`registry logout ${host}`));
    expect((await home.davit(`pull ${url}/web --plain-http`)).stderr).toContain(`davit registry login ${host}`);

    await succeeds(home.helm(login, { input: 'se:cret\n' }));
    await succeeds(home.davit(`push ours.tgz ${url} --plain-http`));
    await succeeds(home.helm(`pull ${url}/web --version ^1 --plain-http`));
    await succeeds(home.davit(`pull ${url}/web --plain-http`));
    expect(readFileSync(home.path('web-1.0.0+a.tgz'))).toEqual(ours);
    expect(readFileSync(home.path('web-2.0.0+b.tgz'))).toEqual(theirs);
  });

  test('finds charts by constraint, tag and digest, and pinned ones without the registry', async () => {
    const home = newHome();
    const registry = await startRegistry();
    const web = `${registry.url}/web`;
    const { digest } = await push(home, registry, '1.0.0');
    for (const version of ['1.2.0+b', '1.10.0', '2.0.0-rc.1', 'v3.0.0']) await push(home, registry, version);

    const wishes = [{}, { devel: true }, { version: '1.2' }, { version: '1.2.0' }, { version: '3.0.0' }];
    const chosen = await Promise.all(wishes.map((wish) => versionOf(web, wish)));
    expect(chosen).toEqual(['1.10.0', '2.0.0-rc.1', '1.2.0+b', '1.2.0+b', 'v3.0.0']);
    expect(await versionOf(`${web}:1.2.0+b`)).toBe('1.2.0+b');
    expect(await versionOf('web', { repo: registry.url, version: '<1.1' })).toBe('1.0.0');
    expect(await versionOf(`${web}:1.0.0@${digest}`)).toBe('1.0.0');
    await expect(versionOf(`${web}@${digest}`, { version: '1.10.0' })).rejects.toThrow('is version 1.0.0, not 1.10.0');
    await expect(versionOf(web, { version: '9.0.0' })).rejects.toThrow('has no version 9.0.0');
    await expect(versionOf(`${web}:nope`)).rejects.toThrow('was not found');
    await expect(resolveChart(web)).rejects.toMatchObject({ hint: expect.stringContaining('--plain-http') });

    await push(home, registry, '1.10.0', {}, 'description: again');
    expect((await resolveChart(`${web}:1.10.0`, { plainHttp })).metadata.description).toBe('again');

    await registry.stop();
    expect(await versionOf(`${web}@${digest}`)).toBe('1.0.0');
    expect(await versionOf(web, { version: '1.10.0' })).toBe('1.10.0');
    expect(await versionOf(web, { version: '3.0.0' })).toBe('v3.0.0');
    await expect(versionOf(web)).rejects.toMatchObject({ code: 'connection' });
  });

  test('a short version is a tag if there is one, and otherwise a range', async () => {
    const home = newHome();
    const registry = await startRegistry();
    for (const version of ['4.1', '4.1.5', '20270104.2']) await push(home, registry, `"${version}"`);
    const chosen = ['4.1', '20270104.2', '4'].map((version) => versionOf(`${registry.url}/web`, { version }));
    expect(await Promise.all(chosen)).toEqual(['4.1', '20270104.2', '4.1.5']);
  });

  test('gets bearer tokens with a password or an identity token', async () => {
    const home = newHome();
    const registry = await startBearerRegistry();
    const wrong = loginToRegistry(registry.host, { plainHttp, username: 'ann', password: 'wrong' });
    await expect(wrong).rejects.toThrow('401');
    expect(await storedCredential(registry.host)).toBeUndefined();

    await push(home, registry, '1.0.0', { username: 'ann', password: 'secret' });
    await loginToRegistry(`http://${registry.host}/`, { plainHttp, password: 'refresh' });
    expect(JSON.parse(home.read('config/registry/config.json')).auths[registry.host]).toEqual({
      identitytoken: 'refresh',
    });
    expect(await versionOf(`${registry.url}/web`)).toBe('1.0.0');
  });

  test('stores, gets and erases through a credential helper', async () => {
    const home = newHome({
      'config/registry/config.json': '{"credsStore": "file", "other": 1}',
      'bin/docker-credential-file': `#!/bin/sh
[ "$1" = store ] && exec cat > "$0.json"
[ -f "$0.json" ] || { echo credentials not found in native keychain; exit 1; }
[ "$1" = get ] && exec cat "$0.json"
rm "$0.json"`,
    });
    chmodSync(home.path('bin/docker-credential-file'), 0o755);
    const registry = await startRegistry(passwordAuth('ann', 'secret'));
    await loginToRegistry(registry.host, { plainHttp, username: 'ann', password: 'secret' });
    await push(home, registry, '1.0.0');
    expect(home.read('config/registry/config.json')).toBe('{"credsStore": "file", "other": 1}');
    expect([await logoutOfRegistry(registry.host), await logoutOfRegistry(registry.host)]).toEqual([true, false]);
    await expect(push(home, registry, '2.0.0')).rejects.toThrow('401');
  });
});

describe('with what Debian’s registry cannot do', () => {
  const archive = archiveOf('web', '2.0.0');
  const manifestOf = (mediaType) => JSON.stringify({ layers: [{ mediaType, digest: digestOf(archive) }] });
  const login = { username: 'ann', password: 'secret' };

  test('follows pages of tags and lists of manifests, and sends no credentials to the blob store', async () => {
    newHome();
    const store = await serve((_, response) => response.end(archive));
    const manifest = manifestOf(LEGACY_CHART_LAYER);
    const { host } = await serve(({ url, headers }, response) => {
      if (!headers.authorization) response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end();
      else if (url.endsWith('list')) response.setHeader('link', '<?last=1>; rel="next"').end('{"tags":["1.0.0"]}');
      else if (url.endsWith('last=1')) response.end('{"tags":["2.0.0","latest","3000"]}');
      else if (url.endsWith('2.0.0')) response.end(JSON.stringify({ manifests: [{ digest: digestOf(manifest) }] }));
      else if (url.includes('manifests')) response.end(manifest);
      else response.writeHead(307, { location: store.url }).end();
    });
    expect(await versionOf(`oci://${host}/web`, login)).toBe('2.0.0');
    expect(store.seen.map(({ authorization }) => authorization)).toEqual([undefined]);
  });

  test('pushes the blobs side by side, and the manifest after them', async () => {
    const home = newHome({ 'web.tgz': archiveOf('web', '1.0.0'), 'web.tgz.prov': 'signed' });
    const waiting = [];
    const { host, seen } = await serve(({ method }, response) => {
      if (method === 'PUT') return response.writeHead(201).end();
      if (waiting.push(response) === 3) for (const held of waiting) held.end();
    });
    await succeeds(home.davit(`push web.tgz oci://${host}/charts --plain-http`));
    expect(seen.map(({ path }) => path.split('/')[4])).toEqual(['blobs', 'blobs', 'blobs', 'manifests']);
  });

  test('refuses a layer or manifest that differs from its digest, and an image', async () => {
    newHome();
    const { host } = await serve(({ url }, response) => {
      if (url.includes('blobs')) response.end(archiveOf('web', '6.6.6'));
      else response.end(manifestOf(url.includes('image') ? 'application/vnd.oci.image.layer.v1.tar' : CHART_LAYER));
    });
    await expect(versionOf(`oci://${host}/web:2.0.0`)).rejects.toThrow('does not match its digest');
    await expect(versionOf(`oci://${host}/web@${digestOf('other')}`)).rejects.toThrow('does not match its digest');
    await expect(versionOf(`oci://${host}/image:2.0.0`)).rejects.toThrow('is not a chart');
  });

  test('without TLS, a token server in another domain gets credentials only when that is allowed', async () => {
    newHome();
    const proxy = await serve(({ url }, response) => {
      response
        .writeHead(401, url.includes('/v2/') ? { 'www-authenticate': 'Bearer realm="http://auth.other.test"' } : {})
        .end();
    });
    vi.stubEnv('HTTP_PROXY', proxy.url);
    vi.stubEnv('NO_PROXY', 'none.test');
    const web = 'oci://registry.acme.test/web:1.0.0';
    await expect(versionOf(web, login)).rejects.toMatchObject({ hint: expect.stringContaining('--pass-credentials') });
    await expect(versionOf(web, { ...login, passCredentials: true })).rejects.toThrow('401');
    const toRealm = proxy.seen.filter(({ host }) => host === 'auth.other.test');
    expect(toRealm.map(({ authorization }) => authorization)).toEqual([undefined, basic('ann:secret')]);
  });

  test('a registry with TLS may name any token server that has TLS too', async () => {
    const { ca, issue } = certificateAuthority();
    const caFile = newHome({ ca }).path('ca');
    const grant = (_, response) => response.end('{"token":"t"}');
    const [secure, open] = [await serve(grant, issue('localhost')), await serve(grant)];
    let realm = secure.url.replace('127.0.0.1', 'localhost');
    const { host } = await serve(({ headers }, response) => {
      response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': `Bearer realm="${realm}"` }).end();
    }, issue('localhost'));
    await loginToRegistry(host, { ...login, caFile });
    expect(secure.seen).toMatchObject([{ authorization: basic('ann:secret') }]);
    realm = open.url;
    await expect(loginToRegistry(host, { ...login, caFile, passCredentials: true })).rejects.toThrow('has no TLS');
    expect(open.seen).toEqual([]);
  });

  test('neither a challenge nor an identity token crosses a redirect', async () => {
    newHome();
    const other = await serve((_, response) => {
      response.writeHead(401, { 'www-authenticate': `Bearer realm="${other.url}/token"` }).end();
    });
    const { host } = await serve(({ url, headers }, response) => {
      const challenge = { 'www-authenticate': `Bearer realm="http://${headers.host}/token"` };
      if (url.includes('/guarded/')) response.writeHead(401, challenge).end();
      else response.writeHead(307, { location: `${other.url}/moved` }).end();
    });
    await expect(versionOf(`oci://${host}/web:1.0.0`, login)).rejects.toThrow('401');
    await expect(versionOf(`oci://${host}/guarded:1.0.0`, { password: 'refresh' })).rejects.toThrow('307');
    expect(other.seen.map(({ path, authorization }) => [path, authorization])).toEqual([['/moved', undefined]]);
  });
});

test("finds credentials in Helm's file, then in Docker's, under each of their names", async () => {
  newHome({
    'config/registry/config.json': JSON.stringify({ auths: { 'a.test': authOf('helm:1'), 'b.test': {} } }),
    'docker/config.json': JSON.stringify({
      auths: {
        'a.test': authOf('docker:1'),
        'https://b.test/v1/': { username: 'old', password: '2' },
        'https://index.docker.io/v1/': authOf('hub:3'),
        'c.test': { ...authOf('0000:'), identitytoken: 'refresh' },
      },
      credHelpers: { 'd.test': 'absent' },
    }),
  });
  const hosts = ['a.test', 'b.test', 'docker.io', 'registry-1.docker.io', 'a.test:5000', 'x.a.test'];
  const users = await Promise.all(hosts.map(async (host) => (await storedCredential(host))?.username));
  expect(users).toEqual(['helm', 'old', 'hub', 'hub', undefined, undefined]);
  expect(await storedCredential('c.test')).toMatchObject({ identityToken: 'refresh' });
  await expect(storedCredential('d.test')).rejects.toThrow('docker-credential-absent is not on the PATH');
});

test.each([
  ['registry-1.docker.io', 'auth.docker.io', true],
  ['registry.gitlab.com', 'gitlab.com', true],
  ['ghcr.io', 'ghcr.io', true],
  ['ghcr.io', 'other.io', false],
  ['registry.acme.com', 'notacme.com', false],
  ['127.0.0.1', '126.0.0.1', false],
])('the token server of %s may be %s: %s', (registry, realm, expected) => {
  expect(isOwnRealm(new URL(`https://${registry}`), new URL(`https://${realm}`))).toBe(expected);
});

test('reads a challenge with commas, bare values and another scheme', () => {
  const challenge = parseBearerChallenge(
    'Basic realm="b", bearer realm="https://a/t",service=s, scope="r:x:pull,push"',
  );
  expect(Object.fromEntries(challenge)).toEqual({ realm: 'https://a/t', service: 's', scope: 'r:x:pull,push' });
});

test.each([
  'oci://a.test',
  'oci://a.test/Web',
  'oci://a.test/../x',
  'oci://a.test/x:^1',
  'oci://a.test/x@sha256:1',
  'oci://u:p@a.test/x',
])('refuses the reference %s', (reference) =>
  expect(() => parseOciReference(reference)).toThrow('is not an OCI reference'),
);
