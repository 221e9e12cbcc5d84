import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import * as api from '../src/index.ts';
import { scratch, scratchChart, writeFiles } from './support/files.ts';
import { davit, run } from './support/run.ts';

const root = join(import.meta.dirname, '..');

// A project that has the package and none of the libraries that it was built from.
const project = scratch({}, afterAll);
for (const entry of ['package.json', 'dist']) {
  cpSync(join(root, entry), join(project, 'node_modules/davit-cli', entry), { recursive: true });
}

test.each([
  ['commonjs', "const davit = require('davit-cli');"],
  ['module', "import * as davit from 'davit-cli';"],
])('the library has every export as %s', async (type, loading) => {
  const script = `${loading} console.log(JSON.stringify(Object.keys(davit)))`;
  const { stdout } = await run(process.execPath, [`--input-type=${type}`, '-e', script], { cwd: project });
  expect(JSON.parse(stdout)).toEqual(expect.arrayContaining(Object.keys(api)));
});

test('its declarations need only those of Node', async () => {
  const use = `import { startSandbox } from 'davit-cli';
    export const path: Promise<string> = startSandbox({ audit: true }).then((sandbox) => sandbox.kubeconfig);
    // @ts-expect-error
    startSandbox({ audit: 'yes' });`;
  const compilerOptions = {
    module: 'nodenext',
    strict: true,
    noEmit: true,
    types: ['node'],
    typeRoots: [join(root, 'node_modules/@types')],
  };
  writeFiles(project, { 'use.mts': use, 'use.cts': use, 'tsconfig.json': JSON.stringify({ compilerOptions }) });
  const checked = await run(process.execPath, [join(root, 'node_modules/typescript/bin/tsc')], { cwd: project });
  expect(checked).toMatchObject({ code: 0, stdout: '' });
});

test('every bundled library has its licence notice', () => {
  const notices = readFileSync(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const files = readdirSync(join(root, 'dist'));
  const bundled = Object.keys(devDependencies).filter((name) => files.includes(`lib-${name}.cjs`));
  expect(bundled).toContain('commander');
  for (const name of [...bundled, 'chalk']) expect(notices).toContain(`\n${name} ${devDependencies[name]}`);
});

const examples = join(root, 'charts-examples');
const exampleCharts = readdirSync(examples).filter((name) => existsSync(join(examples, name, 'Chart.yaml')));

test.each(exampleCharts)('the built command renders the example %s', async (chart) => {
  const rendered = await davit(['render', 'app', join(examples, chart)]);
  expect(rendered).toMatchObject({ code: 0, stdout: expect.stringContaining('kind: Service') });
});

const { recipient: AGE } = await api.generateSecretKey();

/** The modules of Node's own that the command loads. */
async function builtinsLoadedBy(args) {
  const probe = scratch({ 'probe.cjs': "process.on('exit', () => console.error(process.moduleLoadList.join('\\n')))" });
  const { code, stderr } = await davit(args, { env: { NODE_OPTIONS: `--require "${join(probe, 'probe.cjs')}"` } });
  expect(code, stderr).toBe(0);
  return [...stderr.matchAll(/^NativeModule (.+)$/gm)].map(([, name]) => name);
}

test.each([
  ['--help', () => ['--help'], ['tls', 'http', 'http2', 'crypto', 'child_process']],
  ['render', () => ['render', 'app', scratchChart({ 'templates/a.yaml': 'kind: A' })], ['tls', 'http', 'http2']],
  [
    'package',
    () => ['package', scratchChart({}), '-d', scratch()],
    ['tls', 'http', 'child_process', 'readline/promises'],
  ],
  ['secret encrypt', () => ['secret', 'encrypt', join(scratch({ 's.yaml': 'a: b' }), 's.yaml'), '-a', AGE], ['http']],
])('%s loads nothing slow that it has no use for', async (_name, args, slow) => {
  const loaded = await builtinsLoadedBy(args());
  expect(loaded).toContain('fs');
  expect(loaded.filter((name) => slow.includes(name))).toEqual([]);
});
