import { isUtf8 } from 'node:buffer';
import { createHash, type Hash } from 'node:crypto';
import { DavitError } from '../base/errors.ts';
import { dig, digString, isJsonObject, type JsonObject } from '../base/json.ts';
import { positionAt, type Source } from '../yaml/errors.ts';
import { readJsonDocuments } from '../yaml/read.ts';
import { type Cipher, nodeOf, plaintextOf } from './cipher.ts';
import { CIPHERTEXT_START } from './is-encrypted.ts';
import { readTree } from './read-tree.ts';
import { mapLeaves } from './scope.ts';
import { type Branch, type Entry, type Format, isEntry, itemFromJson } from './tree.ts';
import { writeTree } from './write-tree.ts';

export interface SopsFile {
  source: Source;
  format: Format;
  /** Still encrypted, and without the `sops` key. */
  documents: Branch[];
  /** What the `sops` key held. */
  metadata: JsonObject;
}

const CHANGED = 'restore the file from version control, and change it only with `davit secret edit`';

function refuseStrayCiphertext(text: string, file: string): void {
  const line = text.split('\n').findIndex((one) => one.includes(CIPHERTEXT_START)) + 1;
  if (line === 0) return;
  throw new DavitError('secret', 'the file has encrypted values, but not the whole sops section that opens them', {
    at: { file, line },
    hint: `it was cut short, or the value was copied from another file; ${CHANGED}`,
  });
}

export function readSopsFile(text: string, file: string): SopsFile {
  const metadata = readJsonDocuments(text, file)
    .map((document) => dig(document, 'sops'))
    .find((found) => dig(found, 'mac') !== undefined);
  if (!isJsonObject(metadata)) {
    refuseStrayCiphertext(text, file);
    throw new DavitError('secret', 'the file is not encrypted', {
      at: { file },
      hint: 'encrypt it with `davit secret encrypt --in-place`',
    });
  }
  const format = /^\s*\{/.test(text) ? 'json' : 'yaml';
  const { source, documents } = readTree(text, file, format);
  for (const document of documents) document.children = document.children.filter((child) => !isEntry(child, 'sops'));
  return { source, format, documents, metadata };
}

/** The documents of a file that is about to be encrypted. */
export function readPlainFile(text: string, file: string, format: Format): Branch[] {
  const { documents } = readTree(text, file, format);
  const refuse = (message: string, hint: string): DavitError =>
    new DavitError('secret', message, { at: { file }, hint });
  if (documents.length === 0) throw refuse('the file has no values', 'add at least one key');
  if (format === 'json' && documents.length > 1) throw refuse('a JSON file has several documents', 'keep one');
  if (documents.some(({ children }) => children.some((child) => isEntry(child, 'sops')))) {
    throw refuse(
      'the file is already encrypted, or has a top-level key named sops',
      'change an encrypted file with `davit secret edit`; otherwise rename the key',
    );
  }
  return documents;
}

/** Decrypts every value, and verifies the MAC. */
export function unseal({ source, documents, metadata }: SopsFile, cipher: Cipher): Branch[] {
  const hash = newMac(metadata);
  const opened = mapLeaves(documents, metadata, (node, path, isSecret) => {
    if (!isSecret || node.value === '') {
      if (node.kind === 'leaf' && !metadata.mac_only_encrypted) hash.update(plaintextOf(node).bytes);
      return node;
    }
    const plaintext = cipher.open(String(node.value), contextOf(path));
    // Comments are outside the MAC, and SOPS too keeps one that it cannot decrypt.
    if (node.kind === 'comment') return plaintext?.type === 'comment' ? nodeOf(plaintext) : node;
    const refuse = (problem: string, hint: string): DavitError =>
      new DavitError('secret', `${path.join('.')} ${problem}`, { at: positionAt(source, node.start ?? 0), hint });
    if (!plaintext) throw refuse('was added, moved or changed after the file was encrypted', CHANGED);
    if (!isUtf8(plaintext.bytes)) throw refuse('holds binary data', 'store it as base64 text, with sops');
    if (plaintext.type !== 'comment') hash.update(plaintext.bytes);
    return nodeOf(plaintext);
  });
  const mac = cipher.open(digString(metadata, 'mac') ?? '', digString(metadata, 'lastmodified') ?? '');
  if (mac?.bytes.toString() !== digest(hash)) {
    throw new DavitError('secret', 'the file was changed after it was encrypted: its MAC does not match', {
      at: { file: source.file },
      hint: CHANGED,
    });
  }
  return opened;
}

/** The text of the encrypted file, with a fresh time and MAC in its metadata. */
export function seal(documents: readonly Branch[], metadata: JsonObject, format: Format, cipher: Cipher): string {
  const hash = newMac(metadata);
  const sealed = mapLeaves(documents, metadata, (node, path, isSecret) => {
    const plaintext = plaintextOf(node);
    if (node.kind === 'leaf' && (isSecret || !metadata.mac_only_encrypted)) hash.update(plaintext.bytes);
    return isSecret && node.value !== '' ? { kind: 'leaf', value: cipher.seal(plaintext, contextOf(path)) } : node;
  });
  const lastmodified = new Date().toISOString().replace(/\.\d+/, '');
  const mac = cipher.seal(plaintextOf({ kind: 'leaf', value: digest(hash) }), lastmodified);
  const entry: Entry = { kind: 'entry', key: 'sops', item: itemFromJson({ ...metadata, lastmodified, mac }) };
  for (const document of sealed) document.children.push(entry);
  return writeTree(sealed, format);
}

function contextOf(path: readonly string[]): string {
  return `${path.join(':')}:`;
}

/** With `mac_only_encrypted`, SOPS starts from a fixed prefix, so that the setting cannot be flipped unnoticed. */
function newMac(metadata: JsonObject): Hash {
  const hash = createHash('sha512');
  return metadata.mac_only_encrypted ? hash.update(createHash('sha256').update('sops').digest()) : hash;
}

function digest(hash: Hash): string {
  return hash.digest('hex').toUpperCase();
}
