import { existsSync } from 'node:fs';
import { DavitError } from '../base/errors.ts';
import { dig, isJsonObject } from '../base/json.ts';
import { readUserText } from '../base/text.ts';
import { bearer, type Credential } from './credential.ts';
import { runExecPlugin } from './exec-plugin.ts';
import { type Entry, pathOf, textOf, textsOf } from './kubeconfig.ts';
import { oidcSource } from './oidc.ts';
import type { Target } from './target.ts';
import type { TlsSettings } from './tls-settings.ts';

const TOKEN_FILE_LIFE_MS = 60_000;
const FAILURE_LIFE_MS = 1000;

/** `refused` says that the server turned the last credential down, so that a stored copy of it will not do. */
export type CredentialSource = (refused: boolean) => Promise<Credential>;

/** Gets a credential once, shares it among all requests, and gets another when it expires or is refused. */
export class Login {
  readonly #source: CredentialSource;
  #pending: Promise<Credential> | undefined;
  #current: Credential | undefined;
  #refused = false;

  constructor(source: CredentialSource) {
    this.#source = source;
  }

  credential(): Promise<Credential> {
    if (this.#current && Date.now() < (this.#current.expires ?? Infinity)) return Promise.resolve(this.#current);
    this.#pending ??= this.#fetch();
    return this.#pending;
  }

  refuse(credential: Credential): void {
    if (credential !== this.#current) return;
    this.#current = undefined;
    this.#refused = true;
  }

  async #fetch(): Promise<Credential> {
    const credential = await this.#source(this.#refused).catch((error: unknown) => {
      // The requests in the queue share this failure, so that each does not prompt anew.
      setTimeout(() => {
        this.#pending = undefined;
      }, FAILURE_LIFE_MS).unref();
      throw error;
    });
    // One that arrives expired, as with a wrong clock, would otherwise be fetched anew for every request.
    const expires = (credential.expires ?? Infinity) > Date.now() ? credential.expires : undefined;
    this.#current = { ...credential, expires };
    this.#refused = false;
    this.#pending = undefined;
    return this.#current;
  }
}

/** In kubectl's order: a token, a password or a client certificate is used in preference to a plugin. */
export function credentialSource(
  target: Target,
  tls: TlsSettings,
  closed: AbortSignal,
  warn: (message: string) => void,
): CredentialSource {
  // As with kubectl, credentials never travel in the clear.
  if (target.server.protocol !== 'https:') return async () => ({});
  const { user } = target;
  const [token, tokenFile, username] = [textOf(user, 'token'), pathOf(user, 'tokenFile'), textOf(user, 'username')];
  if (tokenFile && (!token || existsSync(tokenFile))) {
    return async () => ({ authorization: bearer(readUserText(tokenFile)), expires: Date.now() + TOKEN_FILE_LIFE_MS });
  }
  if (token) return async () => ({ authorization: bearer(token) });
  if (username) {
    const pair = Buffer.from(`${username}:${textOf(user, 'password') ?? ''}`);
    return async () => ({ authorization: `Basic ${pair.toString('base64')}` });
  }
  if (user.fields.exec && !tls.cert) return () => runExecPlugin(target, tls, closed);
  const provider = textOf(user, 'auth-provider', 'name');
  if (provider === 'oidc') return oidcSource(user, warn);
  if (provider) {
    throw new DavitError(
      'kubeconfig',
      `user "${user.name}" has the auth-provider "${provider}", which Kubernetes has removed`,
      {
        at: { file: user.file },
        hint: 'get a new kubeconfig that uses an exec plugin, such as gke-gcloud-auth-plugin or kubelogin',
      },
    );
  }
  return async () => ({});
}

export function impersonationHeaders(user: Entry): Record<string, string | string[]> {
  const headers: Record<string, string[]> = {};
  const add = (name: string, values: readonly (string | undefined)[]): void => {
    for (const value of values) {
      if (!value) continue;
      if (/\p{Cc}/u.test(value)) throw new DavitError('kubeconfig', `cannot impersonate ${JSON.stringify(value)}`);
      // Node writes a header's characters as single bytes, and the server reads UTF-8.
      headers[name] = [...(headers[name] ?? []), Buffer.from(value).toString('latin1')];
    }
  };
  add('impersonate-user', [textOf(user, 'as')]);
  add('impersonate-uid', [textOf(user, 'as-uid')]);
  add('impersonate-group', textsOf(user, 'as-groups'));
  const extra = dig(user.fields, 'as-user-extra');
  for (const key of isJsonObject(extra) ? Object.keys(extra) : []) {
    add(`impersonate-extra-${encodeURIComponent(key).toLowerCase()}`, textsOf(user, 'as-user-extra', key));
  }
  if (Object.keys(headers).length > 0 && !headers['impersonate-user']) {
    throw new DavitError('kubeconfig', 'impersonating a group needs a user as well', { hint: 'add --kube-as-user' });
  }
  return headers;
}
