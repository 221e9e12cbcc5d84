import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/base/hash.ts';
import {
  addRepository,
  buildDependencies,
  listDependencies,
  packageChart,
  pushChart,
  resolveChart,
  updateDependencies,
} from '../../src/index.ts';
import { writeFiles } from '../support/files.ts';
import { dockerRegistry, helm4 } from '../support/tools.ts';
import { archiveOf, filesIn, newHome, serve, serveRepository, startRegistry, succeeds } from './support.ts';

const definition = (name, dependencies = []) =>
  JSON.stringify({ apiVersion: 'v2', name, version: '1.0.0', dependencies });
const vendored = (home) => readdirSync(home.path('app/charts')).sort();
const depend = (home, ...dependencies) =>
  writeFiles(home.folder, { 'app/Chart.yaml': definition('app', dependencies) });

test.skipIf(!helm4 || !dockerRegistry)("Helm and davit build from each other's Chart.lock", async () => {
  const home = newHome({
    'lib/Chart.yaml': definition('lib'),
    'app/charts/own/Chart.yaml': definition('own'),
    'queue.tgz': archiveOf('queue', '1.1.0+a'),
  });
  const repo = await serveRepository(['db 1.0.0', 'db 1.5.0', 'db 2.0.0', 'cache 1.0.0'], { login: 'ann:x' });
  const registry = await startRegistry();
  await addRepository('acme', repo.url, { username: 'ann', password: 'x' });
  await pushChart(home.path('queue.tgz'), registry.url, { plainHttp: true });
  const imports = ['data', { parent: 'p', child: 'c' }];
  depend(
    home,
    { name: 'db', version: '>=1 <2', repository: '@acme', condition: 'db.é', tags: ['a&b'], 'import-values': imports },
    { name: 'db', version: '^2', repository: 'alias:acme', alias: 'db2', enabled: true, tags: [] },
    { name: 'cache', version: '*', repository: `${repo.url}/` },
    { name: 'queue', version: '1.x', repository: registry.url },
    { name: 'lib', version: '1.x', repository: 'file://../lib' },
    { name: 'own', version: '1.x' },
  );
  const expected = ['cache-1.0.0.tgz', 'db-1.5.0.tgz', 'db-2.0.0.tgz', 'lib-1.0.0.tgz', 'own', 'queue-1.1.0+a.tgz'];
  const locks = [];
  for (const [writer, reader] of [
    [home.helm, home.davit],
    [home.davit, home.helm],
  ]) {
    rmSync(home.path('app/Chart.lock'), { force: true });
    await succeeds(writer('dependency update app --plain-http'));
    locks.push(home.read('app/Chart.lock').replace(/generated.*/, ''));
    for (const name of expected) if (name !== 'own') rmSync(home.path(`app/charts/${name}`));
    await succeeds(reader('dependency build app --plain-http'));
    expect(vendored(home)).toEqual(expected);
  }
  expect(locks[1]).toBe(locks[0]);
});

test('build keeps to the lock, update moves on, and a stale lock names the command to run', async () => {
  const home = newHome();
  const app = home.path('app');
  const repo = await serveRepository(['db 1.0.0']);
  depend(home, { name: 'db', version: '^1', repository: repo.url });
  await expect(packageChart(app)).rejects.toMatchObject({ hint: `run davit dependency build ${app}` });
  expect((await listDependencies(app))[0].status).toBe('missing');
  expect((await resolveChart(app, { dependencyUpdate: true })).subcharts).toHaveLength(1);

  const lock = home.read('app/Chart.lock');
  await updateDependencies(app);
  expect(home.read('app/Chart.lock')).toBe(lock);
  await repo.publish('db', '1.1.0');
  await buildDependencies(app);
  expect(vendored(home)).toEqual(['db-1.0.0.tgz']);
  await updateDependencies(app);
  expect(vendored(home)).toEqual(['db-1.1.0.tgz']);

  repo.stop();
  rmSync(home.path('app/charts'), { recursive: true });
  await buildDependencies(app);
  expect((await listDependencies(app))[0].status).toBe('ok');

  depend(home, { name: 'db', version: '^2', repository: repo.url });
  expect((await listDependencies(app))[0].status).toBe('wrong version');
  await expect(buildDependencies(app)).rejects.toMatchObject({ hint: `run: davit dependency update ${app}` });
});

