import { nodeCrypto } from './node-crypto.ts';

/** SHA-256, in hex. */
export function sha256(data: string | Uint8Array): string {
  return nodeCrypto().createHash('sha256').update(data).digest('hex');
}

/** HMAC-SHA-256, in hex: a hash that tells nothing of the data to those without the key. */
export function keyedHash(key: string, data: string): string {
  return nodeCrypto().createHmac('sha256', key).update(data).digest('hex');
}

export function randomHex(bytes: number): string {
  return nodeCrypto().randomBytes(bytes).toString('hex');
}
