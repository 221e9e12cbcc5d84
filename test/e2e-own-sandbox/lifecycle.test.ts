import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { refOf } from '../../src/base/object.ts';
import { connect } from '../../src/kube/connect.ts';
import { startSandbox } from '../../src/sandbox/api.ts';
import { scratch } from '../support/files.ts';
import { davit, run, startDavit } from '../support/run.ts';

const eventually = (check) => vi.waitUntil(check, { timeout: 120_000, interval: 50 });

/** The processes whose arguments name the folder. */
async function processesIn(dir) {
  const { stdout } = await run('ps', ['-e', '-ww', '-o', 'pid=,command=']);
  return stdout.split('\n').filter((line) => line.includes(dir));
}

test('up leaves a sandbox running, and down clears it even after its supervisor was killed', async () => {
  const dir = join(scratch(), "it's here");
  onTestFinished(() => davit(['sandbox', 'down', '--dir', dir]));
  const up = await davit(['sandbox', 'up', '--dir', dir]);
  expect(up).toMatchObject({ code: 0, stderr: expect.stringContaining('containers do not run') });
  const { stdout: kubeconfig } = await run('sh', ['-c', `${up.stdout}printf %s "$KUBECONFIG"`]);
  expect(kubeconfig).toBe(join(dir, 'kubeconfig'));

  const again = await davit(['sandbox', 'up', '--dir', dir]);
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
  const cluster = await connect({ kubeconfig });
  expect(await cluster.list({ apiVersion: 'v1', kind: 'Node' })).toHaveLength(3);
  cluster.close();

  const processes = await processesIn(dir);
  expect(processes).toHaveLength(5);
  const supervisor = processes.find((line) => line.includes('supervisor.cjs'));
  process.kill(Number.parseInt(supervisor, 10), 'SIGKILL');
  expect(await davit(['sandbox', 'down', '--dir', dir])).toMatchObject({ code: 0 });
  expect(await processesIn(dir)).toEqual([]);
  expect(readdirSync(dir)).toEqual([]);
});

test('run passes a signal to its command, and the exit code back', async () => {
  const script = `
    process.on('SIGTERM', () => process.exit(7));
    console.log(process.env.KUBECONFIG);
    setInterval(() => {}, 1000);`;
  const { child, output, done } = startDavit(['sandbox', 'run', '--', process.execPath, '-e', script]);
  onTestFinished(() => child.kill());
  const kubeconfig = await eventually(() => output.stdout.trim());
  expect(existsSync(kubeconfig)).toBe(true);

  child.kill('SIGTERM');
  expect(await done).toMatchObject({ code: 7 });
  expect(await processesIn(dirname(kubeconfig))).toEqual([]);
  expect(existsSync(dirname(kubeconfig))).toBe(false);
});

test.each(['SIGINT', 'SIGKILL'])('%s while starting leaves nothing behind', async (signal) => {
  const temporary = scratch();
  const { child, done } = startDavit(['sandbox', 'run', '--', 'true'], { env: { TMPDIR: temporary } });
  await eventually(async () => (await processesIn(temporary)).length >= 3);
  child.kill(signal);
  expect((await done).code).not.toBe(0);
  await eventually(async () => (await processesIn(temporary)).length === 0);
  expect(readdirSync(temporary)).toEqual([]);
});

test('a program that does not start is named, with its last words', async () => {
  const assets = scratch({ etcd: '#!/bin/sh\necho unknown flag\nexit 2\n' });
  chmodSync(join(assets, 'etcd'), 0o755);
  const dir = scratch();
  const { code, stderr } = await davit(['sandbox', 'up', '--dir', dir], { env: { KUBEBUILDER_ASSETS: assets } });
  expect(code).toBe(1);
  expect(stderr).toContain('etcd ended with exit code 2\n  unknown flag\n');
  expect(await processesIn(dir)).toEqual([]);
  expect(readdirSync(dir)).toEqual([]);
});

test('an APIService with no backend does not keep a namespace from going', async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.stop());
  const cluster = await connect({ kubeconfig: sandbox.kubeconfig });
  onTestFinished(() => cluster.close());
  const service = { namespace: 'default', name: 'absent' };
  await cluster.create({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.metrics.test' },
    spec: { group: 'metrics.test', version: 'v1', groupPriorityMinimum: 100, versionPriority: 100, service },
  });
  const namespace = await cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'doomed' } });
  const map = await cluster.create({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'a', namespace: 'doomed' },
  });

  await cluster.delete(refOf(namespace));
  await eventually(async () => !(await cluster.get(refOf(namespace))));
  expect(await cluster.get(refOf(map))).toBeUndefined();
});
