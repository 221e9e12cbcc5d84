import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, scratchChart } from '../support/files.ts';
import { davit } from '../support/run.ts';

const dist = join(import.meta.dirname, '../../dist');
const help = (cache, env = {}) => davit(['sandbox', '--help'], { env: { DAVIT_CACHE_HOME: cache, ...env } });
const entriesOf = (cache) => readdirSync(join(cache, 'code')).map((name) => join(cache, 'code', name));

function flipMiddle(bytes) {
  return bytes.map((byte, index) => (index > bytes.length / 3 && index < bytes.length / 2 ? ~byte : byte));
}

test('the first run fills a private cache, and the next gives the same', async () => {
  const cache = scratch();
  const first = await help(cache);
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining('Usage: davit sandbox') });
  expect(entriesOf(cache).length).toBeGreaterThan(1);
  expect(statSync(join(cache, 'code')).mode & 0o777).toBe(0o700);
  expect(await help(cache)).toEqual(first);
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['garbled', flipMiddle],
])('an entry that is %s changes nothing, and is replaced', async (_name, damage) => {
  const cache = scratch();
  const first = await help(cache);
  const damaged = entriesOf(cache).map((path) => [path, Buffer.from(damage(readFileSync(path)))]);
  for (const [path, bytes] of damaged) writeFileSync(path, bytes);

  expect(await help(cache)).toEqual(first);
  for (const [path, bytes] of damaged) expect(readFileSync(path).equals(bytes)).toBe(false);
});

test('code compiled under other V8 flags changes nothing', async () => {
  const cache = scratch();
  const first = await help(cache, { NODE_OPTIONS: '--max-old-space-size=500' });
  expect(await help(cache)).toEqual(first);
});

test('a cache that cannot be written changes nothing', async () => {
  expect(await help(join(scratch({ file: '' }), 'file'))).toEqual(await help(scratch()));
});

test('a user with no home folder needs no cache', async () => {
  const preload = join(
    scratch({ 'no-home.cjs': "require('os').homedir = () => { throw new Error('no home'); };" }),
    'no-home.cjs',
  );
  expect(await help('', { XDG_CACHE_HOME: '', NODE_OPTIONS: `--require ${preload}` })).toEqual(await help(scratch()));
});

test("a first render starts from the build's cache, which every user can read", () => {
  const key = readFileSync(join(dist, 'command-render.cjs'), 'utf8').split('//').at(-1).trim();
  const entry = entriesOf(dist).find((path) => path.includes(key));
  expect(statSync(entry).mode & 0o777).toBe(0o644);
});

test('a run that does much more adds to the cache', async () => {
  const env = { DAVIT_CACHE_HOME: scratch() };
  await davit(['render', '--help'], { env });
  const entries = entriesOf(env.DAVIT_CACHE_HOME);
  const size = () => entries.reduce((total, path) => total + statSync(path).size, 0);
  const before = size();

  const template = '{{ range until 20000 }}\n---\nkind: A\nindex: {{ toYaml (list .) | nindent 2 }}{{ end }}';
  expect(await davit(['render', 'app', scratchChart({ 'templates/a.yaml': template })], { env })).toMatchObject({
    code: 0,
  });
  expect(size()).toBeGreaterThan(before);
});
