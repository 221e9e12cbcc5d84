import { readFileSync } from 'node:fs';
import { DavitError, messageOf } from './errors.ts';

/** Decodes UTF-8, dropping a byte order mark. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new DavitError('file', 'the file is not UTF-8 text', {
      at: { file },
      hint: 'save it with the UTF-8 encoding; UTF-16 and Windows-1252 are not read',
      cause,
    });
  }
}

/** Reads a file that the user named; `-` is standard input. */
export function readUserFile(path: string): Buffer {
  try {
    return readFileSync(path === '-' ? 0 : path);
  } catch (cause) {
    throw new DavitError('file', `cannot read ${path}: ${messageOf(cause)}`, { hint: 'check the path', cause });
  }
}

export function readUserText(path: string): string {
  return decodeText(readUserFile(path), path);
}
