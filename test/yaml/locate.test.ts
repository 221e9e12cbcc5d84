import { expect, test, vi } from 'vitest';
import { locate, locatorOf } from '../../src/yaml/locate.ts';
import { parseTree } from '../../src/yaml/parse.ts';

vi.mock('../../src/yaml/parse.ts', { spy: true });

const TEXT = `# comment
base: &base
  name: a
releases:
  - name: db
    needs: [x, web]
  - <<: *base
    y: 1
`;

test.each([
  [[], 2, 1],
  [['releases'], 4, 1],
  [['releases', 0], 5, 5],
  [['releases', 0, 'needs', 1], 6, 16],
  [['releases', 1, 'name'], 3, 3],
  [['releases', 1, 'true'], 8, 5],
  [['releases', 0, 'missing', 'deeper'], 5, 5],
])('locates %j', (path, line, column) => {
  expect(locate(TEXT, path, 'f')).toEqual({ file: 'f', line, column });
  expect(locate(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`, path, 'f')).toEqual({ file: 'f', line, column });
});

test('finds the key whose value counts: the last, or the first in a list of merges', () => {
  const lineOf = (key) => locate('a: &a {x: 1}\nb: &b {x: 2, z: 2}\nc:\n  z: 3\n  <<: [*a, *b]', ['c', key]).line;
  expect([lineOf('x'), lineOf('z')]).toEqual([1, 2]);
});

test('parses once for any number of paths', () => {
  const keys = Array.from({ length: 500 }, (_, index) => `k${index}`);
  vi.mocked(parseTree).mockClear();
  const find = locatorOf(keys.map((key) => `${key}: 1`).join('\n'), 'f');
  expect(parseTree).not.toHaveBeenCalled();
  expect(keys.map((key) => find([key]).line)).toEqual(keys.map((_, index) => index + 1));
  expect(parseTree).toHaveBeenCalledOnce();
});
