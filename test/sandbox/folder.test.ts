import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SandboxFolder } from '../../src/sandbox/folder.ts';
import { isRunning } from '../../src/sandbox/processes.ts';
import { scratch, writeFiles } from '../support/files.ts';

const self = { pid: process.pid, args: ['not-running'] };

async function idleProcess(label) {
  const args = ['-e', 'console.log(); setInterval(() => {}, 1000)', label];
  const child = spawn(process.execPath, args);
  onTestFinished(() => child.kill());
  await once(child.stdout, 'data');
  return { pid: child.pid, args };
}

test("clearing ends the sandbox's processes and removes its files, and no others", async () => {
  const folder = new SandboxFolder(scratch({ 'notes.txt': 'mine' }));
  const [program, stranger] = await Promise.all([idleProcess('program'), idleProcess('stranger')]);
  await folder.claim(self);
  folder.record(program);
  // As after a reboot: the id now belongs to another program.
  folder.record({ pid: stranger.pid, args: program.args });
  writeFiles(folder.dir, { kubeconfig: '', 'audit.log': '' });
  expect(statSync(folder.state).mode & 0o777).toBe(0o700);

  await folder.clear();
  expect([program, stranger].map(isRunning)).toEqual([false, true]);
  expect(readdirSync(folder.dir)).toEqual(['notes.txt']);
});

test("a kubeconfig that is not a sandbox's is neither replaced nor removed", async () => {
  const folder = new SandboxFolder(scratch({ kubeconfig: 'production' }));
  await expect(folder.claim(self)).rejects.toThrow("is not a sandbox's");
  await folder.clear();
  expect(readFileSync(join(folder.dir, 'kubeconfig'), 'utf8')).toBe('production');
});

test('a folder whose supervisor lives cannot be claimed', async () => {
  const folder = new SandboxFolder(scratch());
  const supervisor = await idleProcess('supervisor');
  await folder.claim(supervisor);
  await expect(folder.claim(self)).rejects.toThrow('already running');
  expect(isRunning(supervisor)).toBe(true);
});

test('what a power loss left is cleared by the next claim', async () => {
  const folder = new SandboxFolder(scratch({ kubeconfig: 'old', '.davit-sandbox/processes.json': '[{"pi' }));
  await folder.claim(self);
  expect(readdirSync(folder.dir)).toEqual(['.davit-sandbox']);
  expect(folder.supervisor).toEqual(self);
});
