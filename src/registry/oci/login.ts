import { DavitError } from '../../base/errors.ts';
import type { AccessOptions } from '../types.ts';
import { RegistryClient } from './client.ts';
import { credentialFrom, eraseCredential, storeCredential } from './credentials.ts';
import { parseRegistryHost } from './reference.ts';

/** Checks the credentials with the registry, then stores them where Helm does. A password alone is an identity token. */
export async function loginToRegistry(registry: string, options: AccessOptions): Promise<void> {
  const host = parseRegistryHost(registry);
  const credential = options.password && credentialFrom(options.username, options.password);
  if (!credential) throw new DavitError('usage', 'the password is empty');
  if (credential.username?.includes(':')) throw new DavitError('usage', 'a user name cannot hold a colon');
  const client = new RegistryClient(host, undefined, 'pull', options);
  await client.expect({ url: client.url('') }, `log in to ${host}`);
  await storeCredential(host, credential);
}

/** Gives false if no credentials were stored for it. */
export async function logoutOfRegistry(registry: string): Promise<boolean> {
  return eraseCredential(parseRegistryHost(registry));
}
