import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { HttpClient } from '../base/dial.ts';
import { DavitError, messageOf } from '../base/errors.ts';
import { dig, digNumber, digObjects, digString, isJsonObject } from '../base/json.ts';
import { proxyFor } from '../base/proxy.ts';
import { replaceFile } from '../base/write-file.ts';
import { bearer, type Credential } from './credential.ts';
import { type Entry, pathOf, readKubeconfigFile, textOf } from './kubeconfig.ts';

const EXPIRY_MARGIN_MS = 10_000;
const ISSUER_TIMEOUT_MS = 30_000;

type Tokens = { 'id-token'?: string; 'refresh-token'?: string };

/** The `oidc` auth provider: the kubeconfig's ID token, renewed with its refresh token when it has run out. */
export function oidcSource(user: Entry, warn: (message: string) => void): (refused: boolean) => Promise<Credential> {
  const tokens: Tokens = { 'id-token': setting(user, 'id-token'), 'refresh-token': setting(user, 'refresh-token') };
  return async (refused) => {
    const expired = expiryOf(tokens['id-token']) <= Date.now();
    if (expired || (refused && tokens['refresh-token'])) {
      Object.assign(tokens, await renew(user, tokens['refresh-token']));
      try {
        save(user, tokens);
      } catch (error) {
        warn(`cannot save the renewed login in ${user.file}: ${messageOf(error)}`);
      }
    }
    return { authorization: bearer(tokens['id-token'] ?? ''), expires: expiryOf(tokens['id-token']) };
  };
}

function setting(user: Entry, name: string): string | undefined {
  return textOf(user, 'auth-provider', 'config', name);
}

function expiryOf(token = ''): number {
  try {
    const claims: unknown = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
    return (digNumber(claims, 'exp') ?? 0) * 1000 - EXPIRY_MARGIN_MS;
  } catch {
    return 0;
  }
}

async function renew(user: Entry, refreshToken: string | undefined): Promise<Tokens> {
  try {
    const [issuer, id, secret] = ['idp-issuer-url', 'client-id', 'client-secret'].map((name) => setting(user, name));
    if (!refreshToken || !issuer || !id) throw new Error('that needs a refresh-token, idp-issuer-url and client-id');
    const metadata = await ask(user, `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
    const endpoint = digString(metadata, 'token_endpoint');
    if (!endpoint) throw new Error('the issuer names no token endpoint');
    const grant = { grant_type: 'refresh_token', refresh_token: refreshToken };
    const inForm = (): Promise<unknown> =>
      ask(user, endpoint, { ...grant, client_id: id, ...(secret && { client_secret: secret }) });
    // Issuers differ in where they want the client's name. Like kubectl, try the header and then the form.
    const basic = btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret ?? '')}`);
    const reply = await ask(user, endpoint, grant, `Basic ${basic}`).catch(inForm);
    const idToken = digString(reply, 'id_token');
    if (!idToken) throw new Error('the issuer gave no id_token');
    return { 'id-token': idToken, 'refresh-token': digString(reply, 'refresh_token') || refreshToken };
  } catch (cause) {
    throw new DavitError('kubeconfig', `cannot renew the OIDC login of user "${user.name}": ${messageOf(cause)}`, {
      at: { file: user.file },
      hint: 'log in again',
      cause,
    });
  }
}

/** Gets JSON from the issuer, or posts a form to it. */
async function ask(
  user: Entry,
  address: string,
  form?: Record<string, string>,
  authorization?: string,
): Promise<unknown> {
  const { json } = await import('node:stream/consumers');
  const url = new URL(address);
  const caData = setting(user, 'idp-certificate-authority-data');
  const caFile = pathOf(user, 'auth-provider', 'config', 'idp-certificate-authority');
  const ca = caData ? Buffer.from(caData, 'base64') : caFile && readFileSync(caFile);
  const client = new HttpClient(url, { proxy: proxyFor(url), tls: { ca } });
  const headers = {
    accept: 'application/json',
    ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
    ...(authorization && { authorization }),
  };
  try {
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      client
        .request(form ? 'POST' : 'GET', url.pathname + url.search, headers, AbortSignal.timeout(ISSUER_TIMEOUT_MS))
        .on('response', resolve)
        .on('error', reject)
        .end(form && String(new URLSearchParams(form)));
    });
    const body = await json(reply).catch(() => undefined);
    if (reply.statusCode === 200) return body;
    throw new Error(`${url.host} answered ${reply.statusCode} ${digString(body, 'error') ?? ''}`.trim());
  } finally {
    client.close();
  }
}

/** A refresh token may be good for one use only, so kubectl would be locked out if the new one were not saved. */
function save(user: Entry, tokens: Tokens): void {
  const { dump } = require('js-yaml') as typeof import('js-yaml');
  const { file } = user;
  const documents = readKubeconfigFile(file, { keepNumbers: true });
  const entry = digObjects(documents[0], 'users').find(({ name }) => String(name) === user.name);
  const config = dig(entry, 'user', 'auth-provider', 'config');
  if (!isJsonObject(config)) throw new Error('the user is no longer there');
  Object.assign(config, tokens);
  replaceFile(file, documents.map((document) => dump(document, { lineWidth: -1, noArrayIndent: true })).join('---\n'));
}
