function crypto(): typeof import('node:crypto') {
  return require('node:crypto') as typeof import('node:crypto');
}

/** SHA-256, in hex. */
export function sha256(data: string | Uint8Array): string {
  return crypto().createHash('sha256').update(data).digest('hex');
}

/** HMAC-SHA-256, in hex: a hash that tells nothing of the data to those without the key. */
export function keyedHash(key: string, data: string): string {
  return crypto().createHmac('sha256', key).update(data).digest('hex');
}

export function randomHex(bytes: number): string {
  return crypto().randomBytes(bytes).toString('hex');
}
