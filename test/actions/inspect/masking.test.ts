import fc from 'fast-check';
import { expect, test } from 'vitest';
import { documentRedactor } from '../../../src/resource/redactors.ts';
import { writeJsonAsYaml } from '../../../src/yaml/write.ts';

const redact = documentRedactor(['hunter2-long', '1234', 'a b', 'first line\nsecond line\n']);

test.for([
  ['url: db://me:hunter2-long@host', 'url: db://me:(hidden)@host'],
  [`url: ${btoa('db://me:hunter2-long@host')}`, 'url: (hidden)'],
  [`file: ${btoa('pin: 1234\n')}`, 'file: (hidden)'],
  [`pin: ${btoa('1234')}\n`, 'pin: (hidden)\n'],
  ['pin: "1234"\r\n- 1234', 'pin: "(hidden)"\r\n- (hidden)'],
  ['data: {pin: "1234", words: \'a b\'}', 'data: {pin: "(hidden)", words: \'(hidden)\'}'],
  ['words: a b # short', 'words: (hidden) # short'],
  ['args: [--pin=1234]', 'args: [--pin=(hidden)]'],
  ['key: |\n  first line\n  second line\n', 'key: |\n  (hidden)\n  (hidden)\n'],
  ['db://me:1234@host/1234?pin=1234&a', 'db://me:(hidden)@host/(hidden)?pin=(hidden)&a'],
  ['Your pin is 1234.', 'Your pin is (hidden).'],
  ['port: 12345\nimage: app:1.1234.0\nname: web-1234', 'port: 12345\nimage: app:1.1234.0\nname: web-1234'],
])('masks %j', ([text, shown]) => {
  expect(redact(text)).toBe(shown);
});

test('masks a phrase wherever toYaml folds it', () => {
  const word = fc.constantFrom('zq', 'zqzqzqzq', "zq's", 'zq:', '"zq"', 'zq ', 'zq\tzq');
  fc.assert(
    fc.property(fc.array(word, { minLength: 4, maxLength: 60 }), fc.nat(90), (words, width) => {
      const phrase = words.join(' ');
      const yaml = writeJsonAsYaml({ ['k'.repeat(width + 1)]: phrase, last: { kept: 1 } });
      const mask = documentRedactor([phrase]);
      expect(mask(yaml)).toMatch(/^k+: ['"]?\(hidden\)\s*['"]?\nlast:\n {2}kept: 1\n$/);
      if (/^[zq ]+$/.test(phrase)) expect(mask(JSON.stringify(yaml))).not.toContain('zq');
    }),
    { seed: 1, numRuns: 200 },
  );
});
