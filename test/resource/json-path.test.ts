import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDavitError } from '../../src/base/errors.ts';
import { dig } from '../../src/base/json.ts';
import { matchPaths, parseFieldTest, parseJsonPath, splitPathList } from '../../src/resource/json-path.ts';

const root = {
  data: { 'app.conf': 'x', 'a,b]': 'y', 'tls/key': null, 8080: 'port' },
  spec: { containers: [{ name: 'web', port: 80 }, { name: 'log' }] },
  conditions: [
    { type: 'Synced', status: 'False' },
    { type: 'Ready', status: 'True' },
  ],
};
const find = (text) => matchPaths(parseJsonPath(text), root).map((path) => path.join('|'));

test.each([
  ['$.spec.containers', ['spec|containers']],
  ['.spec.containers', ['spec|containers']],
  ['spec.containers', ['spec|containers']],
  [' { .spec.containers } ', ['spec|containers']],
  ["data['app.conf']", ['data|app.conf']],
  ['$["data"].["app.conf"]', ['data|app.conf']],
  ['data.app\\.conf', ['data|app.conf']],
  ["data['a,b]']", ['data|a,b]']],
  ['data.tls/key', ['data|tls/key']],
  ['data.8080', ['data|8080']],
  ["data['app.conf', 'absent']", ['data|app.conf']],
  ['spec.containers[0].name', ['spec|containers|0|name']],
  ['spec.containers.1', ['spec|containers|1']],
  ['spec.containers[-1]', ['spec|containers|1']],
  ['spec.containers[1:]', ['spec|containers|1']],
  ['spec.containers[*].port', ['spec|containers|0|port']],
  ['spec.*', ['spec|containers']],
  ['$..name', ['spec|containers|0|name', 'spec|containers|1|name']],
  ['..*..*..port', ['spec|containers|0|port']],
  ['.conditions[?(@.type=="Ready")].status', ['conditions|1|status']],
  [".conditions[?(@.type != 'Ready')]", ['conditions|0']],
  ['spec.containers[?(@.port==80)]', ['spec|containers|0']],
  ['spec.containers[?(@.port)]', ['spec|containers|0']],
  ['spec.containers[2]', []],
  ['spec.containers.length', []],
  ['spec.constructor', []],
  ['__proto__', []],
])('%s selects %j', (text, paths) => {
  expect(find(text)).toEqual(paths);
});

test.each([
  '',
  '$',
  'a.',
  'a..',
  'a b',
  'a[',
  'a[]',
  "a['b]",
  'a[b]',
  'a[0]b',
  '{.a',
  'a[?(@.n>1)]',
  'a[?(@.a=="x" && @.b=="y")]',
  'a[?(process.exit())]',
  'a.'.repeat(600),
])('%j is refused', (text) => {
  expect(() => parseJsonPath(text)).toThrow(expect.objectContaining({ code: 'manifest' }));
});

test('a list splits at commas outside brackets', () => {
  expect(splitPathList(` $.a, b['x,y'] ,\n c[0,1],, d\\,e`)).toEqual(['$.a', "b['x,y']", 'c[0,1]', 'd\\,e']);
});

test.each([
  ['.status.phase=Ready', '.status.phase', 'Ready'],
  ['{.status.phase} == "Not ready"', '{.status.phase}', 'Not ready'],
  ['.c[?(@.type=="Ready")].status=True', '.c[?(@.type=="Ready")].status', 'True'],
  ['.a=b=c', '.a', 'b=c'],
])('the field test %s', (text, path, value) => {
  expect(parseFieldTest(text)).toEqual({ path, value });
});

test.each(['.a', '=b', '.a!=b', '.a>=1'])('%s is no field test', (text) => {
  expect(() => parseFieldTest(text)).toThrow(expect.objectContaining({ code: 'manifest' }));
});

test('any keys can be quoted', () => {
  const property = fc.property(fc.array(fc.string(), { minLength: 1, maxLength: 4 }), (keys) => {
    const text = keys.map((key) => `['${key.replace(/['\\]/g, '\\$&')}']`).join('');
    const value = keys.reduceRight((inner, key) => ({ [key]: inner }), 1);
    expect(splitPathList(`${text},${text}`)).toEqual([text, text]);
    expect(matchPaths(parseJsonPath(text), value)).toEqual([keys]);
  });
  fc.assert(property, { seed: 1 });
});

test('any text is refused, or selects only paths that exist', () => {
  const token = fc.constantFrom(...'$.[]*?()@=!\'"\\{},:01 ', '..', 'spec', 'containers', 'name');
  const property = fc.property(fc.array(token, { maxLength: 8 }), (tokens) => {
    try {
      return matchPaths(parseJsonPath(tokens.join('')), root).every((path) => dig(root, ...path) !== undefined);
    } catch (error) {
      return isDavitError(error, 'manifest');
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
