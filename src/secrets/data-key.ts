import { buffer } from 'node:stream/consumers';
import { armor, Decrypter, Encrypter, identityToRecipient } from 'age-encryption';
import { DavitError } from '../base/errors.ts';
import { digObjects, digString, type JsonObject } from '../base/json.ts';
import { keySources } from './identities.ts';
import type { SopsFile } from './sops-file.ts';

const OTHER_KEY_TYPES = ['kms', 'gcp_kms', 'hckms', 'azure_kv', 'hc_vault', 'pgp', 'key_groups'];
const IDENTITY = /#.*|AGE-SECRET-KEY-[A-Z\d-]+/g;

/** SSH keys and those of age plugins, such as `age1yubikey1…`, are left to sops. */
export function needsSops(recipient: string): boolean {
  return /^(?:ssh-|age1(?!pq1)[a-z][a-z\d-]*1)/.test(recipient);
}

/** Given bytes, the library collects its result with a `Response`, and Node takes 30 ms to load that class. */
function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  return ReadableStream.from([bytes]);
}

export async function wrapDataKey(key: Uint8Array, recipient: string): Promise<JsonObject> {
  const encrypter = new Encrypter();
  try {
    encrypter.addRecipient(recipient);
  } catch {
    // Neither the text nor the cause is shown: it may be a private key, given by mistake.
    throw new DavitError('secret', 'a recipient is not an age public key', {
      hint: 'use the whole age1… line that `davit secret keygen` printed',
    });
  }
  return { enc: armor.encode(await buffer(await encrypter.encrypt(streamOf(key)))), recipient };
}

/** The file's data key or, if only sops can get it, the kinds of key that it would use. */
export async function unwrapDataKey({ metadata, source }: SopsFile): Promise<Uint8Array | string[]> {
  const entries = digObjects(metadata, 'age');
  const recipients = entries.map((entry) => digString(entry, 'recipient') ?? '');
  const others = OTHER_KEY_TYPES.filter((type) => digObjects(metadata, type).length > 0);
  if (recipients.some(needsSops)) others.push('SSH or plugin age');
  const tried = new Set<string>();
  for (const { name, text } of entries.length > 0 ? keySources(recipients) : []) {
    tried.add(name);
    if (/AGE-PLUGIN-|AGE ENCRYPTED FILE|^age-encryption/.test(text)) others.push('passphrase-protected or plugin age');
    const key = await tryIdentities(text.match(IDENTITY)?.filter((found) => found[0] !== '#') ?? [], entries);
    if (key) return key;
  }
  if (others.length > 0) return others;
  throw new DavitError('secret', tried.size > 0 ? 'none of your age keys opens the file' : 'no age key was found', {
    at: { file: source.file },
    details: [...recipients.map((name) => `encrypted to ${name}`), ...[...tried].map((name) => `tried ${name}`)],
    hint: 'set SOPS_AGE_KEY_FILE or SOPS_AGE_KEY to the private key of one of its recipients',
  });
}

/** Each try is a key exchange, so an entry that names the key comes first. A name can be wrong, so the others follow. */
async function tryIdentities(
  identities: readonly string[],
  entries: readonly JsonObject[],
): Promise<Uint8Array | undefined> {
  const own = await Promise.all(identities.map((identity) => identityToRecipient(identity).catch(() => '')));
  for (const isNamed of [true, false]) {
    for (const [index, identity] of identities.entries()) {
      for (const entry of entries.filter(({ recipient }) => (recipient === own[index]) === isNamed)) {
        const key = await tryIdentity(identity, digString(entry, 'enc') ?? '');
        if (key) return key;
      }
    }
  }
  return undefined;
}

async function tryIdentity(identity: string, wrapped: string): Promise<Uint8Array | undefined> {
  try {
    const decrypter = new Decrypter();
    decrypter.addIdentity(identity);
    return await buffer(await decrypter.decrypt(streamOf(armor.decode(wrapped))));
  } catch {
    return undefined;
  }
}
