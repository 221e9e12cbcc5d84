import { expect, test } from 'vitest';
import { documentRedactor } from '../../../src/resource/redactors.ts';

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
  ['port: 12345\nimage: app:1.1234.0\nname: web-1234', 'port: 12345\nimage: app:1.1234.0\nname: web-1234'],
])('masks %j', ([text, shown]) => {
  expect(redact(text)).toBe(shown);
});
