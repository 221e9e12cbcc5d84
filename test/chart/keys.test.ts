import crypto, { createPrivateKey, X509Certificate } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import { KeyRehearsal } from '../../src/template/key-rehearsal.ts';
import { evaluate, failureOf } from './support.ts';

afterEach(() => vi.restoreAllMocks());

const countPrimes = () => {
  const [ahead, blocking] = [vi.spyOn(crypto, 'generatePrime'), vi.spyOn(crypto, 'generatePrimeSync')];
  return () => ({ ahead: ahead.mock.calls.length, blocking: blocking.mock.calls.length });
};
const SECRET = '(lookup "v1" "Secret" "demo" "tls")';
const CERTIFICATES = '{{ $ca := genCA "ca" 1 }}{{ list $ca (genSignedCert "a" nil nil 1 $ca) | toJson }}';

test('the output has real keys, each its own, which were made off the main thread', async () => {
  const primes = countPrimes();
  const [ca, leaf] = JSON.parse(await evaluate(CERTIFICATES));
  const [authority, certificate] = [ca, leaf].map(({ Cert }) => new X509Certificate(Cert));
  expect(certificate.verify(authority.publicKey) && certificate.checkPrivateKey(createPrivateKey(leaf.Key))).toBe(true);
  const factors = [ca, leaf].flatMap(({ Key }) => {
    const { p, q } = createPrivateKey(Key).export({ format: 'jwk' });
    return [p, q];
  });
  expect(new Set(factors).size).toBe(4);
  expect(primes().ahead).toBe(4);
});

test.each([
  ['all keys of a large umbrella chart', 'genCA', 120, 120],
  ['only the first keys of a runaway loop', 'genCA', 1000, 8],
  ['only the first of very many large keys', 'genPrivateKey', 120, 8],
])('%s are made outside the time limit', async (_, name, wanted, prepared) => {
  // Too small for a key, so no later test can use it.
  const search = vi.spyOn(crypto, 'generatePrime').mockImplementation((_size, _options, done) => done(null, 2n));
  const keys = new KeyRehearsal();
  for (let call = 0; call < wanted; call++) keys.standIn(name, ['rsa']);
  await keys.settle();
  expect(search).toHaveBeenCalledTimes(2 * prepared);
});

test('no key is made for a branch that a lookup rules out', async () => {
  const primes = countPrimes();
  const template = `{{ with ${SECRET} }}{{ .kept }}{{ else }}${CERTIFICATES}{{ end }}`;
  expect(await evaluate(template, {}, { lookup: async () => ({ kept: 'old' }) })).toBe('old');
  expect(primes()).toEqual({ ahead: 0, blocking: 0 });
  expect(await evaluate(template, {}, { lookup: async () => undefined })).toContain('BEGIN CERTIFICATE');
});

test('a template may read a key that it has made, and make more after that', async () => {
  const template = `{{ $ca := genCA "ca" 1 }}{{ $copy := buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}
    {{- (genSignedCert "a" nil nil 1 $copy).Cert }}`;
  expect(new X509Certificate(await evaluate(template)).issuer).toBe('CN=ca');
});

test('a mistake in the call is reported', async () => {
  const error = await failureOf(evaluate('{{ genSelfSignedCert "a" (list "no address") nil 1 }}'));
  expect(error.message).toContain('error parsing ip');
});
