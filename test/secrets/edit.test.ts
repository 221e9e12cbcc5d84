import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { decryptSecretFile, editSecretFile, encryptSecretFile } from '../../src/secrets/api.ts';
import { scratch } from '../support/files.ts';
import { useKey } from './keys.ts';

useKey();

async function encryptedFile() {
  const file = join(scratch({ 'f.yaml': 'a: old\n' }), 'f.yaml');
  await encryptSecretFile(file, { inPlace: true });
  return file;
}

const typing = (text) => async (path) => writeFileSync(path, text);

test('the plain text is private, and is removed with what the editor left', async () => {
  const file = await encryptedFile();
  let folder: string;
  const edit = async (path) => {
    folder = dirname(path);
    expect([statSync(folder).mode & 0o777, statSync(path).mode & 0o777]).toEqual([0o700, 0o600]);
    writeFileSync(`${path}~`, 'backup');
    writeFileSync(path, 'a: new\n');
  };
  expect(await editSecretFile(file, { edit })).toBe(true);
  expect(existsSync(folder)).toBe(false);
  expect(readdirSync(dirname(file))).toEqual(['f.yaml']);
  expect(await decryptSecretFile(file)).toBe('a: new\n');
});

test('no change writes nothing', async () => {
  const file = await encryptedFile();
  const before = readFileSync(file, 'utf8');
  expect(await editSecretFile(file, { edit: async () => {} })).toBe(false);
  expect(readFileSync(file, 'utf8')).toBe(before);
});

test('a mistake can be corrected at once', async () => {
  const file = await encryptedFile();
  const attempts = ['a: [new', 'a: [new]'];
  await editSecretFile(file, { edit: (path) => typing(attempts.shift())(path), retry: async () => true });
  expect(await decryptSecretFile(file)).toBe('a:\n    - new\n');
});

test.each([
  ['a mistake', typing('a: [my long edit')],
  ['a crash of the editor', (path) => typing('a: [my long edit')(path).then(() => Promise.reject(new Error('crash')))],
])('after %s, the next edit goes on from an encrypted draft', async (_, edit) => {
  const file = await encryptedFile();
  await expect(editSecretFile(file, { edit })).rejects.toMatchObject({ hint: expect.stringContaining('f.yaml.draft') });
  expect(readFileSync(`${file}.draft`, 'utf8')).not.toContain('my long edit');
  expect(await decryptSecretFile(file)).toBe('a: old\n');

  await editSecretFile(file, { edit: (path) => typing(`${readFileSync(path, 'utf8')}]`)(path) });
  expect(await decryptSecretFile(file)).toBe('a:\n    - my long edit\n');
  expect(existsSync(`${file}.draft`)).toBe(false);
});

test("someone else's change is not overwritten, and neither edit is lost", async () => {
  const file = await encryptedFile();
  const edit = async (path) => {
    writeFileSync(path, 'a: mine\n');
    await editSecretFile(file, { edit: typing('a: theirs\n') });
  };
  await expect(editSecretFile(file, { edit })).rejects.toThrow('changed by someone else');
  await expect(editSecretFile(file, { edit })).rejects.toThrow('earlier version');
  expect(await decryptSecretFile(file)).toBe('a: theirs\n');
  expect(await decryptSecretFile(`${file}.draft`)).toContain('a: mine');
});
