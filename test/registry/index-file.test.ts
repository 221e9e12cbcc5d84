import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { readEntries } from '../../src/registry/repo/index-file.ts';
import { splitIndex } from '../../src/registry/repo/index-sections.ts';
import { writeJsonAsYaml } from '../../src/yaml/write.ts';

const read = (text, only) => readEntries({ bytes: Buffer.from(text), source: 'index.yaml' }, only);
const PLAIN = 'apiVersion: v1\nentries:\n  db:\n  - version: 1.0.0\n  web:\n  - version: 2.0.0\ngenerated: now\n';

test.each([
  ['plain', PLAIN],
  ['a byte order mark and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
  ['comments and markers', `---\n${PLAIN.replace('  web', '# a\n\n  # b\n  web')}...\n`],
  ['JSON with tabs', '{\n\t"apiVersion": "v1", "entries": {"web": [{"version": "2.0.0", "urls": ["a\\/b"]}]}}'],
  ['flow style', 'apiVersion: v1\nentries: {web: [{version: 2.0.0}]}'],
  ['entries first', 'entries:\n    "web":\n        -   version: 2.0.0\n        - null\napiVersion: v1'],
  ['an anchor in another chart', 'apiVersion: v1\nentries:\n  db:\n  - version: &v 2.0.0\n  web:\n  - version: *v\n'],
  ['a quoted value that is not indented', PLAIN.replace('1.0.0', '1.0.0\n    description: "a\nb"')],
  ['a quoted value that looks like a chart', `${PLAIN.split('generated')[0]}  x:\n  - a: "\n  web:\n  - version: 6"\n`],
  ['a name that needs care', PLAIN.replace('db:', '? a b\n  :')],
])('reads an index with %s', (_, text) => {
  for (const only of ['web', undefined]) expect(read(text, only).get('web')).toMatchObject([{ version: '2.0.0' }]);
});

test('reads one chart without parsing the others', () => {
  const text = PLAIN.replace('1.0.0', '[broken');
  expect([...read(text, 'web').keys()]).toEqual(['web']);
  expect(() => read(text)).toThrow('invalid YAML');
});

test('follows anchors from chart to chart, still without parsing the others', () => {
  const text = `apiVersion: v1
entries:
  a:
  - &base {version: 1.0.0, keywords: &words [x, "y: z"]}
  broken:
  - [
  b:
  - &next
    <<: *base
    description: R &D *not* an anchor
  - keywords: &words [again]
  web:
  - *next
  - {version: 2.0.0, keywords: *words}`;
  expect(read(text, 'web').get('web')).toMatchObject([
    { version: '1.0.0', keywords: 'x y: z', description: 'R &D *not* an anchor' },
    { version: '2.0.0', keywords: 'again' },
  ]);
});

test('refuses anchors that multiply from chart to chart', () => {
  const charts = Array.from({ length: 30 }, (_, n) => `  c${n + 1}:\n  - &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`);
  expect(() => read(`apiVersion: v1\nentries:\n  c0:\n  - &a0 [x]\n${charts.join('')}`)).toThrow(/alias/);
});

test.each(['', 'entries: {}', '- a', 'apiVersion: v1\nentries: [a]'])('refuses %j', (text) => {
  expect(() => read(text)).toThrow('is not the index of a chart repository');
});

test('reading by sections gives what reading the whole gives', () => {
  const text = fc.array(fc.constantFrom('a', ' ', '\n', '"', '#', '- ', 'web:', '\n  web:\n', 'long words '), {
    maxLength: 20,
  });
  const entry = fc.record({ version: fc.constant('1.0.0'), description: text.map((parts) => parts.join('')) });
  const entries = fc.dictionary(fc.constantFrom('web', 'db', 'a.b', '7', 'yes'), fc.array(entry), { minKeys: 1 });
  const writers = fc.constantFrom(writeJsonAsYaml, dump, (index) => dump(index, { indent: 4, noArrayIndent: true }));
  const property = fc.property(entries, writers, (charts, write) => {
    const index = { apiVersion: 'v1', entries: charts };
    const whole = read(JSON.stringify(index));
    expect(splitIndex(Buffer.from(write(index)))).toBeDefined();
    expect(read(write(index))).toEqual(whole);
    expect(read(write(index), 'web').get('web')).toEqual(whole.get('web'));
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});
