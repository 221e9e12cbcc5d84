// Runs vitest once for each project, as a single run would keep all their sandboxes up together.
// Arguments go to vitest: `npm test -- test/yaml` runs those files alone.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { root, setUp } from './set-up.mjs';
import { missingTools } from './test-tools.mjs';

const FAILURE_LINES = 12;

/** The project's tests, each with its file, status, name and failure. */
function runProject(project, folder) {
  const report = join(folder, `${project}.json`);
  const flags = ['--passWithNoTests', '--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
  const args = ['node_modules/vitest/vitest.mjs', 'run', '--project', project, ...flags, ...process.argv.slice(2)];
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' });

  const files = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')).testResults : [];
  const tests = files.flatMap(({ name, assertionResults }) =>
    assertionResults.map(({ status, fullName, failureMessages }) => ({
      file: relative(root, name),
      status,
      name: fullName,
      failure: failureMessages[0],
    })),
  );
  // A file that does not load or that crashes, or a sandbox that does not start, fails no test by name.
  const isUnexplained = status !== 0 && !tests.some((test) => test.status === 'failed');
  return isUnexplained ? [...tests, { file: project, status: 'failed' }] : tests;
}

function printLeftOut(tests) {
  if (tests.length === 0) return;
  console.log(`\nLeft out ${tests.length} tests:`);
  for (const file of new Set(tests.map((test) => test.file))) {
    console.log(`  ${file}: ${tests.filter((test) => test.file === file).length}`);
  }
  for (const { what, remedy } of missingTools()) console.log(`Missing: ${what}. To add it, ${remedy}.`);
}

/** Repeated at the end, where a log that was cut short still shows them. */
function printFailures(tests) {
  for (const { file, name = 'did not run', failure = '' } of tests) {
    const lines = failure.split('\n').filter((line) => !/^\s+at /.test(line));
    console.log(`\nFailed: ${file}: ${name}`);
    for (const line of [...lines.splice(0, 1), ...lines.slice(-FAILURE_LINES)]) console.log(`  ${line.slice(0, 200)}`);
  }
}

setUp();
const { default: config } = await import('../vitest.config.mjs');
const folder = mkdtempSync(join(tmpdir(), 'davit-test-report-'));
const tests = config.test.projects.flatMap(({ test }) => runProject(test.name, folder));
rmSync(folder, { recursive: true });

const [passed, failed] = ['passed', 'failed'].map((status) => tests.filter((test) => test.status === status));
printLeftOut(tests.filter(({ status }) => status !== 'passed' && status !== 'failed'));
printFailures(failed);
console.log(`\n${passed.length} passed, ${failed.length} failed`);
process.exitCode = failed.length > 0 || passed.length === 0 ? 1 : 0;
