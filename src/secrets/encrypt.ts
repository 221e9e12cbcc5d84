import { randomBytes } from 'node:crypto';
import { DavitError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { Cipher } from './cipher.ts';
import { creationRuleFor, splitRecipients } from './creation-rule.ts';
import { needsSops, wrapDataKey } from './data-key.ts';
import type { EncryptOptions } from './options.ts';
import { withPrivateFile } from './private-file.ts';
import { DEFAULT_SCOPE, mapLeaves, scopeSetting } from './scope.ts';
import { readPlainFile, seal } from './sops-file.ts';
import { runSops } from './sops-program.ts';
import type { Branch, Format } from './tree.ts';
import { writeTree } from './write-tree.ts';

/** The release of sops whose format this is. */
const SOPS_VERSION = '3.9.0';
const DATA_KEY_BYTES = 32;

export function formatOf(file: string): Format {
  return file.endsWith('.json') ? 'json' : 'yaml';
}

export async function encryptText(text: string, file: string, options: EncryptOptions): Promise<string> {
  const format = formatOf(file);
  const documents = readPlainFile(text, file, format);
  const { settings, recipients, otherKeyTypes } = choose(file, options);
  checkScope(documents, settings, file);
  if (otherKeyTypes.length === 0) {
    const { metadata, cipher } = await newKeys(settings, recipients);
    return seal(documents, metadata, format, cipher);
  }
  const flags = Object.entries(settings).map(([name, value]) => `--${name.replaceAll('_', '-')}=${value}`);
  if (options.age?.length) flags.push(`--age=${recipients.join(',')}`);
  const args = [
    '--encrypt',
    `--filename-override=${file}`,
    `--input-type=${format}`,
    `--output-type=${format}`,
    ...flags,
  ];
  // sops gets the values with Helm's types made plain: it would read `yes` as a string.
  return withPrivateFile(
    'values',
    writeTree(documents, format),
    (path) => runSops({ args: [...args, path], file, keyTypes: otherKeyTypes }) ?? '',
  );
}

interface Choice {
  settings: JsonObject;
  recipients: string[];
  otherKeyTypes: string[];
}

/** Options come before SOPS_AGE_RECIPIENTS, and that before `.sops.yaml`. */
export function choose(file: string, options: EncryptOptions): Choice {
  const rule = creationRuleFor(file);
  const named = splitRecipients(options.age?.length ? options.age : [process.env.SOPS_AGE_RECIPIENTS ?? '']);
  const recipients = named.length > 0 ? named : (rule?.recipients ?? []);
  const otherKeyTypes = named.length > 0 ? [] : (rule?.otherKeyTypes ?? []);
  if (recipients.some(needsSops)) otherKeyTypes.push('SSH or plugin age');
  if (recipients.length + otherKeyTypes.length === 0) {
    throw new DavitError('secret', 'no key is named to encrypt to', {
      at: { file },
      hint: 'pass --age age1…, set SOPS_AGE_RECIPIENTS, or add a matching rule to .sops.yaml; `davit secret keygen` makes a key',
    });
  }
  const scope =
    scopeSetting({
      encrypted_regex: options.encryptedRegex,
      unencrypted_regex: options.unencryptedRegex,
      encrypted_suffix: options.encryptedSuffix,
      unencrypted_suffix: options.unencryptedSuffix,
    }) ?? scopeSetting(rule?.settings ?? {});
  const settings: JsonObject = scope ? Object.fromEntries([scope]) : { ...DEFAULT_SCOPE };
  if (options.macOnlyEncrypted || rule?.settings.mac_only_encrypted === true) settings.mac_only_encrypted = true;
  return { settings, recipients, otherKeyTypes };
}

export async function newKeys(
  settings: JsonObject,
  recipients: readonly string[],
): Promise<{ metadata: JsonObject; cipher: Cipher }> {
  const key = randomBytes(DATA_KEY_BYTES);
  const age = await Promise.all(recipients.map((recipient) => wrapDataKey(key, recipient)));
  return { metadata: { age, lastmodified: '', mac: '', ...settings, version: SOPS_VERSION }, cipher: new Cipher(key) };
}

/** A misspelt pattern would give a file that looks encrypted and hides nothing. */
function checkScope(documents: readonly Branch[], settings: JsonObject, file: string): void {
  const seen = new Set<boolean>();
  mapLeaves(documents, settings, (node, _path, isSecret) => {
    if (node.kind === 'leaf') seen.add(isSecret);
    return node;
  });
  if (seen.has(true) || seen.size === 0) return;
  throw new DavitError('secret', `${scopeSetting(settings)?.join(' ')} would leave every value in clear text`, {
    at: { file },
    hint: 'change it so that it covers the secret keys',
  });
}
