import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readJson } from '../../../src/yaml/read.ts';
import { freshNamespace, kubeconfig, startInCluster } from '../../support/cluster.ts';
import { scratch, writeFiles } from '../../support/files.ts';
import { deployment } from '../../support/objects.ts';
import { containerOf, release } from '../../support/release.ts';

const root = join(import.meta.dirname, '../../..');
const blocksOf = (page, language) =>
  [...readFileSync(join(root, 'docs', page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter(([, name]) => name === language)
    .map(([, , code]) => code);
const programs = blocksOf('library.md', 'ts').map((code, index) => ({ name: `example-${index + 1}`, code }));
const project = scratch({ 'package.json': '{"type": "module"}' }, afterAll);

async function succeed(program, args, options) {
  const result = await startInCluster(program, args, options).done;
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return result;
}

// Packed from a copy with no scripts, as packing the checkout would rebuild it under the other tests.
beforeAll(async () => {
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const copy = writeFiles(join(project, 'copy'), { 'package.json': JSON.stringify(manifest) });
  for (const entry of manifest.files.filter((name) => existsSync(join(root, name))))
    cpSync(join(root, entry), join(copy, entry), { recursive: true });
  const npm = (...args) =>
    succeed('npm', [...args, '--silent', '--offline', '--no-audit', '--cache', 'cache'], { cwd: project });
  await npm('install', `./${(await npm('pack', './copy')).stdout.trim()}`);

  const types = { types: ['node'], typeRoots: [join(root, 'node_modules/@types')] };
  const compilerOptions = { module: 'nodenext', target: 'es2022', strict: true, ...types };
  writeFiles(project, {
    ...Object.fromEntries(programs.map(({ name, code }) => [`${name}.ts`, code])),
    'tsconfig.json': JSON.stringify({ compilerOptions, files: programs.map(({ name }) => `${name}.ts`) }),
  });
  await succeed(process.execPath, [join(root, 'node_modules/typescript/bin/tsc')], { cwd: project });
});

test.concurrent.for(programs)('$name prints what the page says, and ends', async ({ name, code }, context) => {
  const config = readJson(readFileSync(kubeconfig, 'utf8'));
  config.contexts[0].context.namespace = await freshNamespace();
  const env = { KUBECONFIG: join(scratch({ config: JSON.stringify(config) }, context.onTestFinished), 'config') };
  const { stdout, stderr } = await succeed(process.execPath, [join(project, `${name}.js`)], { cwd: root, env });
  const expected = [...code.matchAll(/\/\/ → (.*)/g)].map(([, line]) => `${line}\n`).join('');
  context.expect({ stdout, stderr }).toEqual({ stdout: expected, stderr: '' });
});

test.concurrent('the examples of patches, plain manifests and injection work together', async (context) => {
  const shop = await release(context, { name: 'shop' });
  const traces = await release(context, { name: 'traces', namespace: shop.namespace });
  const patch = join(scratch({ p: blocksOf('customizing.md', 'yaml')[0] }, context.onTestFinished), 'p');
  const plain = join(root, 'charts-examples/plain');
  const container = async () => containerOf(await shop.live(deployment('shop')));
  await shop.deploy(plain);
  await traces.deploy(
    join(root, 'charts-examples/collector'),
    '--set',
    'clients[0].deployment=shop,clients[0].container=app',
  );
  await shop.deploy(plain, '--patch', patch);
  context
    .expect(await container())
    .toMatchObject({ imagePullPolicy: 'Always', env: [{ value: 'http://traces:4317' }] });
  await traces.uninstall();
  context.expect((await container()).env).toBeUndefined();
});
