import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSandbox } from '../../src/sandbox/api.ts';

/** Gives a project's tests one sandbox, and a cache of their own. */
export default async function setup(project) {
  const webhooks = project.name === 'webhooks';
  const given = webhooks ? undefined : process.env.DAVIT_TEST_KUBECONFIG;
  const sandbox = given ? undefined : await startSandbox({ audit: true, webhooks, onProgress: console.error });
  const home = mkdtempSync(join(tmpdir(), 'davit-test-home-'));
  project.provide('sandbox', { kubeconfig: given || sandbox.kubeconfig, home });
  return async () => {
    await sandbox?.stop();
    rmSync(home, { recursive: true, force: true });
  };
}
