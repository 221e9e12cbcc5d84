import { stringToBytes } from '../../base/go-string.ts';
import { nodeCrypto } from '../../base/node-crypto.ts';
import type { GoFunction } from '../../base/value.ts';
import { type FunctionTable, fixed } from './define.ts';

const ADLER_MODULUS = 65_521;

export const HASH_FUNCTIONS: FunctionTable = {
  sha1sum: hexDigest('sha1'),
  sha256sum: hexDigest('sha256'),
  sha512sum: hexDigest('sha512'),
  adler32sum: fixed(['string'], adler32),
};

function hexDigest(algorithm: string): GoFunction {
  return fixed(['string'], (text: string): string =>
    nodeCrypto().createHash(algorithm).update(stringToBytes(text)).digest('hex'),
  );
}

function adler32(text: string): string {
  let low = 1;
  let high = 0;
  for (const byte of stringToBytes(text)) {
    low = (low + byte) % ADLER_MODULUS;
    high = (high + low) % ADLER_MODULUS;
  }
  return String(high * 0x10000 + low);
}
