import { existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  addRepository,
  indexRepository,
  listRepositories,
  pullChart,
  removeRepositories,
  resolveChart,
  searchRepositories,
  updateRepositories,
} from '../../src/index.ts';
import { digestOf } from '../../src/registry/cache.ts';
import { CHART_LAYER } from '../../src/registry/oci/media-types.ts';
import { readJson } from '../../src/yaml/read.ts';
import { writeFiles } from '../support/files.ts';
import { helm4 } from '../support/tools.ts';
import { archiveOf, filesIn, newHome, serve, serveRepository, succeeds } from './support.ts';

const versionOf = async (...args) => (await resolveChart(...args)).metadata.version;
const WEB = ['web 1.0.0', 'web 1.2.0', 'web 1.10.0+b', 'web 2.0.0-rc.1'];

test.skipIf(!helm4)("Helm and davit use each other's repositories, indexes and archives", async () => {
  const home = newHome();
  const repo = await serveRepository(WEB, { login: 'ann:p@ss: 1' });
  await repo.publish('db', '3.0.0', {}, `appVersion: "15"\ndescription: ${'A store for the Web é, '.repeat(4)}`);
  await repo.publish('cache', '0.1.0', {}, 'keywords: [fast, web]');
  await succeeds(home.davit(`repo add ours ${repo.url} --username ann --password-stdin`, { input: 'p@ss: 1\r\n' }));
  await succeeds(home.helm('pull ours/web'));
  expect(existsSync(home.path('web-1.10.0+b.tgz'))).toBe(true);

  const ourIndex = readJson(readFileSync(join(repo.folder, 'index.yaml'), 'utf8'));
  await succeeds(home.helm(['repo', 'index', repo.folder]));
  const timeless = (index) => JSON.stringify(index, (key, value) => (/created|generated/.test(key) ? 0 : value));
  expect(timeless(ourIndex)).toBe(timeless(readJson(readFileSync(join(repo.folder, 'index.yaml'), 'utf8'))));

  await succeeds(home.helm(['repo', 'add', 'theirs', repo.url, '--username', 'ann', '--password', 'p@ss: 1']));
  expect(await versionOf('theirs/db')).toBe('3.0.0');
  const lines = [
    'repo list',
    'repo list -o json',
    'search repo',
    'search repo WEB',
    'search repo web -l --devel -o yaml',
    'search repo web --version <1.5 -o json',
    'search repo -r \\vours/.*b\\v',
    'search repo nothing',
    'show chart ours/db',
  ];
  for (const line of lines) {
    const [ours, theirs] = await Promise.all([succeeds(home.davit(line)), succeeds(home.helm(line))]);
    expect(ours, line).toBe(theirs);
  }
});

test('chooses versions as Helm does', async () => {
  newHome();
  const { url } = await serveRepository(WEB);
  await addRepository('acme', url);
  const wishes = [{}, { devel: true }, { version: '~1.2' }, { version: '1.10.0' }, { version: 'v1.0.0', devel: true }];
  const chosen = await Promise.all(wishes.map((wish) => versionOf('acme/web', wish)));
  expect(chosen).toEqual(['1.10.0+b', '2.0.0-rc.1', '1.2.0', '1.10.0+b', '1.0.0']);
  expect(await versionOf('web', { repo: `${url}/`, version: '<1.2' })).toBe('1.0.0');
  expect(await versionOf(`${url}/web-1.2.0.tgz`)).toBe('1.2.0');
  await expect(resolveChart('acme/web', { version: '3' })).rejects.toMatchObject({
    message: 'web in acme has no version 3',
    hint: expect.stringContaining('davit repo update acme'),
  });
  await expect(resolveChart('acme/web', { version: 'latest' })).rejects.toMatchObject({ code: 'usage' });
  await expect(resolveChart('acme/constructor')).rejects.toThrow('no chart named "constructor"');
});

test('a mistyped path is reported as a path, and one that exists wins over a repository', async () => {
  const home = newHome({ 'acme/web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 9.0.0\n' });
  await addRepository('acme', (await serveRepository(WEB)).url);
  for (const reference of ['./web', '../web', 'web', 'charts/web', 'charts/web/', 'acme/web.tgz', '/no/web']) {
    await expect(resolveChart(reference)).rejects.toThrow(`there is no chart at ${reference}`);
  }
  expect(await versionOf('acme/web', { baseDir: home.folder })).toBe('9.0.0');
});

test('refuses an archive that differs from its index, and keeps nothing of it', async () => {
  const home = newHome();
  const repo = await serveRepository(['web 1.0.0']);
  writeFileSync(join(repo.folder, 'web-1.0.0.tgz'), archiveOf('web', '1.0.0', { extra: 'x' }));
  const pulling = pullChart('web', { repo: repo.url, destination: home.path('out') });
  await expect(pulling).rejects.toThrow('does not match its digest');
  expect(existsSync(home.path('out'))).toBe(false);
  const received = digestOf(readFileSync(join(repo.folder, 'web-1.0.0.tgz'))).replace(':', '-');
  expect(readdirSync(home.path('cache/charts/blobs'))).not.toContain(received);
});

