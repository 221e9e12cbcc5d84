import { DavitError } from '../base/errors.ts';
import { refOf } from '../base/object.ts';
import { checkOptions, type Misnomers } from '../base/options.ts';
import { deniedAccesses } from './access.ts';
import { Catalog } from './catalog.ts';
import { readLogs } from './logs.ts';
import { type Api, getObject, listObjects } from './reads.ts';
import { addressOf, resolveTarget } from './target.ts';
import { tlsSettingsOf } from './tls-settings.ts';
import { Transport } from './transport.ts';
import { type CallOptions, type Cluster, type ConnectOptions, isKubeError } from './types.ts';
import { watchCollection } from './watch.ts';
import { createObject, deleteObject, patchObject, replaceObject } from './writes.ts';

/** If one of these were ignored, the wrong cluster or user would be used. */
const MISNOMERS: Misnomers = [
  [['kubeContext'], 'use context'],
  [['kubeConfig'], 'use kubeconfig'],
  [['kubeApiserver'], 'use server'],
  [['kubeToken'], 'use token'],
  [['kubeAsUser', 'kubeAsGroup'], 'use asUser and asGroups'],
];

/** Reads the kubeconfig and begins to connect, without waiting: a server that is not there fails the first call. */
export async function connect(options: ConnectOptions = {}): Promise<Cluster> {
  checkOptions(options, MISNOMERS, ['asGroups']);
  checkLimits(options);
  const target = resolveTarget(options);
  const server = addressOf(target.server);
  const transport = new Transport(target, await tlsSettingsOf(target), options);
  const catalog = new Catalog(transport, server);
  const api: Api = { transport, catalog, namespace: target.namespace };
  return {
    context: target.context,
    server,
    namespace: target.namespace,
    get requestCount(): number {
      return transport.requestCount;
    },
    identity: async (call) => ({ server, uid: await clusterUid(api, call) }),
    discovery: (call) => catalog.discovery(call),
    awaitKind: (kind, call) => catalog.awaitKind(kind, call?.signal),
    get: (ref, call) => getObject(api, ref, call),
    list: async (collection, call = {}) => {
      const endpoint = await catalog.find(collection, call.signal);
      return endpoint ? (await listObjects(api, endpoint, collection, call)).objects : [];
    },
    apply: (object, call) => patchObject(api, refOf(object), 'apply', object, { ...call, force: call.force ?? true }),
    create: (object, call) => createObject(api, object, call),
    replace: (object, call) => replaceObject(api, object, call),
    patch: (ref, type, patch, call) => patchObject(api, ref, type, patch, call),
    delete: (ref, call) => deleteObject(api, ref, call),
    watch: (collection, onEvent, call) => watchCollection(api, collection, onEvent, call),
    logs: (pod, onLine, call) => readLogs(api, pod, onLine, call),
    denied: (accesses, call) => deniedAccesses(api, accesses, call),
    close: () => transport.close(),
  };
}

function checkLimits({ concurrency = 1, burst = 1, stallTimeoutMs = 1 }: ConnectOptions): void {
  for (const [name, value] of Object.entries({ concurrency, burst, stallTimeoutMs })) {
    if (!(value >= 1)) throw new DavitError('usage', `${name} must be at least 1, not ${value}`);
  }
}

async function clusterUid(api: Api, call: CallOptions | undefined): Promise<string | undefined> {
  try {
    const ref = { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system' };
    return (await getObject(api, ref, call))?.metadata.uid;
  } catch (error) {
    if (isKubeError(error, 403)) return undefined;
    throw error;
  }
}
