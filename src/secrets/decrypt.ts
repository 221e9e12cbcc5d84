import type { Value } from '../base/value.ts';
import { readValueDocuments } from '../yaml/read.ts';
import { formatFloat } from '../yaml/scalars.ts';
import { Cipher } from './cipher.ts';
import { unwrapDataKey } from './data-key.ts';
import { withPrivateFile } from './private-file.ts';
import { readTree } from './read-tree.ts';
import { mapLeaves } from './scope.ts';
import { readSopsFile, type SopsFile, unseal } from './sops-file.ts';
import { runSops } from './sops-program.ts';
import type { Branch } from './tree.ts';
import { writeTree } from './write-tree.ts';

export interface DecryptedValues {
  documents: Value[];
  /** The texts to mask: each decrypted string, and each number as templates print it. */
  secrets: string[];
}

/** Reads a SOPS file as values, in memory, with its MAC verified. */
export async function decryptValues(text: string, file: string): Promise<DecryptedValues> {
  const encrypted = readSopsFile(text, file);
  const documents = await open(encrypted, text);
  const secrets = new Set<string>();
  mapLeaves(documents, encrypted.metadata, (node, _path, isSecret) => {
    const { kind, value } = node;
    if (!isSecret || kind === 'comment' || typeof value === 'boolean' || value === '') return node;
    secrets.add(String(value));
    if (typeof value !== 'string') secrets.add(formatFloat(Number(value)));
    return node;
  });
  return { documents: readValueDocuments(writeTree(documents, 'yaml'), file), secrets: [...secrets] };
}

/** The plain text of a SOPS file. */
export async function decryptText(text: string, file: string): Promise<string> {
  const encrypted = readSopsFile(text, file);
  return writeTree(await open(encrypted, text), encrypted.format);
}

async function open(encrypted: SopsFile, text: string): Promise<Branch[]> {
  const key = await unwrapDataKey(encrypted);
  if (!Array.isArray(key)) return unseal(encrypted, new Cipher(key));
  const { format, source } = encrypted;
  // The text may have come from a pipe, so sops gets a copy, which is still encrypted.
  const plain = await withPrivateFile(`values.${format}`, text, (path) =>
    runSops({ args: ['--decrypt', path], file: source.file, keyTypes: key }),
  );
  return readTree(plain ?? '', source.file, format).documents;
}