test('parallel calls share a download, a damaged cache heals, and a pinned chart needs no server', async () => {
  const home = newHome();
  const repo = await serveRepository(WEB);
  await addRepository('acme', repo.url);
  const downloads = () => repo.seen.filter(({ path }) => path.endsWith('.tgz')).length;
  await Promise.all(['a', 'b', 'c'].map((release) => resolveChart('acme/web', { version: '1.2.0', release })));
  await resolveChart('acme/web', { version: '1.2.0' });
  expect(downloads()).toBe(1);

  const blobs = home.path('cache/charts/blobs');
  for (const blob of readdirSync(blobs)) writeFileSync(join(blobs, blob), 'damaged');
  await resolveChart('acme/web', { version: '1.2.0' });
  expect(downloads()).toBe(2);

  await resolveChart(`${repo.url}/web-1.0.0.tgz`);
  repo.stop();
  expect(await versionOf('acme/web', { version: '1.2.0' })).toBe('1.2.0');
  expect(await versionOf('web', { repo: repo.url, version: '1.2.0' })).toBe('1.2.0');
  expect(await versionOf(`${repo.url}/web-1.0.0.tgz`)).toBe('1.0.0');
  await expect(resolveChart('web', { repo: repo.url, version: '^1' })).rejects.toMatchObject({ code: 'connection' });
});

test('a passing fault is retried for a version that is not cached, although another one is', async () => {
  newHome();
  const repo = await serveRepository(['web 1.0.0']);
  let faults = 0;
  const { url } = await serve((request, response) =>
    faults-- > 0 ? response.writeHead(503).end() : filesIn(repo.folder, undefined)(request, response),
  );
  await resolveChart('web', { repo: url, version: '1.0.0' });
  await repo.publish('web', '2.0.0');
  faults = 1;
  expect(await versionOf('web', { repo: url, version: '2.0.0' })).toBe('2.0.0');
});

test('a version that is published again is not served from the cache', async () => {
  newHome();
  const repo = await serveRepository(['web 1.0.0']);
  const sources = [['web', { repo: repo.url, version: '1.0.0' }], [`${repo.url}/web-1.0.0.tgz`]];
  for (const source of sources) await resolveChart(...source);
  await repo.publish('web', '1.0.0', {}, 'description: new');
  for (const source of sources) expect((await resolveChart(...source)).metadata.description).toBe('new');
});

test('keeps unknown fields and links, stores with mode 0600, and loses no parallel change', async () => {
  const home = newHome({
    'dotfiles/repos.yaml':
      '\ufeffextra: 1\r\nrepositories:\r\n- {name: old, url: "https://u:hunter2@old.test?sig=1", x: kept}\r\n',
    'config/.keep': '',
  });
  symlinkSync(home.path('dotfiles/repos.yaml'), home.path('config/repositories.yaml'));
  const { url } = await serveRepository(['web 1.0.0']);
  await Promise.all(['a', 'b', 'c', 'd'].map((name) => succeeds(home.davit(`repo add ${name} ${url}`))));
  await removeRepositories(['a']);

  expect(listRepositories().toSorted((a, b) => a.name.localeCompare(b.name))).toEqual([
    ...['b', 'c', 'd'].map((name) => ({ name, url })),
    { name: 'old', url: 'https://old.test' },
  ]);
  expect(home.read('dotfiles/repos.yaml')).toMatch(/extra: 1.*x: kept/s);
  expect(lstatSync(home.path('config/repositories.yaml')).isSymbolicLink()).toBe(true);
  expect(statSync(home.path('config/repositories.yaml')).mode & 0o777).toBe(0o600);
  expect(existsSync(home.path('helm-cache/repository/a-index.yaml'))).toBe(false);
});

test('bad changes to the repositories change nothing', async () => {
  const home = newHome();
  const [repo, other] = [await serveRepository(['web 1.0.0']), await serveRepository(['db 1.0.0'])];
  const page = await serve((_, response) => response.end('<html>'));
  await addRepository('acme', repo.url);
  const before = home.read('config/repositories.yaml');

  expect(await addRepository('acme', `${repo.url}/`)).toBe(false);
  await expect(addRepository('acme', other.url)).rejects.toThrow('already exists');
  await expect(addRepository('../x', other.url)).rejects.toThrow('slash');
  await expect(addRepository('x', 'oci://localhost/x')).rejects.toThrow('OCI registry');
  await expect(addRepository('x', 's3://bucket')).rejects.toThrow('not an http or https URL');
  await expect(addRepository('x', page.url)).rejects.toThrow('it is a web page');
  await expect(addRepository('x', `${repo.url}/nowhere`)).rejects.toThrow('404');
  await expect(removeRepositories(['acme', 'x'])).rejects.toThrow('no repository named "x"');
  expect((await home.davit(`repo add x ${other.url} --username ann`)).stderr).toContain('--password-stdin');
  expect(home.read('config/repositories.yaml')).toBe(before);

  await addRepository('other', other.url);
  writeFiles(repo.folder, { 'index.yaml': 'apiVersion: v1\nentries:\n  web:\n  - [broken\n' });
  await other.publish('db', '2.0.0');
  expect((await updateRepositories()).map(({ error }) => error?.code)).toEqual(['yaml', undefined]);
  expect((await searchRepositories()).map(({ version }) => version)).toEqual(['1.0.0', '2.0.0']);

  await addRepository('acme', other.url, { forceUpdate: true });
  expect(await versionOf('acme/db')).toBe('2.0.0');
});

