import { expect, test } from 'vitest';
import { locate } from '../../src/yaml/locate.ts';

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