test('a failed update changes nothing, and a good one removes only what it fetched before', async () => {
  const home = newHome({ 'app/charts/mine-1.0.0.tgz': archiveOf('mine', '1.0.0') });
  const app = home.path('app');
  const repo = await serveRepository(['db 1.0.0', 'cache 1.0.0']);
  const [db, cache] = ['db', 'cache'].map((name) => ({ name, version: '*', repository: repo.url }));
  depend(home, db, cache);
  await updateDependencies(app);
  const before = [vendored(home), home.read('app/Chart.lock')];

  await repo.publish('db', '2.0.0');
  await repo.publish('cache', '2.0.0');
  rmSync(join(repo.folder, 'cache-2.0.0.tgz'));
  await expect(updateDependencies(app)).rejects.toThrow('404');
  expect([vendored(home), home.read('app/Chart.lock')]).toEqual(before);

  depend(home, db);
  const events = [];
  await updateDependencies(app, { onProgress: (event) => events.push(event) });
  expect(vendored(home)).toEqual(['db-2.0.0.tgz', 'mine-1.0.0.tgz']);
  expect(events.at(-1).message).toContain('mine-1.0.0.tgz is not a listed dependency');

  depend(home);
  await updateDependencies(app);
  expect([vendored(home), existsSync(home.path('app/Chart.lock'))]).toEqual([['mine-1.0.0.tgz'], false]);
});

test('an update repairs a lock with a merge conflict, and archives that were cut short', async () => {
  const home = newHome({
    'app/Chart.lock': 'dependencies:\n<<<<<<< HEAD\n- name: db\n=======\n',
    'app/charts/db-1.0.0.tgz': archiveOf('db', '1.0.0').subarray(0, 40),
    'app/charts/db-1.1.0.tgz': '',
  });
  const app = home.path('app');
  depend(home, { name: 'db', version: '^1', repository: (await serveRepository(['db 1.1.0'])).url });
  await expect(buildDependencies(app)).rejects.toThrow('Chart.lock cannot be read');
  await updateDependencies(app);
  expect(vendored(home)).toEqual(['db-1.1.0.tgz']);
  expect((await listDependencies(app))[0].status).toBe('ok');
});

test('build keeps to a lock that .helmignore names, and warns of what will be missing', async () => {
  const home = newHome({
    'app/.helmignore': '*.lock\n*.tgz\n',
    'lib/Chart.yaml': definition('lib', [{ name: 'inner', version: '1.x', repository: 'file://../inner' }]),
  });
  const repo = await serveRepository(['db 1.0.0']);
  depend(home, { name: 'db', version: '^1', repository: repo.url }, { name: 'lib', repository: 'file://../lib' });
  await updateDependencies(home.path('app'));
  await repo.publish('db', '1.1.0');
  const { stderr } = await home.davit('dependency build app');
  expect(vendored(home)).toEqual(['db-1.0.0.tgz', 'lib-1.0.0.tgz']);
  expect(stderr).toContain('first run davit dependency build lib');
  expect(stderr).toContain('.helmignore leaves out charts/db-1.0.0.tgz');
});

test('a password is not sent to several hosts', async () => {
  const home = newHome();
  const repos = [await serveRepository(['a 1.0.0'], { login: 'ann:x' }), await serveRepository(['b 1.0.0'])];
  const [a, b] = repos.map(({ url }, index) => ({ name: 'ab'[index], version: '*', repository: url }));
  const update = () => updateDependencies(home.path('app'), { username: 'ann', password: 'x' });
  depend(home, a, b);
  await expect(update()).rejects.toThrow('several hosts');
  expect(repos.flatMap(({ seen }) => seen)).toEqual([]);
  depend(home, a);
  expect(await update()).toMatchObject([{ name: 'a', version: '1.0.0' }]);
});