test("takes Helm's flags for its files, and an index that points into a registry or has no digests", async () => {
  const home = newHome();
  const archive = archiveOf('web', '1.0.0');
  const { url, host } = await serve(({ url: path }, response) => {
    const entry = (version, urls) => ({ name: 'web', version, urls, digest: 'not-used' });
    const web = [entry('1.0.0', [`oci://${host}/web:1.0.0`]), entry('0.9.0', ['download?id=1'])];
    if (path.endsWith('index.yaml')) response.end(JSON.stringify({ apiVersion: 'v1', entries: { web } }));
    else if (!path.includes('manifests')) response.end(archive);
    else response.end(JSON.stringify({ layers: [{ mediaType: CHART_LAYER, digest: digestOf(archive) }] }));
  });
  const flags = '--repository-config other.yaml --repository-cache other';
  await succeeds(home.davit(`repo add acme ${url} ${flags}`));
  expect([listRepositories(), home.read('other/acme-charts.txt')]).toEqual([[], 'web\n']);
  for (const version of ['1.0.0', '0.9.0']) {
    await succeeds(home.davit(`pull acme/web --version ${version} -d ${version} --plain-http ${flags}`));
    expect(readFileSync(home.path(`${version}/web-1.0.0.tgz`))).toEqual(archive);
  }
});

test('an index can be merged, written as JSON and given a URL', async () => {
  const home = newHome({
    'old.yaml': 'apiVersion: v1\nentries:\n  web:\n  - {name: web, version: 0.9.0}\n  - {name: web, version: 1.0.0}\n',
    'site/a b/web-1.0.0.tgz': archiveOf('web', '1.0.0'),
    'site/junk.tgz': 'junk',
  });
  await indexRepository(home.path('site'), { merge: home.path('old.yaml'), json: true, url: 'https://x.test/c/' });
  expect(JSON.parse(home.read('site/index.yaml')).entries).toEqual({
    web: [
      expect.objectContaining({ version: '1.0.0', urls: ['https://x.test/c/a%20b/web-1.0.0.tgz'] }),
      { name: 'web', version: '0.9.0' },
    ],
  });
});

test('pull --untar neither overwrites nor leaves its folder', async () => {
  const home = newHome({ 'out/web/mine': 'mine' });
  const repo = await serveRepository(['web 1.0.0']);
  writeFiles(repo.folder, { 'bad.tgz': archiveOf('bad', '1.0.0', { '../../outside': 'x' }) });
  const options = { untar: true, destination: home.path('out') };
  await expect(pullChart(`${repo.url}/web-1.0.0.tgz`, options)).rejects.toThrow('already exists');
  await expect(pullChart(`${repo.url}/bad.tgz`, options)).rejects.toThrow("outside the chart's folder");
  await pullChart(`${repo.url}/web-1.0.0.tgz`, { ...options, untarDir: 'sub' });
  expect(readdirSync(home.path('out'), { recursive: true }).sort()).toEqual([
    'sub',
    'sub/web',
    'sub/web/Chart.yaml',
    'web',
    'web/mine',
  ]);
});

test.skipIf(!helm4)('show prints what Helm prints', async () => {
  const home = newHome({
    'full.tgz': archiveOf(
      'full',
      '1.0.0',
      {
        'values.yaml': '# note\na: 1\n',
        'ReadMe.md': 'hi\n',
        'crds/a.yaml': 'a: 1\n',
        'crds/b.yml': '---\nb: 1',
        'charts/sub/Chart.yaml': 'name: sub\nversion: 1.0.0',
        'charts/sub/crds/c.yaml': 'c: 1\n',
      },
      'appVersion: 1.10\nkeywords: []\ndependencies: [{name: sub}]',
    ),
    'bare.tgz': archiveOf('bare', '1.0.0'),
  });
  for (const line of ['chart full', 'values full', 'readme full', 'crds full', 'all full', 'all bare', 'values bare']) {
    const [ours, theirs] = await Promise.all([home.davit, home.helm].map((tool) => succeeds(tool(`show ${line}.tgz`))));
    expect(ours, line).toBe(theirs);
  }
});
