import type { KeyObject } from 'node:crypto';
import { nodeCrypto } from '../../../base/node-crypto.ts';
import * as der from './der.ts';

const PUBLIC_EXPONENT = 65_537n;
export const PRIVATE_KEY_SIZE = 4096;

/** By size. Each is used once. */
const primesFoundAhead = new Map<number, bigint[]>();

/** Does the slow part of making an RSA key of that size, on other threads. */
export async function prepareRsaKey(size: number): Promise<void> {
  const findPrime = (): Promise<bigint> =>
    new Promise((resolve, reject) => {
      nodeCrypto().generatePrime(size / 2, { bigint: true }, (error, prime) =>
        error ? reject(error) : resolve(prime),
      );
    });
  const primes = await Promise.all([findPrime(), findPrime()]);
  primesFoundAhead.set(size / 2, [...(primesFoundAhead.get(size / 2) ?? []), ...primes]);
}

/**
 * OpenSSL finds the two primes, and the rest is arithmetic (RFC 8017). Like Go's, they are plain random primes:
 * `generateKeyPairSync` also builds auxiliary primes, and takes three times as long.
 */
export function generateRsaKey(size: number): KeyObject {
  const p = generatePrime(size / 2);
  const q = generatePrime(size / 2);
  const d = invert(PUBLIC_EXPONENT, (p - 1n) * (q - 1n));
  const numbers = { n: p * q, e: PUBLIC_EXPONENT, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: invert(q, p) };
  const fields = Object.entries(numbers).map(([name, value]) => [name, toBase64Url(value)]);
  return nodeCrypto().createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(fields) } });
}

function generatePrime(size: number): bigint {
  for (;;) {
    const prime = primesFoundAhead.get(size)?.pop() ?? nodeCrypto().generatePrimeSync(size, { bigint: true });
    // With their top two bits set, two primes have a product of the full size.
    if (prime >> BigInt(size - 2) === 3n && prime % PUBLIC_EXPONENT !== 1n) return prime;
  }
}

/** The extended Euclidean algorithm. */
function invert(value: bigint, modulus: bigint): bigint {
  let [remainder, nextRemainder, factor, nextFactor] = [modulus, value, 0n, 1n];
  while (nextRemainder !== 0n) {
    const quotient = remainder / nextRemainder;
    [remainder, nextRemainder] = [nextRemainder, remainder - quotient * nextRemainder];
    [factor, nextFactor] = [nextFactor, factor - quotient * nextFactor];
  }
  return (factor + modulus) % modulus;
}

function toBase64Url(value: bigint): string {
  const hex = value.toString(16);
  return Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url');
}

export function generateKey(type: string): KeyObject | undefined {
  const { generateKeyPairSync } = nodeCrypto();
  switch (type) {
    case '':
    case 'rsa':
      return generateRsaKey(PRIVATE_KEY_SIZE);
    case 'dsa':
      return generateKeyPairSync('dsa', { modulusLength: 2048, divisorLength: 256 }).privateKey;
    case 'ecdsa':
      return generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
    case 'ed25519':
      return generateKeyPairSync('ed25519').privateKey;
    default:
      return undefined;
  }
}

export function parseKey(pem: string): KeyObject {
  try {
    // With a passphrase given, OpenSSL never asks for one on the terminal.
    return nodeCrypto().createPrivateKey({ key: pem, passphrase: '' });
  } catch (cause) {
    throw new Error('error parsing private key: expected an unencrypted key in PEM format', { cause });
  }
}

/** In the PEM form that Sprig uses for each type of key. */
export function formatKey(key: KeyObject): string {
  if (key.asymmetricKeyType === 'dsa') return formatDsaKey(key);
  const type = key.asymmetricKeyType === 'rsa' ? 'pkcs1' : key.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs8';
  return key.export({ type, format: 'pem' }).toString();
}

/** Node cannot write OpenSSL's traditional form, a sequence of version, p, q, g, y and x. */
function formatDsaKey(key: KeyObject): string {
  const [, algorithm, secret] = der.childrenOf(der.decode(key.export({ type: 'pkcs8', format: 'der' })));
  const parameters = der.childrenOf(der.childrenOf(algorithm)[1]);
  const numbers = [publicKeyBytes(key), der.contentOf(secret as der.Der)].map(der.decode);
  return der.toPem('DSA PRIVATE KEY', der.sequence(der.integer(0n), ...parameters, ...numbers));
}

/** The key's SubjectPublicKeyInfo. */
export function publicKeyInfo(key: KeyObject): der.Der {
  return der.decode(nodeCrypto().createPublicKey(key).export({ type: 'spki', format: 'der' }));
}

export function publicKeyBytes(key: KeyObject): Uint8Array {
  // A bit string starts with the count of its unused bits.
  return der.contentOf(der.childrenOf(publicKeyInfo(key))[1] as der.Der).subarray(1);
}
