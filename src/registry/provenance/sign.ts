import type { PrivateKey } from 'openpgp';
import { DavitError, messageOf } from '../../base/errors.ts';
import { archiveNameOf } from '../../chart/authoring/archive.ts';
import { metadataAsJson } from '../../chart/authoring/metadata.ts';
import type { ChartMetadata } from '../../chart/types.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import { digestOf } from '../cache.ts';
import { readKeyring } from './keyring.ts';
import { SEPARATOR } from './verify.ts';

export interface SigningOptions {
  /** A part of the key's name or e-mail address. */
  key: string;
  keyring?: string;
  /** Asked only for a key that has a passphrase. */
  passphrase?: () => string | Promise<string>;
}

/** The text of an archive's provenance file. */
export async function signArchive(archive: Buffer, metadata: ChartMetadata, options: SigningOptions): Promise<string> {
  const { createCleartextMessage, decryptKey, sign } = await import('openpgp');
  const key = await findKey(options);
  const passphrase = key.isDecrypted() ? undefined : ((await options.passphrase?.()) ?? '');
  const files = { [archiveNameOf(metadata)]: digestOf(archive) };
  const text = writeJsonAsYaml(metadataAsJson(metadata)) + SEPARATOR + writeJsonAsYaml({ files });
  try {
    const signingKeys = passphrase === undefined ? key : await decryptKey({ privateKey: key, passphrase });
    return await sign({ message: await createCleartextMessage({ text }), signingKeys });
  } catch (cause) {
    throw new DavitError('registry', `cannot sign with the key ${options.key}: ${messageOf(cause)}`, { cause });
  }
}

async function findKey({ key: name, keyring }: SigningOptions): Promise<PrivateKey> {
  const keys = (await readKeyring(keyring)).filter((key) => key.isPrivate());
  const exact = keys.find((key) => key.getUserIDs().includes(name));
  const [match, another] = exact ? [exact] : keys.filter((key) => key.getUserIDs().some((id) => id.includes(name)));
  if (match && !another) return match;
  throw new DavitError('usage', `${match ? 'more than one' : 'no'} secret key is named ${JSON.stringify(name)}`, {
    details: keys.flatMap((key) => key.getUserIDs()),
    hint: 'give --key a name from a --keyring made with gpg --export-secret-keys',
  });
}
