import { randomBytes } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, inject, vi } from 'vitest';
import { connect } from '../../src/kube/connect.ts';
import { davitBin, start } from './run.ts';

const { home, ...sandbox } = inject('sandbox');

export const kubeconfig: string = sandbox.kubeconfig;

/** Points davit and Helm at the sandbox, and away from the user's own settings and caches. */
export const clusterEnv = {
  KUBECONFIG: kubeconfig,
  DAVIT_CACHE_HOME: join(home, 'davit'),
  KUBECACHEDIR: join(home, 'kube'),
  HELM_CACHE_HOME: join(home, 'helm-cache'),
  HELM_CONFIG_HOME: join(home, 'helm-config'),
  HELM_DATA_HOME: join(home, 'helm-data'),
};
Object.assign(process.env, clusterEnv);

export const cluster = await connect({ kubeconfig });

const namespaces = [];

afterAll(async () => {
  await Promise.all(namespaces.map((name) => cluster.delete({ apiVersion: 'v1', kind: 'Namespace', name })));
  cluster.close();
});

export const uniqueName = (prefix = 'test') => `${prefix}-${randomBytes(4).toString('hex')}`;

/** Creates a namespace, waits for what controllers add, and gives its name. It is deleted after the file's last test. */
export async function freshNamespace(prefix = 'test') {
  const name = uniqueName(prefix);
  await cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  namespaces.push(name);
  const arrival = (ref) => eventually(() => cluster.get({ apiVersion: 'v1', namespace: name, ...ref }));
  await Promise.all([
    arrival({ kind: 'ServiceAccount', name: 'default' }),
    arrival({ kind: 'ConfigMap', name: 'kube-root-ca.crt' }),
  ]);
  return name;
}

/** Calls `check` until it gives something truthy, and gives that. */
export const eventually = (check, timeout = 60_000) => vi.waitUntil(check, { timeout, interval: 50 });

/** As `start` of run.ts, against the sandbox. */
export const startInCluster = (program, args, options = {}) =>
  start(program, args, { ...options, env: { ...clusterEnv, ...options.env } });
export const startDavit = (args, options?) => startInCluster(process.execPath, [davitBin, ...args], options);
export const davit = (args, options?) => startDavit(args, options).done;
export const helm = (binary, args, options?) => startInCluster(binary, args, options).done;

const auditLog = join(dirname(kubeconfig), 'audit.log');

/** The present end of the audit log, to pass as `since`. */
export const auditMark = () => statSync(auditLog, { throwIfNoEntry: false })?.size ?? 0;
const markAtLoad = auditMark();

/**
 * The requests made since the mark, or since this file began, by anyone but the control plane. The filter is a
 * function, or fields to match: `{ namespace, write: true }`. `write` is false for dry runs and access reviews.
 */
export async function auditedRequests(filter = {}, { since = markAtLoad } = {}) {
  const matches =
    typeof filter === 'function'
      ? filter
      : (request) => Object.entries(filter).every(([field, value]) => request[field] === value);
  // A request is logged just after it is answered, so wait until a later one shows.
  const name = uniqueName('audit-mark');
  await cluster.get({ apiVersion: 'v1', kind: 'Namespace', name });
  const requests = await eventually(async () => {
    const logged = await readAuditLog(since);
    return logged.some((request) => request.name === name) && logged;
  });
  return requests.filter((request) => !request.name?.startsWith('audit-mark-') && matches(request));
}

async function readAuditLog(start) {
  const requests = new Map();
  for await (const line of createInterface({ input: createReadStream(auditLog, { start }) })) {
    // The first and last lines may be partial.
    if (!line.startsWith('{"kind":"Event"') || !line.endsWith('}}')) continue;
    const {
      auditID,
      stage,
      verb,
      requestURI,
      objectRef = {},
      user,
      impersonatedUser,
      userAgent,
      responseStatus,
    } = JSON.parse(line);
    // A watch is logged again when it ends, which may be after the next mark.
    if (verb === 'watch' && stage === 'ResponseComplete') continue;
    const dryRun = /[?&]dryRun=/.test(requestURI);
    const isReview = /^auth(orization|entication)\.k8s\.io$/.test(objectRef.apiGroup);
    requests.set(auditID, {
      verb,
      uri: requestURI,
      resource: objectRef.resource,
      subresource: objectRef.subresource,
      namespace: objectRef.namespace,
      name: objectRef.name,
      user: (impersonatedUser ?? user).username,
      userAgent,
      status: responseStatus?.code,
      dryRun,
      write: !['get', 'list', 'watch'].includes(verb) && !dryRun && !isReview,
    });
  }
  return [...requests.values()];
}
