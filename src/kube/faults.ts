import { DavitError, messageOf } from '../base/errors.ts';
import { digNumber, digString, isJsonObject } from '../base/json.ts';
import { addressOf, type Target } from './target.ts';
import { KubeError } from './types.ts';
import type { Reply } from './wire.ts';

/** The server answers 500 to these too, though sending the same request again cannot help. */
const VERDICTS = [
  'failed to create typed (patch|live) object',
  'failed to create manager for existing fields',
  'failed to (convert|prune|merge|update object) ',
  // An apply could not convert the object to the version at which one of its field managers wrote.
  'request to convert CR to an invalid group/version',
  '^(errors:\\s+)?\\.\\S.*: (field not declared in schema|expected )',
  'failed calling (admission )?webhook',
  'admission webhook ',
  'conversion webhook for',
  'request is too large',
  'message larger than max',
  'range is full',
  'resourceVersion should not be set',
  'error when patching|json: cannot unmarshal|unrecognized type|quantities must match',
];
const VERDICT = new RegExp(VERDICTS.join('|'));
const CERTIFICATE_FAULT = /CERT|SELF_SIGNED|UNABLE_TO_|INVALID_CA|ERR_SSL_|ERR_OSSL_/;
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|EPROXY|EPROTO)$/;
const LONGEST_RETRY_AFTER_MS = 30_000;

/** Whether the same request may fare better later. */
export function isPassing({ status, body }: Pick<Reply, 'status' | 'body'>): boolean {
  if (status !== 408 && status !== 429 && (status < 500 || status === 501)) return false;
  return !VERDICT.test(digString(body, 'message') ?? '');
}

export function retryAfterMs({ headers, body }: Reply): number {
  const header = headers['retry-after'] ?? '';
  const seconds = /^\d+$/.test(header) ? Number(header) : digNumber(body, 'details', 'retryAfterSeconds');
  const ms = seconds === undefined ? Date.parse(header) - Date.now() : seconds * 1000;
  return ms > 0 ? Math.min(ms, LONGEST_RETRY_AFTER_MS) : 0;
}

export function refusalOf({ status, body }: Pick<Reply, 'status' | 'body'>, hint?: string): KubeError {
  if (isJsonObject(body) && typeof body.message === 'string') {
    return new KubeError(status, { ...body, message: body.message }, { hint });
  }
  const text = typeof body === 'string' ? body.replace(/<[^<>]*>|\s/g, ' ').replace(/ +/g, ' ') : '';
  return new KubeError(
    status,
    { message: `the server answered ${status} ${text.trim().slice(0, 200)}`.trim() },
    { hint },
  );
}

export function loginRefused({ server, context }: Target): KubeError {
  const message = `${addressOf(server)} does not accept the credentials of context "${context}"`;
  const hint =
    server.protocol === 'https:' ? 'log in again, or renew the token' : 'credentials are sent only to https servers';
  return new KubeError(401, { reason: 'Unauthorized', message }, { hint });
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? '';
}

/** Whether a first contact that failed so points to a wrong address or certificate, not to bad luck. */
export function isMisconfiguration(error: unknown): boolean {
  return CERTIFICATE_FAULT.test(codeOf(error)) || UNREACHABLE.test(codeOf(error));
}

export function describeFault(error: unknown): string {
  // OpenSSL's own message is a line of codes, and that of several failed addresses is empty.
  return digString(error, 'reason') || messageOf(error).trim() || codeOf(error);
}

export function unreachable({ server, context, proxy }: Target, cause: unknown): DavitError {
  const where = `${addressOf(server)} (context "${context}"${proxy ? `, through the proxy ${proxy.host}` : ''})`;
  const hint = CERTIFICATE_FAULT.test(codeOf(cause))
    ? "check the kubeconfig's server, certificate authority, client certificate and key"
    : 'check that the cluster is running and can be reached from here, and that this is the context you meant';
  return new DavitError('connection', `cannot connect to ${where}: ${describeFault(cause)}`, { hint, cause });
}

/** The texts of a `Warning` header, in which several may be joined by commas. */
export function warningsOf({ headers }: Reply): string[] {
  if (!headers.warning) return [];
  const header = Buffer.from(String(headers.warning), 'latin1').toString();
  return [...header.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)].map(([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
