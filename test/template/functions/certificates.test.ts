import { checkPrimeSync, createPrivateKey, generateKeyPairSync, sign, verify, X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import * as der from '../../../src/template/functions/crypto/der.ts';
import { helm4 } from '../../support/tools.ts';
import { acceptedByHelm, helmOutputs, render, tryRender } from '../oracle.ts';

const keyOf = (type, options = {}) =>
  JSON.stringify(generateKeyPairSync(type, options).privateKey.export({ type: 'pkcs8', format: 'pem' }));
const EC = keyOf('ec', { namedCurve: 'P-256' });
const KEYS = [EC, keyOf('rsa', { modulusLength: 1024 }), keyOf('ec', { namedCurve: 'P-384' }), keyOf('ed25519')];
const NAMES = '(list "10.0.0.1" "::1" "1:2::" "::ffff:1.2.3.4" "1:2:3:4:5:6:7:8") (list "a.example" "*.b.example")';

test('a signed certificate verifies against its authority, for its names', () => {
  const { ca, leaf } = JSON.parse(
    render(`{{ $ca := genCA "ca" 36500 }}{{ dict "ca" $ca "leaf" (genSignedCert "a" ${NAMES} 10 $ca) | toJson }}`),
  );
  const [authority, certificate] = [ca, leaf].map(({ Cert }) => new X509Certificate(Cert));
  expect([authority.ca, certificate.ca]).toEqual([true, false]);
  expect(certificate.checkIssued(authority) && certificate.verify(authority.publicKey)).toBe(true);
  expect(certificate.checkPrivateKey(createPrivateKey(leaf.Key))).toBe(true);
  expect([certificate.checkHost('x.b.example'), certificate.checkIP('::1')]).toEqual(['*.b.example', '::1']);
  expect(Date.parse(certificate.validTo) - Date.parse(certificate.validFrom)).toBe(10 * 86_400_000);
});

test('the numbers of an RSA key fit together', () => {
  const key = createPrivateKey(render('{{ (genCA "ca" 1).Key }}'));
  const { n, e, d, p, q, dp, dq, qi } = Object.fromEntries(
    Object.entries(key.export({ format: 'jwk' })).map(([name, text]) => [
      name,
      BigInt(`0x${Buffer.from(text, 'base64url').toString('hex')}`),
    ]),
  );
  expect(key.asymmetricKeyDetails).toEqual({ modulusLength: 2048, publicExponent: 65537n });
  expect(checkPrimeSync(p) && checkPrimeSync(q) && p !== q && p * q === n).toBe(true);
  const inverses = [(e * d) % (p - 1n), (e * d) % (q - 1n), (e * dp) % (p - 1n), (e * dq) % (q - 1n), (q * qi) % p];
  expect(inverses).toEqual([1n, 1n, 1n, 1n, 1n]);
});

test('a DSA key is in the traditional form, and signs', () => {
  const pem = render('{{ genPrivateKey "dsa" }}');
  const message = Buffer.from('message');
  expect(pem).toMatch(/^-----BEGIN DSA PRIVATE KEY-----\n/);
  expect(verify('sha256', message, pem, sign('sha256', message, pem))).toBe(true);
});

test.skipIf(!helm4)("certificates are Helm's byte for byte, apart from serial number, time and signature", async () => {
  const templates = KEYS.flatMap((key) => [
    `genCAWithKey "my-ca" 36500 ${key}`,
    `genSelfSignedCertWithKey "*.é_" ${NAMES} 1 ${key}`,
    `genSelfSignedCertWithKey "" nil (list "a") -1 ${key}`,
    `genSignedCertWithKey "a" ${NAMES} 365 (genCAWithKey "ca" 1 ${key}) ${EC}`,
    `genSignedCertWithKey "ca" nil nil 999999 (genCAWithKey "ca" 1 ${EC}) ${key}`,
  ]).map((pipeline) => `{{ ${pipeline} | toJson }}`);
  function fixedParts(json) {
    const { Cert, Key } = JSON.parse(json);
    const { raw, validFrom, validTo } = new X509Certificate(Cert);
    const [version, , algorithm, issuer, validity, ...rest] = der.childrenOf(der.childrenOf(der.decode(raw))[0]);
    return {
      Key,
      fields: [version, algorithm, issuer, ...rest].map((field) => der.encode(field).toString('hex')),
      timeTypes: der.childrenOf(validity).map(({ idBlock }) => idBlock.tagNumber),
      days: Math.round((Date.parse(validTo) - Date.parse(validFrom)) / 86_400_000),
    };
  }
  expect(templates.map((template) => fixedParts(render(template)))).toEqual(
    (await helmOutputs(templates)).map(fixedParts),
  );
});

const CA = `(genCAWithKey "ca" 1 ${EC})`;
const REFUSED = [
  'genCAWithKey "ca" 1 "not a key"',
  `genCAWithKey "ca" 1 ${keyOf('x25519')}`,
  `genSelfSignedCertWithKey "a" (list "localhost") nil 1 ${EC}`,
  `genSelfSignedCertWithKey "a" nil (list 1) 1 ${EC}`,
  `genSelfSignedCertWithKey "a" nil (list "é") 1 ${EC}`,
  `genSelfSignedCertWithKey "a" nil (splitList "," "a") 1 ${EC}`,
  `genSignedCertWithKey "a" nil nil 1 (dict "Cert" ${CA}.Cert "Key" ${CA}.Key) ${EC}`,
  `genSignedCertWithKey "a" nil nil 1 (buildCustomCert (b64enc ${CA}.Cert) (b64enc ${KEYS[1]})) ${EC}`,
  `buildCustomCert (b64enc "x") (b64enc ${EC})`,
  `buildCustomCert ${CA}.Cert ${CA}.Key`,
].map((pipeline) => `{{ ${pipeline} }}`);

test('bad keys, names and authorities are refused', () => expect(REFUSED.filter(tryRender)).toEqual([]));

test.skipIf(!helm4)('Helm refuses them too', async () => expect(await acceptedByHelm(REFUSED)).toEqual([]));
