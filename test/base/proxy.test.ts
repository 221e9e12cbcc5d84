import { expect, test } from 'vitest';
import { proxyFor } from '../../src/base/proxy.ts';

test.for([
  ['https://a.test', '', true],
  ['http://a.test', '', false],
  ['https://localhost:6443', '', false],
  ['https://[::1]', '', false],
  ['https://a.test', '*', false],
  ['https://x.a.test', 'b.test, A.test', false],
  ['https://xa.test', 'a.test', true],
  ['https://a.test', '.a.test', true],
  ['https://x.a.test', '*.a.test', false],
  ['https://a.test', 'a.test:443', false],
  ['https://a.test:6443', 'a.test:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.0/30,2.7,192.0.2.0/99', true],
  ['https://[2001:db8::1]:6443', '[2001:db8::1]:6443', false],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
])('%s with NO_PROXY=%s is proxied: %s', ([url, exceptions, proxied]) => {
  const proxy = proxyFor(new URL(url), { https_proxy: 'proxy.test:3128', NO_PROXY: exceptions });
  expect(proxy?.href).toBe(proxied ? 'http://proxy.test:3128/' : undefined);
});

test('a bad proxy is named without its password', () => {
  expect(() => proxyFor(new URL('https://a.test'), { HTTPS_PROXY: 'ftp://u:secret@p' })).toThrow(
    /^HTTPS_PROXY is not the URL of a proxy$/,
  );
});
