import { DavitError, messageOf } from '../../base/errors.ts';
import type { HttpRequest, HttpResponse } from '../../base/http/exchange.ts';
import { isDenied, isOk, send, statusError } from '../../base/http/request.ts';
import { basicAuthorization, isSameServer, parseHttpUrl } from '../../base/http/url.ts';
import { digObjects, digString } from '../../base/json.ts';
import type { AccessOptions } from '../types.ts';
import { type Credential, credentialFrom, storedCredential } from './credentials.ts';
import { isDockerHub } from './reference.ts';
import { isOwnRealm, jsonIn, parseBearerChallenge, tokenIn, tokenRequest } from './token.ts';

/** Talks to one repository of an OCI registry, and answers its challenges. */
export class RegistryClient {
  readonly access: AccessOptions;
  readonly #host: string;
  readonly #base: URL;
  readonly #scope: string | undefined;
  #credential: Promise<Credential | undefined> | undefined;
  #authorization: string | undefined;
  /** What to do if the registry refuses, given what was sent to it. */
  #refusalHint: string;

  /** With no repository it can only ask for `/v2/` itself. */
  constructor(host: string, repository: string | undefined, actions: 'pull' | 'pull,push', access: AccessOptions) {
    const server = isDockerHub(host) ? 'registry-1.docker.io' : host;
    this.access = access;
    this.#host = host;
    this.#base = new URL(`${access.plainHttp ? 'http' : 'https'}://${server}/v2/${repository ? `${repository}/` : ''}`);
    this.#scope = repository && `repository:${repository}:${actions}`;
    this.#refusalHint = `check the name, and log in with: davit registry login ${host}`;
  }

  url(path: string): URL {
    return new URL(path, this.#base);
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    // An upload or the next page of tags may be on another server.
    if (!isSameServer(this.#base, request.url)) return send(request, this.access);
    const first = await send({ ...request, authorization: this.#authorization }, this.access);
    // A challenge from where a redirect led is not the registry's.
    if (first.status !== 401 || !isSameServer(this.#base, first.url)) return first;
    const authorization = await this.#answer(first.headers['www-authenticate'] ?? '', request.hasCopy);
    if (!authorization) return first;
    this.#authorization = authorization;
    return send({ ...request, authorization }, this.access);
  }

  /** Sends a request that must succeed. `attempt` completes "cannot …". */
  async expect(request: HttpRequest, attempt: string): Promise<HttpResponse> {
    const response = await this.send(request);
    if (isOk(response)) return response;
    throw this.errorFor(response, attempt);
  }

  errorFor(response: HttpResponse, attempt: string): DavitError {
    const details = digObjects(jsonIn(response.body), 'errors').flatMap((error) => digString(error, 'message') ?? []);
    const otherwise = response.status === 404 ? 'check the name and the version' : undefined;
    return statusError(response, attempt, { details, hint: isDenied(response) ? this.#refusalHint : otherwise });
  }

  async #findCredential(): Promise<Credential | undefined> {
    try {
      const found = credentialFrom(this.access.username, this.access.password) ?? (await storedCredential(this.#host));
      if (found) this.#refusalHint = `check the credentials for ${this.#host}, and that they give this right`;
      return found;
    } catch (error) {
      // A public chart needs none.
      this.access.onProgress?.({ type: 'warning', message: `${messageOf(error)}; going on without credentials` });
      return undefined;
    }
  }

  async #answer(header: string, hasCopy: boolean | undefined): Promise<string | undefined> {
    this.#credential ??= this.#findCredential();
    const credential = (await this.#credential) ?? {};
    const challenge = parseBearerChallenge(header);
    if (!challenge) return credential.username && basicAuthorization(credential.username, credential.password ?? '');
    if (credential.registryToken) return `Bearer ${credential.registryToken}`;

    const realm = parseHttpUrl(challenge.get('realm') ?? '');
    const scopes = new Set([this.#scope ?? '', ...(challenge.get('scope') ?? '').split(' ')].filter(Boolean));
    const request = tokenRequest(realm, challenge.get('service'), [...scopes], this.#credentialFor(realm, credential));
    const response = await send({ ...request, hasCopy }, this.access);
    if (!isOk(response)) throw this.errorFor(response, `get a token for ${this.#host}`);
    const token = tokenIn(response);
    if (!token) throw new DavitError('registry', `${realm.host} gave no token for ${this.#host}`);
    return `Bearer ${token}`;
  }

  /** A registry that proves itself by TLS may name any token server: it could as well ask for the password itself. */
  #credentialFor(realm: URL, credential: Credential): Credential {
    const { plainHttp, passCredentials } = this.access;
    if (!credential.username && !credential.identityToken) return credential;
    if (plainHttp ? passCredentials || isOwnRealm(this.#base, realm) : realm.protocol === 'https:') return credential;
    const reason = plainHttp ? 'is in another domain; --pass-credentials allows that' : 'has no TLS';
    const message = `credentials for ${this.#host} are not sent to its token server ${realm.origin}, which ${reason}`;
    // A token for nobody would pass for a successful login.
    if (!this.#scope) throw new DavitError('registry', message);
    this.#refusalHint = message;
    return {};
  }
}
