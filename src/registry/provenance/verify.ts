import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Key } from 'openpgp';
import { DavitError, messageOf } from '../../base/errors.ts';
import { digString } from '../../base/json.ts';
import { readUserFile } from '../../base/text.ts';
import { loadChartArchive } from '../../chart/load.ts';
import type { Chart } from '../../chart/types.ts';
import { readJson } from '../../yaml/read.ts';
import { digestOf } from '../cache.ts';
import type { VerifyOptions } from '../types.ts';
import { readKeyring } from './keyring.ts';

export interface Verification {
  /** The identities of the key. */
  signedBy: string[];
  fingerprint: string;
  /** Of the archive. */
  digest: string;
}

/** What parts the chart's metadata from the digests in the signed text. */
export const SEPARATOR = '\n...\n';

/** Checks that a key in the keyring signed the provenance, and that it holds the archive's name and digest. */
export async function verifyProvenance(
  archive: Buffer,
  fileName: string,
  provenance: Buffer | undefined,
  keyring: string | undefined,
): Promise<Verification> {
  const refusal = (reason: string, hint: string): DavitError =>
    new DavitError('registry', `cannot verify ${fileName}: ${reason}`, { hint });
  if (!provenance) throw refusal('it has no provenance file', 'ask its publisher to sign it');
  const keys = await readKeyring(keyring);
  const { text, key } = await signedText(provenance, keys).catch((cause: unknown) => {
    throw refusal(messageOf(cause), "check that --keyring holds the publisher's public key");
  });

  const digest = digestOf(archive);
  const sums = text.replaceAll('\r\n', '\n').split(SEPARATOR)[1] ?? '';
  const signed = digString(readJson(sums, `${fileName}.prov`), 'files', fileName);
  if (!signed) throw refusal('the provenance is for a file of another name', 'keep the name that it was signed with');
  if (signed !== digest) throw refusal(`its digest is ${digest}, but ${signed} was signed`, 'do not use this archive');
  return { signedBy: key.getUserIDs(), fingerprint: key.getFingerprint().toUpperCase(), digest };
}

async function signedText(provenance: Buffer, keys: Key[]): Promise<{ text: string; key: Key }> {
  const { readCleartextMessage, verify } = await import('openpgp');
  const message = await readCleartextMessage({ cleartextMessage: provenance.toString() });
  const signers = message.getSigningKeyIDs();
  const key = keys.find((candidate) => signers.some((id) => candidate.getKeys(id).length > 0));
  if (!key) throw new Error(`its signing key, ${signers[0]?.toHex().toUpperCase()}, is not in the keyring`);
  const { data } = await verify({ message, verificationKeys: key, expectSigned: true });
  return { text: data, key };
}

/** The `.prov` file beside an archive, if there is one. */
export function provenanceBeside(path: string): Buffer | undefined {
  return existsSync(`${path}.prov`) ? readUserFile(`${path}.prov`) : undefined;
}

/** Loads the very bytes that were verified. */
export async function loadVerified(path: string, { keyring }: VerifyOptions): Promise<Chart> {
  if (statSync(path).isDirectory()) {
    throw new DavitError('usage', `cannot verify ${path}: it is a folder`, { hint: 'only an archive has a signature' });
  }
  const archive = readUserFile(path);
  await verifyProvenance(archive, basename(path), provenanceBeside(path), keyring);
  return loadChartArchive(archive, path);
}
