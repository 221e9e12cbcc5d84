import { existsSync } from 'node:fs';
import type { Key } from 'openpgp';
import { DavitError, messageOf } from '../../base/errors.ts';
import { defaultKeyringPath } from '../../base/helm-home.ts';
import { readUserFile } from '../../base/text.ts';

const ARMORED_BLOCK = /-----BEGIN PGP [A-Z ]+ BLOCK-----.*?-----END PGP [A-Z ]+ BLOCK-----/gs;
const HINT = 'make one with gpg --export (to sign, gpg --export-secret-keys), and name it with --keyring';

/** The keys in a binary or ASCII-armored keyring. */
export async function readKeyring(file: string = defaultKeyringPath()): Promise<Key[]> {
  if (!existsSync(file)) throw new DavitError('file', `there is no keyring at ${file}`, { hint: HINT });
  const bytes = readUserFile(file);
  const { readKeys } = await import('openpgp');
  try {
    const blocks = bytes.toString('latin1').match(ARMORED_BLOCK);
    if (!blocks) return await readKeys({ binaryKeys: bytes });
    return (await Promise.all(blocks.map((armoredKeys) => readKeys({ armoredKeys })))).flat();
  } catch (cause) {
    const reason = file.endsWith('.kbx') ? "it is in GnuPG's keybox format" : messageOf(cause);
    throw new DavitError('file', `cannot read the keyring: ${reason}`, { at: { file }, hint: HINT, cause });
  }
}
