import { existsSync, rmSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { DavitError, isDavitError, messageOf } from '../base/errors.ts';
import { digString, type JsonObject } from '../base/json.ts';
import { decodeText, readUserFile, readUserText } from '../base/text.ts';
import { replaceFile } from '../base/write-file.ts';
import { readJson } from '../yaml/read.ts';
import { Cipher } from './cipher.ts';
import { unwrapDataKey } from './data-key.ts';
import { decryptText } from './decrypt.ts';
import { choose, formatOf, newKeys } from './encrypt.ts';
import type { EditOptions } from './options.ts';
import { withPrivateFile } from './private-file.ts';
import { DEFAULT_SCOPE, SCOPE_SETTINGS } from './scope.ts';
import { readPlainFile, readSopsFile, seal, unseal } from './sops-file.ts';
import { runSops } from './sops-program.ts';
import { type Branch, type Format, itemFromJson } from './tree.ts';
import { writeTree } from './write-tree.ts';

interface Opened {
  file: string;
  format: Format;
  plain: string;
  metadata: JsonObject;
  cipher: Cipher;
}

/**
 * Edits an encrypted file, or a new one, and says whether it changed. Edits that cannot be saved are kept, encrypted,
 * in `FILE.draft`, from which the next edit goes on.
 */
export async function editFile(file: string, options: EditOptions): Promise<boolean> {
  const before = contentOf(file);
  const opened = before === undefined ? await openNew(file, options) : await openExisting(file, before);
  if (Array.isArray(opened)) {
    return runSops({ args: [resolve(file)], file, keyTypes: opened, isInteractive: true }) !== undefined;
  }
  const draft = `${file}.draft`;
  const base = digString(opened.metadata, 'mac') ?? '';
  const start = existsSync(draft) ? await readDraft(draft, base) : opened.plain;
  const name = /\.(?:ya?ml|json)$/.test(file) ? basename(file) : `${basename(file)}.${opened.format}`;
  return withPrivateFile(name, start, async (path) => {
    try {
      const documents = await editUntilValid(path, opened, options);
      if (documents && contentOf(file) !== before) {
        throw new DavitError('secret', 'the file was changed by someone else while you edited it', { at: { file } });
      }
      if (documents) replaceFile(file, seal(documents, opened.metadata, opened.format, opened.cipher));
      rmSync(draft, { force: true });
      return documents !== undefined;
    } catch (error) {
      const text = existsSync(path) ? readUserFile(path).toString() : opened.plain;
      if (text === opened.plain) throw error;
      throw keepDraft(draft, { base, text }, opened, error);
    }
  });
}

function contentOf(file: string): string | undefined {
  return existsSync(file) ? readUserText(file) : undefined;
}

/** Each of these gives the kinds of key instead, if only sops can use them. */
async function openNew(file: string, options: EditOptions): Promise<Opened | string[]> {
  const { settings, recipients, otherKeyTypes } = choose(file, options);
  if (otherKeyTypes.length > 0) return otherKeyTypes;
  return { file, format: formatOf(file), plain: '', ...(await newKeys(settings, recipients)) };
}

async function openExisting(file: string, text: string): Promise<Opened | string[]> {
  const encrypted = readSopsFile(text, file);
  const key = await unwrapDataKey(encrypted);
  if (Array.isArray(key)) return key;
  const { format, metadata } = encrypted;
  const cipher = new Cipher(key);
  return { file, format, plain: writeTree(unseal(encrypted, cipher), format), metadata, cipher };
}

/** The edited documents; undefined if nothing changed. */
async function editUntilValid(path: string, opened: Opened, options: EditOptions): Promise<Branch[] | undefined> {
  for (;;) {
    await options.edit(path);
    try {
      const text = decodeText(readUserFile(path), opened.file);
      return text === opened.plain ? undefined : readPlainFile(text, opened.file, opened.format);
    } catch (error) {
      if (!isDavitError(error) || !(await options.retry?.(error))) throw error;
    }
  }
}

/** Writes the draft, and gives the error that says so. */
function keepDraft(draft: string, content: JsonObject, { metadata, cipher }: Opened, cause: unknown): DavitError {
  const keys = Object.fromEntries(Object.entries(metadata).filter(([name]) => !SCOPE_SETTINGS.includes(name)));
  const sealed = seal([itemFromJson(content) as Branch], { ...keys, ...DEFAULT_SCOPE }, 'yaml', cipher);
  let hint = `your edits are kept, encrypted, in ${draft}; edit the file again to go on with them`;
  let details = isDavitError(cause) && cause.hint ? [cause.hint] : [];
  try {
    replaceFile(draft, sealed);
  } catch {
    details = sealed.trimEnd().split('\n');
    hint =
      'no draft could be written either: save the encrypted lines above, and read them with `davit secret decrypt`';
  }
  const at = isDavitError(cause) ? cause.at : undefined;
  return new DavitError(isDavitError(cause) ? cause.code : 'secret', messageOf(cause), { at, details, hint, cause });
}

async function readDraft(draft: string, base: string): Promise<string> {
  const content = readJson(await decryptText(readUserText(draft), draft), draft);
  if (digString(content, 'base') === base) return digString(content, 'text') ?? '';
  throw new DavitError('secret', 'this draft holds unsaved edits to an earlier version of the file', {
    at: { file: draft },
    hint: 'read them with `davit secret decrypt`, then delete the draft',
  });
}
