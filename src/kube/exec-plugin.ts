import { DavitError } from '../base/errors.ts';
import { dig, digObjects, digString, type JsonObject } from '../base/json.ts';
import { bearer, type Credential } from './credential.ts';
import { pathOf, textOf, textsOf } from './kubeconfig.ts';
import { MAX_PLUGIN_OUTPUT_BYTES } from './limits.ts';
import { addressOf, type Target } from './target.ts';
import type { TlsSettings } from './tls-settings.ts';

const API_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];

/** Runs the user's `exec` plugin. It shares the terminal, so that it can prompt. */
export async function runExecPlugin(target: Target, tls: TlsSettings, closed: AbortSignal): Promise<Credential> {
  const { user } = target;
  const named = textOf(user, 'exec', 'command') ?? '';
  const failure = (problem: string, hint?: string): DavitError =>
    new DavitError('kubeconfig', `the login plugin "${named}" of user "${user.name}" ${problem}`, {
      at: { file: user.file },
      hint,
    });
  const apiVersion = textOf(user, 'exec', 'apiVersion') ?? '';
  if (!named) throw failure('has no command');
  if (!API_VERSIONS.includes(apiVersion)) {
    throw failure(`has the unsupported apiVersion "${apiVersion}"`, `use ${API_VERSIONS.join(' or ')}`);
  }
  const { isatty } = require('node:tty') as typeof import('node:tty');
  const mode = textOf(user, 'exec', 'interactiveMode');
  const interactive = mode !== 'Never' && isatty(0);
  if (mode === 'Always' && !interactive) throw failure('needs a terminal, and standard input is not one');

  const cluster = dig(user.fields, 'exec', 'provideClusterInfo') === true ? clusterInfo(target, tls) : undefined;
  const env = {
    ...process.env,
    ...Object.fromEntries(digObjects(user.fields, 'exec', 'env').map(({ name, value }) => [name, String(value ?? '')])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec: { cluster, interactive } }),
  };
  const command = (/[\\/]/.test(named) && pathOf(user, 'exec', 'command')) || named;
  const output = await run(command, textsOf(user, 'exec', 'args'), { env, interactive, closed }).catch(
    (error: NodeJS.ErrnoException) => {
      closed.throwIfAborted();
      if (error.code !== 'ENOENT') throw failure(`failed: ${error.message}`, 'log in to your cloud provider again');
      throw failure('is not installed', textOf(user, 'exec', 'installHint') ?? 'install it, or add it to PATH');
    },
  );

  const reply = parseReply(output);
  if (dig(reply, 'apiVersion') !== apiVersion) {
    throw failure(
      `did not print an ExecCredential of ${apiVersion}`,
      'it must print that JSON alone; update the plugin, or the apiVersion in the kubeconfig',
    );
  }
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (field) => digString(reply, 'status', field),
  );
  if (!token && !(cert && key)) throw failure('gave neither a token nor a certificate with its key');
  return {
    authorization: token ? bearer(token) : undefined,
    certificate: cert && key ? { cert, key } : undefined,
    expires: Date.parse(expiry ?? '') || undefined,
  };
}

/** The parser's error is dropped, since it would quote the token. */
function parseReply(output: string): unknown {
  try {
    return JSON.parse(output.trim());
  } catch {
    return undefined;
  }
}

function clusterInfo({ server, cluster }: Target, { ca }: TlsSettings): JsonObject {
  const { fields } = cluster;
  const extension = digObjects(fields, 'extensions').find(({ name }) => name === 'client.authentication.k8s.io/exec');
  return {
    server: addressOf(server),
    'tls-server-name': fields['tls-server-name'],
    'insecure-skip-tls-verify': fields['insecure-skip-tls-verify'],
    'certificate-authority-data': ca && Buffer.from(String(ca)).toString('base64'),
    'proxy-url': fields['proxy-url'],
    'disable-compression': fields['disable-compression'],
    config: extension?.extension ?? null,
  };
}

function run(
  command: string,
  args: readonly string[],
  { env, interactive, closed }: { env: NodeJS.ProcessEnv; interactive: boolean; closed: AbortSignal },
): Promise<string> {
  const { spawn } = require('node:child_process') as typeof import('node:child_process');
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, {
      env,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
      signal: closed,
    });
    const stop = (error: Error): void => {
      child.stdout.destroy();
      child.kill();
      child.unref();
      reject(error);
    };
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > MAX_PLUGIN_OUTPUT_BYTES) stop(new Error('it printed far more than a credential'));
    });
    child.on('error', stop).on('close', (code, signal) => {
      if (code === 0) resolve(output);
      else reject(new Error(signal ? `it was ended by ${signal}` : `it exited with code ${code}`));
    });
  });
}
