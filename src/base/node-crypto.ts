/** Loading it takes milliseconds, which a run with no hash, key or random value does not pay. */
export function nodeCrypto(): typeof import('node:crypto') {
  return require('node:crypto') as typeof import('node:crypto');
}
