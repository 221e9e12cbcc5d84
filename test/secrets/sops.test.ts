import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { decryptText, decryptValues } from '../../src/secrets/decrypt.ts';
import { editFile } from '../../src/secrets/edit.ts';
import { encryptText } from '../../src/secrets/encrypt.ts';
import { readJson, readValueDocuments } from '../../src/yaml/read.ts';
import { scratch } from '../support/files.ts';
import { run } from '../support/run.ts';
import { sops } from '../support/tools.ts';
import { key, otherKey, useKey } from './keys.ts';

useKey();

const YAML = `# head
user: admin
base: &base
  # open
  password: "pä ß: #1" # inline
  empty: ""
  # foot
merged:
  <<: *base
  numbers: [1, -2.5, 1e21, 1e-7, 9007199254740993, true, null]
list:
  # first
  - one
  - password: |
      two
      lines
    nested: [[], {}]
clear_unencrypted:
  # visible
  mixed: [1.0, 1e21, false, "yes", "two\\nlines"]
---
password: second
`;
const JSON_TEXT = '{"password": "a\\u0001<😀", "n": [1, 2.5, 12345678901234567890], "x_unencrypted": 9007199254740993}';

async function runSops(folder, ...args) {
  const { code, stdout, stderr } = await run(sops, args, { cwd: folder });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

function withRule(rule, files) {
  const folder = scratch({ ...files, '.sops.yaml': JSON.stringify({ creation_rules: [rule].flat() }) });
  vi.stubEnv('SOPS_AGE_RECIPIENTS', undefined);
  vi.stubEnv('SOPS_CONFIG', join(folder, '.sops.yaml'));
  return folder;
}

const sealedKeys = (text) => text.match(/\w+(?="?: "?ENC\[)/g);

describe.skipIf(!sops)('with real sops', () => {
  test.each([
    ['f.yaml', {}],
    ['f.yaml', { encrypted_regex: '(?i)^PASS' }],
    ['f.yaml', { unencrypted_regex: '^(user|list)$' }],
    ['f.yaml', { encrypted_suffix: 'word' }],
    ['f.yaml', { unencrypted_suffix: 'st' }],
    ['f.yaml', { encrypted_regex: 'password', mac_only_encrypted: true }],
    ['f.yaml', { encrypted_comment_regex: 'head|first' }],
    ['f.yaml', { unencrypted_comment_regex: 'head|first' }],
    ['f.json', {}],
  ])('%s with %j goes both ways', async (name, rule) => {
    const plain = name === 'f.json' ? JSON_TEXT : YAML;
    const folder = withRule({ age: key.recipient, ...rule }, { [name]: plain });
    const file = join(folder, name);

    const theirs = await runSops(folder, 'encrypt', name);
    expect((await decryptValues(theirs, file)).documents).toEqual(readValueDocuments(plain));
    expect(await decryptText(theirs, file)).not.toContain('ENC[');

    const ours = await encryptText(plain, file, {});
    expect(sealedKeys(ours)).toEqual(sealedKeys(theirs));
    writeFileSync(file, ours);
    const decrypted = await runSops(folder, 'decrypt', name);
    expect(readValueDocuments(decrypted)).toEqual(readValueDocuments(plain));
    expect(new Set(decrypted.match(/# \w+/g))).toEqual(new Set(plain.match(/# \w+/g)));
  });

  test('reads times, and edits only the lines that change', async () => {
    const folder = scratch({
      'f.yaml': '# c\na: 2024-01-02\nb:\n  - c: old\n    d: kept\nt_unencrypted: 2024-01-02\n',
    });
    const before = await runSops(folder, 'encrypt', 'f.yaml');
    const file = join(folder, 'f.yaml');
    writeFileSync(file, before);
    await editFile(file, {
      edit: async (path) => writeFileSync(path, readFileSync(path, 'utf8').replace('old', 'new')),
    });
    const time = '2024-01-02T00:00:00Z';
    expect(readJson(await runSops(folder, 'decrypt', file))).toEqual({
      a: time,
      b: [{ c: 'new', d: 'kept' }],
      t_unencrypted: time,
    });
    const changed = readFileSync(file, 'utf8')
      .split('\n')
      .filter((line) => !before.includes(line));
    expect(changed.map((line) => /\w+/.exec(line)[0]).filter((name) => name !== 'lastmodified')).toEqual([
      'a',
      'c',
      't_unencrypted',
      'mac',
    ]);
  });

  test('picks the first matching creation rule, with all its recipients', async () => {
    const rules = [
      { path_regex: '^dev/', age: otherKey.recipient },
      { path_regex: '^prod/.*\\.yaml$', key_groups: [{ age: [otherKey.recipient, key.recipient] }] },
    ];
    const folder = withRule(rules, {});
    const { sops: metadata } = readJson(await encryptText('a: 1', join(folder, 'prod/f.yaml'), {}));
    expect(metadata.age.map(({ recipient }) => recipient)).toEqual([otherKey.recipient, key.recipient]);
    await expect(encryptText('a: 1', join(folder, 'f.yaml'), {})).rejects.toThrow('no key is named');
  });

  test('leaves several key groups to sops', async () => {
    const folder = withRule(
      { key_groups: [{ age: [key.recipient] }, { age: [otherKey.recipient] }], mac_only_encrypted: true },
      {},
    );
    vi.stubEnv('PATH', dirname(sops));
    const text = await encryptText('a: hidden\nb_unencrypted: yes', join(folder, 'f.yaml'), {});
    await expect(decryptValues(text, 'f')).rejects.toThrow("sops failed to use the file's key_groups keys");
    vi.stubEnv('SOPS_AGE_KEY', key.keyFileText + otherKey.keyFileText);
    expect(await decryptValues(text, 'f')).toEqual({
      documents: readValueDocuments('a: hidden\nb_unencrypted: true'),
      secrets: ['hidden'],
    });
  });
});
