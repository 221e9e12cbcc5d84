import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DavitError, messageOf } from '../base/errors.ts';
import { connect } from '../kube/connect.ts';
import { ADMIN_USER, Credentials, SYSTEM_USER } from './credentials.ts';
import { AUDIT_POLICY, apiServerFlags, controllerManagerFlags, etcdFlags, schedulerFlags } from './flags.ts';
import type { SandboxFolder } from './folder.ts';
import { START_TIMEOUT_MS } from './limits.ts';
import { runNodes } from './nodes/run.ts';
import type { ProgramName, SupervisorOrder } from './types.ts';

/** Starts the programs and the nodes, and resolves when they work. It aborts `end` if any stops working. */
export async function startControlPlane(
  order: SupervisorOrder,
  folder: SandboxFolder,
  end: AbortController,
): Promise<void> {
  const { state } = folder;
  const onFailure = (error: unknown): void => end.abort(error);
  const deadline = Date.now() + START_TIMEOUT_MS;
  const logOf = (name: ProgramName): string => join(state, `${name}.log`);
  const failure = (name: ProgramName, what: string): DavitError =>
    new DavitError('sandbox', `${name} ${what}`, {
      details: readFileSync(logOf(name), 'utf8').trimEnd().split('\n').slice(-10).filter(Boolean),
      hint: `check ${order.programs[name]}, or name a folder with other programs in KUBEBUILDER_ASSETS`,
    });

  function launch(name: ProgramName, args: readonly string[]): void {
    // One that started while the others are being ended would be left running.
    end.signal.throwIfAborted();
    const log = openSync(logOf(name), 'a');
    const child = spawn(order.programs[name], args, { cwd: state, env: programEnv(), stdio: ['ignore', log, log] });
    closeSync(log);
    child.on('error', (error) => onFailure(failure(name, `did not start: ${messageOf(error)}`)));
    child.on('exit', (code, signal) => onFailure(failure(name, `ended with ${signal ?? `exit code ${code}`}`)));
    if (child.pid) folder.record({ pid: child.pid, args });
  }

  async function waitFor(name: ProgramName, works: () => Promise<unknown>): Promise<void> {
    while (!(await works().catch(() => false))) {
      if (Date.now() > deadline) throw failure(name, 'did not become ready');
      await sleep(50);
    }
  }

  launch('etcd', etcdFlags(state));
  const credentials = new Credentials(state);
  credentials.writeFiles();
  const audit = order.audit ? { log: folder.auditLog, policy: join(state, 'audit-policy.json') } : undefined;
  if (audit) writeFileSync(audit.policy, JSON.stringify(AUDIT_POLICY));
  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  launch('kube-apiserver', apiServerFlags({ state, port, credentials, webhooks: order.webhooks, audit }));
  await waitFor('kube-apiserver', () => isReady(server, credentials));

  const kubeconfig = join(state, 'system.kubeconfig');
  credentials.writeKubeconfig(kubeconfig, SYSTEM_USER, server);
  launch('kube-controller-manager', controllerManagerFlags(kubeconfig, credentials, state));
  launch('kube-scheduler', schedulerFlags(kubeconfig));
  const cluster = await connect({ kubeconfig });
  await runNodes(cluster, credentials, onFailure);
  // No pod is admitted before the controller manager has made this account.
  await waitFor('kube-controller-manager', () =>
    cluster.get({ apiVersion: 'v1', kind: 'ServiceAccount', namespace: 'default', name: 'default' }),
  );
  credentials.writeKubeconfig(folder.kubeconfig, ADMIN_USER, server);
}

/** etcd refuses a variable that repeats a flag, and before 3.5 runs on Arm only when told to. */
function programEnv(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('ETCD_'));
  return { ...Object.fromEntries(inherited), ETCD_UNSUPPORTED_ARCH: process.arch };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function isReady(server: string, credentials: Credentials): Promise<boolean> {
  const options = { ca: readFileSync(credentials.certificate), agent: false, signal: AbortSignal.timeout(5000) };
  const [response] = await once(get(`${server}/readyz`, options), 'response');
  response.resume();
  return response.statusCode === 200;
}
