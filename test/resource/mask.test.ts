import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffFields } from '../../src/resource/field-diff.ts';
import { maskSides } from '../../src/resource/mask.ts';
import { createRedactor } from '../../src/resource/redact.ts';

const objectOf = (kind, data) => ({ apiVersion: 'v1', kind, metadata: { name: 'x' }, data });
const secrets = fc.dictionary(
  fc.constantFrom('a', 'b', 'c'),
  fc.constantFrom('first-secret', 'second-secret', 'third-secret'),
);
const paths = ({ before, after }) => diffFields(before, after).map(({ path }) => path.join('.'));

test.each(['Secret', 'ConfigMap'])(
  'in a %s, masking hides every secret, keeps the set of changes, and leaves the originals',
  (kind) => {
    fc.assert(
      fc.property(secrets, secrets, (old, current) => {
        const sides = { before: objectOf(kind, old), after: objectOf(kind, current) };
        const text = JSON.stringify(sides);
        const stored = kind === 'Secret' ? [] : [...Object.values(old), ...Object.values(current)];
        const masked = maskSides(sides, createRedactor({ stored, decrypted: [] }));
        expect([JSON.stringify(masked).includes('-secret'), paths(masked), JSON.stringify(sides)]).toEqual([
          false,
          paths(sides),
          text,
        ]);
      }),
      { seed: 1 },
    );
  },
);

test('the value that a known secret replaces is hidden too', () => {
  const sides = {
    before: objectOf('ConfigMap', { url: 'db://unknown-old' }),
    after: objectOf('ConfigMap', { url: 'db://known-new' }),
  };
  const { before, after } = maskSides(sides, createRedactor({ stored: [], decrypted: ['known-new'] }));
  expect([before.data.url, after.data.url]).toEqual(['(hidden, old value)', 'db://(hidden)']);
});

test.each([
  ['inside other text', { stored: ['hunter22'] }, 'a hunter22 b', 'a (hidden) b'],
  ['in base64', { stored: ['hunter22'] }, btoa('hunter22'), '(hidden)'],
  ['in JSON', { stored: ['a"b\nc-d'] }, JSON.stringify('a"b\nc-d'), '"(hidden)"'],
  ['in a URL', { stored: ['p@ss/word'] }, 'db://u:p%40ss%2Fword@h', 'db://u:(hidden)@h'],
  ["in Go's JSON", { stored: ['a&b<c>d'] }, 'a\\u0026b\\u003cc\\u003ed', '(hidden)'],
  ["in Go's URL query", { stored: ["it's (on)!"] }, 'it%27s+%28on%29%21', '(hidden)'],
  ["in Go's quotes", { decrypted: ['one\u00a0two\x1b3'] }, '"one\\u00a0two\\x1b3"', '"(hidden)"'],
  ['in single quotes', { stored: ["it's mine"] }, "'it''s mine'", "'(hidden)'"],
  [
    'in an indented key',
    { stored: ['BEGIN KEY\nMIIEvQIBADANBgkqhkiG9w0\n'] },
    '  BEGIN KEY\n  MIIEvQIBADANBgkqhkiG9w0',
    '  BEGIN KEY\n  (hidden)',
  ],
  ['that overlap', { stored: ['abcdefgh', 'efghijkl'] }, '-abcdefghijkl-', '-(hidden)-'],
  ['indented line by line', { decrypted: ['line one\nline two'] }, '  line one\n  line two', '  (hidden)\n  (hidden)'],
  ['short and alone', { decrypted: ['1234'] }, '1234', '(hidden)'],
  ['but not a short one in passing', { stored: ['1234'] }, 'port 12345', 'port 12345'],
  [
    "nor one that is part of an object's name",
    { stored: ['postgres'], public: 'my-postgresql' },
    'my-postgresql',
    'my-postgresql',
  ],
])('hides secrets %s', (_, known, text, expected) => {
  expect(createRedactor({ stored: [], decrypted: [], ...known })(text)).toBe(expected);
});
