import { DavitError } from '../base/errors.ts';
import { readUserText } from '../base/text.ts';
import type { EditOptions, EncryptOptions } from './options.ts';

export interface InPlaceOption {
  /** Also replace the file with the result. */
  inPlace?: boolean;
}

/** A YAML or JSON file's text, encrypted as SOPS does it. `-` is standard input. */
export function encryptSecretFile(file: string, options: EncryptOptions & InPlaceOption = {}): Promise<string> {
  return convert(file, options, async (text) => (await import('./encrypt.ts')).encryptText(text, file, options));
}

/** A SOPS file's plain text. `-` is standard input. */
export function decryptSecretFile(file: string, options: InPlaceOption = {}): Promise<string> {
  return convert(file, options, async (text) => (await import('./decrypt.ts')).decryptText(text, file));
}

/** Edits a SOPS file, or starts one, and says whether it changed. Edits that cannot be saved go to `FILE.draft`. */
export async function editSecretFile(file: string, options: EditOptions): Promise<boolean> {
  return (await import('./edit.ts')).editFile(file, options);
}

async function convert(
  file: string,
  { inPlace }: InPlaceOption,
  change: (text: string) => Promise<string>,
): Promise<string> {
  if (inPlace && file === '-') {
    throw new DavitError('usage', 'standard input cannot be changed in place', { hint: 'name a file' });
  }
  const result = await change(readUserText(file));
  if (inPlace) (await import('../base/write-file.ts')).replaceFile(file, result);
  return result;
}
