import { join } from 'node:path';
import { Decrypter } from 'age-encryption';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { decryptText, decryptValues } from '../../src/secrets/decrypt.ts';
import { encryptText } from '../../src/secrets/encrypt.ts';
import { isEncrypted } from '../../src/secrets/is-encrypted.ts';
import { readValue, readValueDocuments } from '../../src/yaml/read.ts';
import { writeJsonAsYaml } from '../../src/yaml/write.ts';
import { scratch } from '../support/files.ts';
import { anyData } from '../yaml/arbitraries.ts';
import { key, otherKey, useKey } from './keys.ts';

useKey();

const PLAIN = '# note\nuser: admin\npin: 1234567\nenabled: true\nhost_unencrypted: db\n';
const encrypted = (options = {}) => encryptText(PLAIN, 'f.yaml', options);

test('gives the values, and the texts to mask', async () => {
  const text = await encrypted();
  expect(text).not.toMatch(/# note|admin|1234567/);
  expect(isEncrypted(readValue(text))).toBe(true);
  expect(isEncrypted(readValue('sops: {enabled: true}'))).toBe(false);
  for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`, `---\n${text}---\n`]) {
    expect(await decryptValues(saved, 'f')).toEqual({
      documents: [readValue(PLAIN)],
      secrets: ['admin', '1234567', '1.234567e+06'],
    });
  }
});

test('encrypting never changes what a chart reads', async () => {
  const data = JSON.parse(JSON.stringify(fc.sample(anyData, { seed: 4, numRuns: 400 })));
  const generated = writeJsonAsYaml({ data }).replaceAll('"<<":', 'merge:');
  for (const text of [generated, 'a: &a {b: yes, c: 0644, d: 2024-01-02}\ne:\n  <<: *a\n---\n80: !!str 1']) {
    const { documents } = await decryptValues(await encryptText(text, 'f.yaml', {}), 'f');
    expect(documents).toEqual(readValueDocuments(text));
  }
});

test('keeps every comment, encrypted', async () => {
  const plain = '# c1\na: # c2\n  # c3\n  b: "#" # c4\n  # c5\nl:\n- x # c6\n# c7\n- k: | # c8\n    # text\n# c9\n';
  const text = await encryptText(plain, 'f.yaml', {});
  expect(text).not.toContain('# ');
  expect(await decryptText(text, 'f')).toBe(
    "# c1\n# c2\na:\n    # c3\n    # c4\n    b: '#'\n    # c5\nl:\n    # c6\n    - x\n    # c7\n    - # c8\n      k: |\n        # text\n# c9\n",
  );
});

test.each([
  ['a changed clear value', (text) => text.replace(': db', ': evil'), 'MAC does not match'],
  ['a removed value', (text) => text.replace(/^pin.*\n/m, ''), 'MAC does not match'],
  ['a changed time', (text) => text.replace(/(lastmodified: ")\d/, '$13'), 'MAC does not match'],
  ['a flipped MAC setting', (text) => `${text}    mac_only_encrypted: true\n`, 'MAC does not match'],
  ['an added value', (text) => `extra: 1\n${text}`, 'extra was added, moved or changed'],
  ['a renamed key', (text) => text.replace('user:', 'name:'), 'name was added, moved or changed'],
  ['a cut tag', (text) => text.replace(/(^user.*tag:.{8})[^,]*/m, '$1'), 'user was added, moved or changed'],
  ['a plain file', () => PLAIN, 'not encrypted'],
])('refuses %s', async (_, change, message) => {
  await expect(decryptValues(change(await encrypted()), 'f')).rejects.toMatchObject({
    code: 'secret',
    message: expect.stringContaining(message),
  });
});

test('a file that is cut short anywhere is never taken for plain values', async () => {
  const lines = (await encrypted()).split('\n');
  for (let count = 2; count <= lines.findIndex((line) => line.includes('mac:')); count++) {
    const cut = lines.slice(0, count).join('\n');
    expect(isEncrypted(readValue(cut))).toBe(true);
    await expect(decryptValues(cut, 'f')).rejects.toThrow('not the whole sops section');
  }
  expect(isEncrypted(new Map([['forAnOperator', readValue(lines.join('\n'))]]))).toBe(false);
});

test('finds the key wherever SOPS does', async () => {
  const text = await encrypted();
  const folder = scratch({ 'sops/age/keys.txt': `${otherKey.keyFileText}\r\n${key.keyFileText}` });
  const file = join(folder, 'sops/age/keys.txt');
  vi.stubEnv('SOPS_AGE_KEY', otherKey.keyFileText);
  await expect(decryptText(text, 'f')).rejects.toMatchObject({
    message: 'none of your age keys opens the file',
    details: [`encrypted to ${key.recipient}`, 'tried SOPS_AGE_KEY'],
  });
  const command = `test "$SOPS_AGE_RECIPIENT" = ${key.recipient} && cat ${file}`;
  for (const [name, value] of Object.entries({
    SOPS_AGE_KEY_FILE: file,
    SOPS_AGE_KEY_CMD: command,
    XDG_CONFIG_HOME: folder,
  })) {
    vi.stubEnv(name, value);
    expect(await decryptText(text, 'f')).toBe(PLAIN);
    vi.stubEnv(name, '/nonexistent');
  }
});

test('tries first the entry that names one of the keys, and then the others', async () => {
  const text = await encrypted({ age: [otherKey.recipient, key.recipient] });
  vi.stubEnv('SOPS_AGE_KEY', `AGE-SECRET-KEY-1DAMAGED\n${key.keyFileText}`);
  const tries = vi.spyOn(Decrypter.prototype, 'decrypt');
  onTestFinished(() => tries.mockRestore());
  expect(await decryptText(text, 'f')).toBe(PLAIN);
  expect(tries).toHaveBeenCalledTimes(1);
  expect(await decryptText(text.replace(key.recipient, 'age1renamed'), 'f')).toBe(PLAIN);
});

test('says when a key needs sops', async () => {
  const text = (await encrypted()).replace('    age:', '    pgp:');
  vi.stubEnv('PATH', '/nonexistent');
  await expect(decryptText(text, 'f')).rejects.toThrow('pgp keys need the sops program');
});

test.each([
  ['a: 1\na: 2', {}, 'repeated'],
  ['- a', {}, 'not a map'],
  ['# nothing', {}, 'no values'],
  ['sops: {mac: x}', {}, 'already encrypted'],
  ['a: !!binary /w==', {}, 'not text'],
  ['a: 1', { encryptedRegex: '^b$' }, 'every value in clear'],
  ['a: 1', { encryptedRegex: '(' }, 'not a regular expression'],
  ['a: 1', { encryptedRegex: 'a', encryptedSuffix: 'a' }, 'cannot be used together'],
  ['a: 1', { age: ['AGE-SECRET-KEY-1ABC'] }, /^a recipient is not an age public key$/],
])('refuses to encrypt %j with %j', async (text, options, message) => {
  await expect(encryptText(text, 'f.yaml', options)).rejects.toThrow(message);
});
