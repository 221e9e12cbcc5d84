import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/files.ts';
import { davit, startDavit } from '../support/run.ts';

async function withNewKey(files) {
  const cwd = scratch(files);
  const env = {
    XDG_CONFIG_HOME: cwd,
    XDG_RUNTIME_DIR: join(cwd, 'run'),
    SOPS_AGE_KEY_FILE: '',
    SOPS_AGE_RECIPIENTS: '',
  };
  mkdirSync(env.XDG_RUNTIME_DIR);
  const recipient = (await davit(['secret', 'keygen'], { cwd, env })).stdout.trim();
  return { cwd, env, recipient };
}

test('keygen, encrypt, edit and decrypt', async () => {
  const { cwd, env, recipient } = await withNewKey({ "it's $a.yaml": 'password: old\n' });
  const secret = (...args) =>
    davit(['secret', ...args, "it's $a.yaml"], { cwd, env: { ...env, SOPS_EDITOR: 'sed -i.bak s/old/new/' } });
  expect(recipient).toMatch(/^age1\w{58}$/);
  expect(statSync(join(cwd, 'sops/age/keys.txt')).mode & 0o777).toBe(0o600);

  expect(await secret('encrypt', '-i')).toMatchObject({ code: 1, stderr: expect.stringContaining('--age') });
  expect(await secret('encrypt', '-i', '--age', recipient)).toMatchObject({ code: 0, stdout: '' });
  expect(readFileSync(join(cwd, "it's $a.yaml"), 'utf8')).toContain('password: ENC[');
  await davit(['secret', 'keygen'], { cwd, env });
  expect(await secret('edit')).toMatchObject({ code: 0 });
  expect(await secret('decrypt')).toMatchObject({ code: 0, stdout: 'password: new\n' });
});

test.each(['SIGTERM', 'SIGHUP'])('%s during an edit leaves a draft and no plain text', async (signal) => {
  const { cwd, env, recipient } = await withNewKey({
    'editor.sh': 'echo "a: typed" > "$1"; echo ready; exec sleep 30',
  });
  const editing = startDavit(['secret', 'edit', 'new.yaml', '--age', recipient], {
    cwd,
    env: { ...env, SOPS_EDITOR: 'sh editor.sh' },
  });
  await expect.poll(() => editing.output.stdout, { timeout: 20_000 }).toContain('ready');
  editing.child.kill(signal);
  expect((await editing.done).stderr).toContain('new.yaml.draft');
  expect(readdirSync(env.XDG_RUNTIME_DIR)).toEqual([]);
  expect((await davit(['secret', 'decrypt', 'new.yaml.draft'], { cwd, env })).stdout).toContain('a: typed');
});
