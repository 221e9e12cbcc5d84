import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DavitError, isDavitError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { parseProxyUrl, proxyFor } from '../base/proxy.ts';
import { type Entry, type Kubeconfig, loadKubeconfig, textOf } from './kubeconfig.ts';
import type { ConnectOptions } from './types.ts';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The chosen context, with the options' overrides applied. */
export interface Target {
  context: string;
  namespace: string;
  server: URL;
  proxy: URL | undefined;
  cluster: Entry;
  user: Entry;
}

export function resolveTarget(options: ConnectOptions, serviceAccount: string = SERVICE_ACCOUNT): Target {
  const config = loadKubeconfig(options.kubeconfig);
  const context = chosenContext(config, options);
  const pod = context ? undefined : podEntries(serviceAccount, options);
  const cluster = overrideCluster(pod?.cluster ?? config.cluster.get(textOf(context, 'cluster') ?? ''), options);
  const user = overrideUser(pod?.user ?? config.user.get(textOf(context, 'user') ?? ''), options);
  const address = textOf(cluster, 'server');
  if (!address) throw noServer(config, context);
  const server = parseServer(address);
  const proxy = textOf(cluster, 'proxy-url');
  return {
    context: context?.name ?? (pod ? 'in-cluster' : server.host),
    namespace: options.namespace || namespaceOf(context, serviceAccount),
    server,
    proxy: proxy ? parseProxyUrl(proxy, `proxy-url of cluster "${cluster.name}"`) : proxyFor(server),
    cluster,
    user,
  };
}

/** The namespace that `connect` would choose. As with `helm template`, a kubeconfig that is no use means `default`. */
export function resolveNamespace(options: ConnectOptions): string {
  if (options.namespace) return options.namespace;
  try {
    return namespaceOf(chosenContext(loadKubeconfig(options.kubeconfig), options), SERVICE_ACCOUNT);
  } catch (error) {
    if (isDavitError(error)) return 'default';
    throw error;
  }
}

function chosenContext(config: Kubeconfig, options: ConnectOptions): Entry | undefined {
  const name = options.context || config.currentContext;
  const context = config.context.get(name);
  if (context || !name) return context;
  throw new DavitError('kubeconfig', `there is no context "${name}" in ${placeOf(config)}`, {
    hint: hintToChoose(config),
  });
}

function placeOf({ searched }: Kubeconfig): string {
  return searched.join(', ') || 'KUBECONFIG, which lists no file';
}

function hintToChoose({ context }: Kubeconfig): string {
  return context.size > 0
    ? `choose one with --kube-context: ${[...context.keys()].join(', ')}`
    : 'name a kubeconfig with --kubeconfig or KUBECONFIG, or start a throwaway cluster with `davit sandbox up`';
}

function noServer(config: Kubeconfig, context: Entry | undefined): DavitError {
  if (context) {
    const cluster = textOf(context, 'cluster') ?? '';
    return new DavitError(
      'kubeconfig',
      `cluster "${cluster}" of context "${context.name}" is missing or has no server`,
      {
        at: { file: context.file },
      },
    );
  }
  const problem = config.context.size > 0 ? 'no current context is set' : 'no cluster is configured';
  return new DavitError('kubeconfig', `${problem} in ${placeOf(config)}`, { hint: hintToChoose(config) });
}

function inPod(serviceAccount: string): boolean {
  const { KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT } = process.env;
  return Boolean(KUBERNETES_SERVICE_HOST && KUBERNETES_SERVICE_PORT) && existsSync(`${serviceAccount}/token`);
}

function podEntries(serviceAccount: string, options: ConnectOptions): { cluster: Entry; user: Entry } | undefined {
  // The pod's token is for the pod's own cluster alone.
  if (options.server || !inPod(serviceAccount)) return undefined;
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port } = process.env;
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const origin = { name: 'in-cluster', file: `${serviceAccount}/token` };
  return {
    cluster: { ...origin, fields: { server, 'certificate-authority': 'ca.crt' } },
    user: { ...origin, fields: { tokenFile: 'token' } },
  };
}

function namespaceOf(context: Entry | undefined, serviceAccount: string): string {
  const named = textOf(context, 'namespace');
  if (named || !inPod(serviceAccount)) return named ?? 'default';
  const file = `${serviceAccount}/namespace`;
  return process.env.POD_NAMESPACE || (existsSync(file) && readFileSync(file, 'utf8').trim()) || 'default';
}

function withFields(entry: Entry | undefined, fields: JsonObject): Entry {
  return { name: '', file: '', ...entry, fields: { ...entry?.fields, ...fields } };
}

function overrideCluster(entry: Entry | undefined, options: ConnectOptions): Entry {
  const { server, caFile, insecureSkipTlsVerify, tlsServerName } = options;
  return withFields(entry, {
    ...(server && { server }),
    ...((server || tlsServerName) && { 'tls-server-name': tlsServerName }),
    ...((caFile || insecureSkipTlsVerify) && {
      'certificate-authority': caFile && resolve(caFile),
      'certificate-authority-data': undefined,
      'insecure-skip-tls-verify': insecureSkipTlsVerify,
    }),
  });
}

function overrideUser(entry: Entry | undefined, { token, asUser, asGroups = [] }: ConnectOptions): Entry {
  return withFields(entry, {
    ...(token && { token, tokenFile: undefined, username: undefined }),
    ...(asUser && { as: asUser }),
    ...(asGroups.length > 0 && { 'as-groups': [...asGroups] }),
  });
}

function parseServer(address: string): URL {
  const text = address.includes('://') ? address : `http://${address}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  const shown = address.replace(/^(\w*:\/\/)?.*@/s, '$1');
  throw new DavitError('kubeconfig', `the server address ${JSON.stringify(shown)} is not an http or https URL`);
}

/** The server without a login or a final slash. */
export function addressOf(server: URL): string {
  return server.origin + server.pathname.replace(/\/+$/, '');
}
