import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startSandbox } from '../../src/sandbox/api.ts';
import { scratch } from '../support/files.ts';
import { run } from '../support/run.ts';

const root = join(import.meta.dirname, '../..');
const work = scratch({}, afterAll);
const clone = join(work, 'clone');
const NPM_ENV = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_update_notifier: 'false' };

async function succeed(program, args, { cwd = work, env = {} } = {}) {
  const { code, stdout, stderr } = await run(program, args, { cwd, env: { ...NPM_ENV, ...env } });
  expect(code, `${stdout}${stderr}`).toBe(0);
  return stdout;
}

// A repository of the files as they are now, with nothing installed or built.
beforeAll(async () => {
  const filter = (path) => !['.git', 'node_modules', 'dist'].includes(relative(root, path));
  cpSync(root, clone, { recursive: true, filter });
  const git = (...args) =>
    succeed('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: clone,
      env: { GIT_CONFIG_GLOBAL: '/dev/null' },
    });
  await git('init');
  await git('add', '--all');
  await git('commit', '--message', 'Everything');
});

test("the demo sets up a fresh clone, and leaves the user's kubeconfig alone", async () => {
  const home = scratch({ config: 'not a kubeconfig' });
  const shown = await succeed('npm', ['run', 'demo'], { cwd: clone, env: { KUBECONFIG: join(home, 'config') } });
  expect(shown).toMatch(/davit deploy.*davit plan.*\+.*Ahoy.*davit uninstall.*The sandbox is stopped/s);
  expect(readdirSync(home)).toEqual(['config']);
  expect(readFileSync(join(home, 'config'), 'utf8')).toBe('not a kubeconfig');
});

describe('installed outside the checkout', () => {
  let kubeconfig = '';
  beforeAll(async () => {
    const tarball = await succeed('npm', ['pack', '--silent', '--pack-destination', work], { cwd: clone });
    const sources = { tarball: join(work, tarball.trim()), git: `git+${pathToFileURL(clone)}` };
    for (const [name, source] of Object.entries(sources)) {
      await succeed('npm', ['install', '--global', '--prefix', join(work, name), source]);
    }
    cpSync(join(clone, 'charts-examples'), join(work, 'charts'), { recursive: true });
    rmSync(clone, { recursive: true });
    const sandbox = await startSandbox();
    kubeconfig = sandbox.kubeconfig;
    return sandbox.stop;
  }, 300_000);

  test.each([
    ['tarball', 'web', 'port-forward'],
    ['git', 'postgres', 'PostgreSQL is at'],
  ])('from a %s source, it deploys the example %s', async (source, chart, notes) => {
    const env = { KUBECONFIG: kubeconfig, DAVIT_CACHE_HOME: join(work, 'cache') };
    const davit = (...args) =>
      succeed(join(work, source, 'bin/davit'), [...args, 'app', `charts/${chart}`, '-n', source], { env });
    expect(await davit('deploy', '--create-namespace')).toContain(notes);
    await davit('plan', '--exit-code');
  });
});
