import { existsSync } from 'node:fs';
import { DavitError } from '../../base/errors.ts';
import { dockerConfigPath, registryConfigPath } from '../../base/helm-home.ts';
import { dig, digString, isJsonObject, type JsonObject } from '../../base/json.ts';
import { readUserText } from '../../base/text.ts';
import { changeConfigFile } from '../config-file.ts';
import { runCredentialHelper } from './credential-helper.ts';
import { hostIn, isDockerHub } from './reference.ts';

export interface Credential {
  username?: string;
  password?: string;
  /** An OAuth2 refresh token, which the token server exchanges for access. */
  identityToken?: string;
  /** A bearer token that the registry takes as it is. */
  registryToken?: string;
}

/** The user name by which helpers, and some configuration files, mark an identity token. */
const TOKEN_USER = '<token>';

/** As in Helm, a password without a user name is an identity token. */
export function credentialFrom(username: string | undefined, password: string | undefined): Credential | undefined {
  if (username && username !== TOKEN_USER) return { username, password };
  return password ? { identityToken: password } : undefined;
}

/** The key under which Docker files a registry. */
function serverOf(host: string): string {
  return isDockerHub(host) ? 'https://index.docker.io/v1/' : host;
}

function parseObject(text: string, what: string): JsonObject {
  try {
    const parsed: unknown = JSON.parse(text.trim() || '{}');
    if (isJsonObject(parsed)) return parsed;
  } catch {
    // The parser's own message quotes the text, which holds passwords.
  }
  throw new DavitError('registry', `${what} is not a JSON object`, {
    hint: 'repair it; JSON has no comments, and no comma before a closing brace',
  });
}

function readConfig(file: string): JsonObject {
  return existsSync(file) ? parseObject(readUserText(file), file) : {};
}

function helperFor(config: JsonObject, host: string): string | undefined {
  return digString(config, 'credHelpers', serverOf(host)) || digString(config, 'credsStore') || undefined;
}

function authsOf(config: JsonObject): JsonObject {
  return isJsonObject(config.auths) ? config.auths : {};
}

/** The keys that stand for the host, the usual one first. Older tools wrote URLs. */
function keysFor(config: JsonObject, host: string): string[] {
  const server = serverOf(host);
  return Object.keys(authsOf(config))
    .filter((key) => serverOf(hostIn(key)) === server)
    .sort((a, b) => Number(b === server) - Number(a === server));
}

async function credentialIn(config: JsonObject, host: string): Promise<Credential | undefined> {
  const helper = helperFor(config, host);
  if (helper) {
    const answer = await runCredentialHelper(helper, 'get', serverOf(host));
    const found = parseObject(answer ?? '', `the answer of docker-credential-${helper}`);
    return credentialFrom(digString(found, 'Username'), digString(found, 'Secret'));
  }
  const entry = dig(config, 'auths', keysFor(config, host)[0] ?? '');
  const pair = /^(.*?):(.*)$/s.exec(Buffer.from(digString(entry, 'auth') ?? '', 'base64').toString());
  const login = credentialFrom(pair?.[1] ?? digString(entry, 'username'), pair?.[2] ?? digString(entry, 'password'));
  const identityToken = digString(entry, 'identitytoken') || login?.identityToken;
  const registryToken = digString(entry, 'registrytoken');
  return identityToken || registryToken ? { ...login, identityToken, registryToken } : login;
}

/** From Helm's configuration, or else from Docker's. */
export async function storedCredential(host: string): Promise<Credential | undefined> {
  return (
    (await credentialIn(readConfig(registryConfigPath()), host)) ?? credentialIn(readConfig(dockerConfigPath()), host)
  );
}

/** Sets or, with no entry, removes the host's entry in Helm's configuration. Everything else in the file stays. */
function changeAuths(host: string, entry?: JsonObject): Promise<void> {
  const file = registryConfigPath();
  return changeConfigFile(file, () => {
    const config = readConfig(file);
    const replaced = keysFor(config, host);
    const others = Object.entries(authsOf(config)).filter(([key]) => !replaced.includes(key));
    const auths = { ...Object.fromEntries(others), [serverOf(host)]: entry };
    return `${JSON.stringify({ ...config, auths }, null, '\t')}\n`;
  });
}

export async function storeCredential(host: string, { username, password, identityToken }: Credential): Promise<void> {
  const helper = helperFor(readConfig(registryConfigPath()), host);
  if (helper) {
    const secret = { ServerURL: serverOf(host), Username: username ?? TOKEN_USER, Secret: password ?? identityToken };
    await runCredentialHelper(helper, 'store', JSON.stringify(secret));
  } else if (identityToken) {
    await changeAuths(host, { identitytoken: identityToken });
  } else {
    await changeAuths(host, { auth: Buffer.from(`${username}:${password}`).toString('base64') });
  }
}

/** Docker's own configuration is never changed. Gives false if there was nothing to remove. */
export async function eraseCredential(host: string): Promise<boolean> {
  const config = readConfig(registryConfigPath());
  const helper = helperFor(config, host);
  const wasInHelper = helper && (await runCredentialHelper(helper, 'erase', serverOf(host))) !== undefined;
  const wasInFile = keysFor(config, host).length > 0;
  if (wasInFile) await changeAuths(host);
  return wasInHelper || wasInFile;
}
