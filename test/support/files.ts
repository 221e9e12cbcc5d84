import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A folder with those files, removed when the test ends. Concurrent tests pass their own `onTestFinished`. */
export function scratch(files = {}, whenFinished = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), 'davit-test-'));
  whenFinished(() => rmSync(folder, { recursive: true, force: true }));
  return writeFiles(folder, files);
}

/** A chart named `app`, version 1.0.0, with those files. */
export function scratchChart(files = {}, whenFinished = onTestFinished) {
  return scratch({ 'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n', ...files }, whenFinished);
}
