import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { create } from 'tar';
import { Header } from 'tar/header';
import { describe, expect, test } from 'vitest';
import { isDavitError } from '../../src/base/errors.ts';
import { valueToJson } from '../../src/base/value-json.ts';
import { loadChart, loadChartArchive } from '../../src/chart/load.ts';
import { scratch, scratchChart } from '../support/files.ts';
import { chartYaml, failureOf } from './support.ts';

const namesOf = (files) => files.map(({ name }) => name);
const load = (files) => loadChart(scratchChart(files));

function tarOf(files) {
  const blocks = Object.entries(files).flatMap(([path, content]) => {
    const data = Buffer.from(content);
    const block = Buffer.alloc(512);
    new Header({ path: 'x', size: data.length, type: 'File' }).encode(block);
    // Written by hand, as the library would mend a bad path.
    block.write(path);
    block.fill(' ', 148, 156).write(
      `${block
        .reduce((sum, byte) => sum + byte)
        .toString(8)
        .padStart(6, '0')}\0`,
      148,
    );
    return [block, data, Buffer.alloc(-data.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

const archiveOf = (files, name = 'app') => gzipSync(tarOf({ 'c/Chart.yaml': chartYaml(name), ...files }), { level: 1 });

describe('folders', () => {
  test('sorts files into templates, files and subcharts', async () => {
    const chart = await load({
      'values.yaml': 'a: 1',
      'Chart.lock': 'digest: x',
      'templates/a.yaml': '',
      'templates/.swap': '',
      'crds/a.yaml': '',
      'charts/s/Chart.yaml': chartYaml('s'),
      'charts/t.tgz': archiveOf({}, 't'),
      'charts/t.tgz.prov': '',
      'charts/_old/Chart.yaml': 'broken',
      'charts/.keep': '',
    });
    expect(namesOf(chart.templates)).toEqual(['templates/a.yaml']);
    expect(namesOf(chart.files)).toEqual(['charts/t.tgz.prov', 'crds/a.yaml']);
    expect(chart.subcharts.map(({ metadata }) => metadata.name)).toEqual(['s', 't']);
    expect(chart.lock).toEqual({ digest: 'x' });
  });

  test('.helmignore matches names at any depth, paths from the top, and folders', async () => {
    const kept = ['.helmignore', 'a/b/c.md', 'a/top', 'build', 'z.txt'];
    const ignored = ['x.bak', 'a/y.bak', 'top', 'a/c.md', 'a/build/f', 'b.txt'];
    const files = Object.fromEntries([...kept, ...ignored].map((name) => [name, '']));
    const chart = await load({ ...files, '.helmignore': '\ufeff*.bak\r\n# note\r\n/top\n a/*.md \nbuild/\n[^z].txt' });
    expect(namesOf(chart.files)).toEqual(kept);
  });

  test.for([
    ['**/a', 'not a valid pattern'],
    ['[a', 'not a valid pattern'],
    ['!a.txt', 'leave out Chart.yaml'],
  ])('explains the rule %s', async ([rule, message]) => {
    const error = await failureOf(load({ '.helmignore': rule }));
    expect([error.message, error.at.file]).toEqual([
      expect.stringContaining(message),
      expect.stringContaining('.helmignore'),
    ]);
  });

  test('follows links, and names those that leave the chart', async () => {
    const folder = scratchChart({ 'a.txt': 'inside' });
    symlinkSync('a.txt', join(folder, 'b.txt'));
    symlinkSync(scratch({ 'c.txt': 'outside' }), join(folder, 'shared'));
    const { files, warnings } = await loadChart(folder);
    expect(files.map(({ name, data }) => `${name}=${data}`)).toEqual([
      'a.txt=inside',
      'b.txt=inside',
      'shared/c.txt=outside',
    ]);
    expect(warnings).toEqual([expect.stringMatching(/shared links to .*, outside the chart/)]);
  });

  test.for([
    ['a loop', (path) => symlinkSync('.', path), 'leads back'],
    ['a broken link', (path) => symlinkSync('missing', path), 'cannot read the chart'],
    ['a pipe', (path) => execFileSync('mkfifo', [path]), 'device, socket or pipe'],
  ])('refuses %s', async ([, make, message]) => {
    const folder = scratchChart();
    make(join(folder, 'odd'));
    expect((await failureOf(loadChart(folder))).message).toContain(message);
  });

  test.for(['\ufeffa: |\r\n  x\r\nb: 2\r\n', '---\na: |\n  x\n---\nb: 2\n...\n', 'b: 2\na: |\n  x'])(
    'reads values saved as %j',
    async (text) => {
      expect(valueToJson((await load({ 'values.yaml': text })).values)).toEqual({ a: 'x\n', b: 2 });
    },
  );

  test('names the encoding of a file that is not UTF-8', async () => {
    const error = await failureOf(load({ 'values.yaml': Buffer.from('\ufeffa: 1', 'utf16le') }));
    expect(error).toMatchObject({
      message: expect.stringContaining('UTF-8'),
      at: { file: expect.stringContaining('values.yaml') },
    });
  });
});

describe('Chart.yaml', () => {
  test('takes scalars for strings and keys in any case, as Helm does', async () => {
    const text =
      'name: app\nversion: 1.0\nappVersion: 1.10\nICON: i\nother: 1\ndescription: "a\\tb\\a"\nannotations: {a: true, b: 0.00001, c: 20240101}';
    expect((await load({ 'Chart.yaml': text })).metadata).toEqual({
      apiVersion: 'v1',
      name: 'app',
      version: '1',
      appVersion: '1.1',
      icon: 'i',
      description: 'a b',
      annotations: { a: 'true', b: '1e-05', c: '20240101' },
    });
  });

  test('a v1 chart lists its dependencies in requirements.yaml', async () => {
    const chart = await load({
      'Chart.yaml': 'name: app\nversion: 1.0.0',
      'requirements.yaml': 'dependencies: [{name: s}]',
    });
    expect([chart.metadata.dependencies, namesOf(chart.files)]).toEqual([[{ name: 's' }], ['requirements.yaml']]);
  });

  test.for([
    ['version: 1.0.0', 'name is required', 1],
    [chartYaml('../x'), 'name cannot be a path', 2],
    [chartYaml('app', '', 'one'), 'not a semantic version', 3],
    [chartYaml('app', 'type: other'), 'application or library', 4],
    [chartYaml('app', 'keywords: a'), 'keywords must be a list', 4],
    [chartYaml('app', 'dependencies:\n- name: a\n- name: a'), 'dependencies[1] is the second one named a', 6],
    [chartYaml('app', 'dependencies:\n- name: a\n  alias: ../b'), 'alias may hold only', 6],
    ['apiVersion: v3\nname: a\nversion: 1.0.0', 'apiVersion v3 are not supported', undefined],
  ])('refuses %j', async ([text, message, line]) => {
    const error = await failureOf(load({ 'Chart.yaml': text }));
    expect([error.code, error.message, error.at.line]).toEqual(['chart', expect.stringContaining(message), line]);
  });
});

describe('archives', () => {
  test('keeps long and non-ASCII names, and drops byte order marks', async () => {
    const names = [`${'d'.repeat(90)}/${'f'.repeat(90)}`, 'n'.repeat(200), 'é.txt'];
    const folder = scratch({
      'app/Chart.yaml': chartYaml('app'),
      ...Object.fromEntries(names.map((name) => [`app/${name}`, '\ufeffx'])),
    });
    await create({ gzip: true, cwd: folder, file: join(folder, 'app.tgz') }, ['app']);
    const { files } = await loadChart(join(folder, 'app.tgz'));
    expect(files.map(({ name, data }) => `${name}=${data}`).sort()).toEqual(names.map((name) => `${name}=x`));
  });

  test.for(['c/../../x', 'c//etc/x', 'c\\..\\x', 'c/c:/x', 'loose'])('refuses the path %s', async (path) => {
    const error = await failureOf(loadChartArchive(archiveOf({ [path]: '' }), 'app.tgz'));
    expect(error.message).toContain("outside the chart's folder");
  });

  test('counts the size across nested archives', async () => {
    const part = (name) => archiveOf({ 'c/zeros': Buffer.alloc(40 * 1024 * 1024) }, name);
    const [a, b] = [part('a'), part('b')];
    expect(
      (await loadChartArchive(archiveOf({ 'c/charts/a.tgz': a, 'c/charts/b.tgz': b }), 'app.tgz')).subcharts,
    ).toHaveLength(2);
    const three = archiveOf({ 'c/charts/a.tgz': a, 'c/charts/b.tgz': b, 'c/charts/c.tgz': b });
    expect(await failureOf(loadChartArchive(three, 'app.tgz'))).toMatchObject({
      code: 'limit',
      at: { file: 'app.tgz/charts/c.tgz' },
    });
  });

  test('limits how deep archives nest', async () => {
    let archive = archiveOf({});
    for (let depth = 0; depth < 40; depth++) archive = archiveOf({ 'c/charts/s.tgz': archive });
    expect(await failureOf(loadChartArchive(archive, 'app.tgz'))).toMatchObject({ code: 'limit' });
  });

  test('any damage gives a chart or a clear error', async () => {
    const tar = tarOf({
      'c/Chart.yaml': chartYaml('app', 'keywords: [a]'),
      'c/values.yaml': 'a: {b: 1}',
      'c/charts/s.tgz': archiveOf({}, 's'),
    });
    const damage = fc.record({
      edits: fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }),
      cut: fc.oneof(fc.constant(Infinity), fc.nat(4000)),
      afterGzip: fc.boolean(),
    });
    const property = fc.asyncProperty(damage, async ({ edits, cut, afterGzip }) => {
      const bytes = Buffer.from(afterGzip ? gzipSync(tar) : tar).subarray(0, cut);
      for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
      return loadChartArchive(afterGzip ? bytes : gzipSync(bytes), 'app.tgz').then(Boolean, isDavitError);
    });
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});
