import { createReadStream, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { measure } from './measure.mjs';
import { rawClient } from './raw-client.mjs';
import { startRelay } from './relay.mjs';
import { progress } from './report.mjs';

export const LINKS = [
  { name: 'loopback', roundTripMs: 0 },
  { name: '30ms', roundTripMs: 30 },
];

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
/** Lets the controllers finish what a command set off, and the audit log catch up, before the next is timed. */
const PAUSE_MS = 300;
const SETTLE_TIMEOUT_MS = 120_000;

/** One sandbox, and the ways to reach it. */
export async function startTestBed(env) {
  const { startSandbox } = await import('../dist/index.cjs');
  const sandbox = await startSandbox({ audit: true, onProgress: progress });
  const direct = JSON.parse(readFileSync(sandbox.kubeconfig, 'utf8'));
  const admin = rawClient(direct);

  const routes = {};
  for (const { name, roundTripMs } of LINKS) {
    const config = structuredClone(direct);
    const { cluster } = config.clusters[0];
    if (roundTripMs)
      cluster.server = `https://127.0.0.1:${await startRelay(new URL(cluster.server).port, roundTripMs)}`;
    const KUBECONFIG = join(env.HOME, `${name}.kubeconfig`);
    writeFileSync(KUBECONFIG, JSON.stringify(config), { mode: 0o600 });
    routes[name] = { config, env: { ...env, KUBECONFIG } };
  }

  let namespaces = 0;

  return {
    admin,
    connect: (link) => rawClient(routes[link.name].config),

    /** As `measure`, with the number of requests that the command made. */
    async run(command, link) {
      const start = statSync(sandbox.auditLog, { throwIfNoEntry: false })?.size ?? 0;
      const sample = await measure(command, routes[link.name].env);
      await sleep(PAUSE_MS);
      // A watch is logged twice, under one id.
      const ids = (await text(createReadStream(sandbox.auditLog, { start }))).match(/"auditID":"[^"]+"/g);
      return { ...sample, requests: new Set(ids).size };
    },

    /** Never deleted, as that would load the API server in a later turn. */
    async freshNamespace() {
      const name = `bench-${++namespaces}`;
      await admin.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      while (await admin.isEmpty(`/api/v1/namespaces/${name}/serviceaccounts`)) await sleep(50);
      return name;
    },

    /** Removes what an uninstall keeps, so that every install is a first one, and waits for the pods to go. */
    async settle(namespace) {
      await admin.deleteAll(CRDS);
      await admin.deleteAll(`/apis/batch/v1/namespaces/${namespace}/jobs`);
      const deadline = Date.now() + SETTLE_TIMEOUT_MS;
      for (const collection of [CRDS, `/api/v1/namespaces/${namespace}/pods`]) {
        while (!(await admin.isEmpty(collection))) {
          if (Date.now() > deadline) throw new Error(`${collection} is not empty after the uninstall`);
          await sleep(100);
        }
      }
      await sleep(PAUSE_MS);
    },

    async stop() {
      admin.close();
      await sandbox.stop();
    },
  };
}