test("a chart of apiVersion v1 uses requirements.lock, also with Helm 2's digest", async () => {
  const requirements = '{"dependencies":[{"name":"lib","version":"1.x","repository":"file://../lib"}]}';
  const home = newHome({
    'lib/Chart.yaml': definition('lib'),
    'app/Chart.yaml': 'apiVersion: v1\nname: app\nversion: 1.0.0\n',
    'app/requirements.yaml': requirements,
  });
  await updateDependencies(home.path('app'));
  const lock = home.read('app/requirements.lock').replace(/sha256:.*/, `sha256:${sha256(requirements)}`);
  writeFiles(home.folder, { 'app/requirements.lock': lock });
  expect(await buildDependencies(home.path('app'))).toMatchObject([{ version: '1.0.0' }]);
  expect(existsSync(home.path('app/Chart.lock'))).toBe(false);
});

test.each([
  [{ name: 'x', repository: '@nope' }, 'no repository named "nope"'],
  [{ name: 'x', repository: 'stable' }, 'is not a URL'],
  [{ name: 'x', repository: 'file://../x' }, 'there is no chart at'],
  [{ name: 'x' }, 'is not in charts/'],
  [{ name: 'lib', version: '2.x', repository: 'file://../lib' }, 'has no version 2.x'],
])('refuses the dependency %j', async (dependency, message) => {
  const home = newHome({ 'lib/Chart.yaml': definition('lib') });
  depend(home, dependency);
  await expect(updateDependencies(home.path('app'))).rejects.toThrow(message);
});

test('a file:// chart of another name is packed with a warning, and works once its parent is a subchart', async () => {
  const home = newHome({
    'lib/Chart.yaml': definition('lib'),
    'lib/templates/a.yaml': 'kind: FromLib',
    'app/charts/lib-0.9.0.tgz': archiveOf('lib', '0.9.0'),
    'top/Chart.yaml': definition('top', [{ name: 'app', version: '1.x', repository: 'file://../app' }]),
  });
  depend(home, { name: 'other', version: '1.x', repository: 'file://../lib' });
  const updated = await home.davit('dependency update app');
  expect(updated).toMatchObject({ code: 0, stderr: expect.stringContaining('write name: lib, and alias: other') });
  expect(vendored(home)).toEqual(['lib-1.0.0.tgz']);
  expect((await home.davit('render top --dependency-update')).stdout).toContain('kind: FromLib');
});

test('an update passes over a version that the index has no URL for, and refuses a chart of another name', async () => {
  const entries = {
    db: [{ version: '1.1.0' }, { version: '1.0.0', urls: ['db.tgz'] }],
    other: [{ version: '1.0.0', urls: ['db.tgz'] }],
  };
  const home = newHome({
    'www/index.yaml': JSON.stringify({ apiVersion: 'v1', entries }),
    'www/db.tgz': archiveOf('db', '1.0.0'),
  });
  const { url: repository } = await serve(filesIn(home.path('www')));
  const update = (name, version) => {
    depend(home, { name, version, repository });
    return updateDependencies(home.path('app'));
  };
  expect(await update('db', '1.x')).toMatchObject([{ version: '1.0.0' }]);
  await expect(update('db', '1.1.0')).rejects.toThrow('has no URL for db 1.1.0');
  await expect(update('other', '1.x')).rejects.toThrow('is named db');
});

test('an update fetches an index once for all its charts, and a chart once for all its aliases', async () => {
  const home = newHome();
  const names = Array.from({ length: 20 }, (_, n) => `app${n}`);
  const repo = await serveRepository(names.map((name) => `${name} 1.0.0`));
  const from = { version: '1.x', repository: repo.url };
  const aliased = ['a', 'b'].map((alias) => ({ ...from, name: 'app0', alias }));
  depend(home, ...aliased, ...names.map((name) => ({ ...from, name })));
  const locked = await updateDependencies(home.path('app'));
  expect(locked.map(({ name }) => name)).toEqual(['app0', 'app0', ...names]);
  const expected = ['/index.yaml', ...names.map((name) => `/${name}-1.0.0.tgz`)];
  expect(repo.seen.map(({ path }) => path).sort()).toEqual(expected.sort());

  await repo.publish('app0', '1.1.0');
  expect(await updateDependencies(home.path('app'))).toContainEqual({ ...from, name: 'app0', version: '1.1.0' });
});
