import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { DavitError, messageOf } from '../base/errors.ts';
import { readUserFile } from '../base/text.ts';

export interface SecretKey {
  /** The public key, `age1…`, which files are encrypted to. */
  recipient: string;
  /** The private key, as `age-keygen` writes it. */
  keyFileText: string;
}

export interface KeySource {
  name: string;
  text: string;
}

function defaultKeyFile(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  const usual =
    process.platform === 'darwin' ? join(homedir(), 'Library/Application Support') : join(homedir(), '.config');
  return join((process.platform === 'win32' ? APPDATA : XDG_CONFIG_HOME) || usual, 'sops', 'age', 'keys.txt');
}

/** The places where SOPS looks for age keys. Each is read only when the earlier ones did not do. */
export function* keySources(recipients: readonly string[]): Generator<KeySource> {
  const { SOPS_AGE_KEY, SOPS_AGE_KEY_FILE, SOPS_AGE_KEY_CMD } = process.env;
  if (SOPS_AGE_KEY) yield { name: 'SOPS_AGE_KEY', text: SOPS_AGE_KEY };
  for (const file of [SOPS_AGE_KEY_FILE, defaultKeyFile()]) {
    if (file && existsSync(file)) yield { name: file, text: readUserFile(file).toString() };
    else if (file && file === SOPS_AGE_KEY_FILE) yield { name: `${file} (which does not exist)`, text: '' };
  }
  if (!SOPS_AGE_KEY_CMD) return;
  for (const recipient of recipients) yield runKeyCommand(SOPS_AGE_KEY_CMD, recipient);
}

function runKeyCommand(command: string, recipient: string): KeySource {
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const env = { ...process.env, SOPS_AGE_RECIPIENT: recipient };
  const { stdout, status } = spawnSync(command, { shell: true, env, encoding: 'utf8' });
  return status === 0
    ? { name: 'SOPS_AGE_KEY_CMD', text: stdout }
    : { name: 'SOPS_AGE_KEY_CMD (which failed)', text: '' };
}

export async function generateSecretKey(): Promise<SecretKey> {
  const age = await import('age-encryption');
  const identity = await age.generateX25519Identity();
  const recipient = await age.identityToRecipient(identity);
  return {
    recipient,
    keyFileText: `# created: ${new Date().toISOString()}\n# public key: ${recipient}\n${identity}\n`,
  };
}

/** Adds a key to a key file, by default the one that SOPS reads, and gives that file's path. Earlier keys stay. */
export function saveSecretKey(
  key: SecretKey,
  file: string = process.env.SOPS_AGE_KEY_FILE || defaultKeyFile(),
): string {
  const exists = existsSync(file);
  const isKeyLine = (line: string): boolean => /^\s*(?:#|AGE-|$)/.test(line);
  if (exists && !readUserFile(file).toString().split('\n').every(isKeyLine)) {
    throw new DavitError('secret', `${file} is not a plain list of age keys`, {
      hint: 'name another file with --output',
    });
  }
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, `${exists ? '\n' : ''}${key.keyFileText}`, { mode: 0o600 });
  } catch (cause) {
    throw new DavitError('file', `cannot write ${file}: ${messageOf(cause)}`, { hint: 'check the path', cause });
  }
  return file;
}
