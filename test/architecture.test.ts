import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

/** Each may import only those before it. */
const LAYERS = [
  'base',
  'launcher',
  'yaml',
  'secrets',
  'template',
  'resource',
  'chart',
  'kube',
  'registry',
  'release',
  'readiness',
  'plan',
  'execute',
  'actions',
  'stack',
  'sandbox',
  'index.ts',
  'cli',
];

const root = join(import.meta.dirname, '../src');
const layerOf = (path) => path.split(sep)[0];
const sources = readdirSync(root, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, text: readFileSync(join(root, file), 'utf8') }));
const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\(|require\()'(\.[^']*\.ts)'/g)].map(([, path]) => {
    const target = join(dirname(file), path);
    return { from: layerOf(file), to: layerOf(target), where: `${file} imports ${target}` };
  }),
);
const offending = (isWrong) => imports.filter(isWrong).map(({ where }) => where);

test('every folder of src is a known layer', () => {
  expect(readdirSync(root).filter((name) => !LAYERS.includes(name))).toEqual([]);
});

test('imports point only up the list of layers', () => {
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(offending(({ from, to }) => LAYERS.indexOf(to) > LAYERS.indexOf(from))).toEqual([]);
});

test('the command line uses only the public API', () => {
  expect(offending(({ from, to }) => from === 'cli' && to !== 'cli' && to !== 'index.ts')).toEqual([]);
});

test('only the command line touches the terminal or exits', () => {
  const programs = [join('sandbox', 'supervisor.ts'), join('launcher', 'main.ts')];
  const library = sources.filter(({ file }) => layerOf(file) !== 'cli' && !programs.includes(file));
  const touching = library.filter(({ text }) => /\bconsole\.\w+\(|\bprocess\.(stdout|stderr|exit)/.test(text));
  expect(touching.map(({ file }) => file)).toEqual([]);
});
