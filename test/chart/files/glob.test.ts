import fc from 'fast-check';
import { expect, test } from 'vitest';
import { render } from '../../../src/actions/render.ts';
import { compileGlob } from '../../../src/chart/files/glob.ts';
import { scratchChart } from '../../support/files.ts';
import { helm4 } from '../../support/tools.ts';
import { helmTemplate } from '../support.ts';

test.for([
  ['path', '*.yaml', 'a.yaml', 'd/a.yaml'],
  ['path', '[^a-c]?', 'dx', 'bx'],
  ['path', '{a,b}', '{a,b}', 'a'],
  ['path', String.raw`\*`, '*', 'a'],
  ['files', '**.{yaml,json}', 'd/e/a.json', 'a.txt'],
  ['files', '[!a-c]?', 'dx', 'd/'],
  ['path', '[*]a', '*a', 'ba'],
  ['path', String.raw`*\.a`, 'b.a', 'b.b'],
  ['files', '{a,*b}', 'a', 'c'],
  ['files', '{a,*b', 'a', 'c'],
])('%s pattern %s matches %s and not %s', ([dialect, pattern, good, bad]) => {
  expect([good, bad].map(compileGlob(pattern, dialect))).toEqual([true, false]);
});

test('many stars do not make it backtrack', () => {
  expect(compileGlob(`${'*a'.repeat(200)}[b]`, 'files')('a'.repeat(1000))).toBe(false);
});

test.skipIf(!helm4)('.Files.Glob finds the files that Helm finds', async () => {
  const names = ['a.yaml', 'f/a.yaml', 'f/b.json', 'f/.hidden', 'f/d/a.yaml', 'f/d/e/c.txt', 'g/a.yaml'];
  const folder = fc.constantFrom('f/', 'd/', '*/', '**/', '{f,g}/');
  const file = fc.constantFrom('*', '**', '*.yaml', '**.yaml', 'a.*', 'a.yaml', '*.{yaml,json}', '[a-b].*', '?.json');
  const pattern = fc.tuple(fc.array(folder, { maxLength: 2 }), file).map((parts) => parts.flat().join(''));
  const patterns = new Set(fc.sample(pattern, { seed: 1, numRuns: 1000 }));
  const lines = [...patterns].map(
    (text) => `# ${text} {{ range $name, $_ := .Files.Glob "${text}" }}{{ $name }} {{ end }}`,
  );
  const chart = scratchChart({
    ...Object.fromEntries(names.map((name) => [name, ''])),
    'templates/a.yaml': lines.join('\n'),
  });
  expect(String((await render({ chart })).output)).toBe((await helmTemplate([chart])).stdout);
});
