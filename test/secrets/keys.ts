import { afterEach, beforeEach, vi } from 'vitest';
import { generateSecretKey } from '../../src/secrets/identities.ts';

export const key = await generateSecretKey();
export const otherKey = await generateSecretKey();

/** Gives each test `key` and none of the user's own settings. */
export function useKey() {
  beforeEach(() => {
    for (const name of Object.keys(process.env)) if (name.startsWith('SOPS_')) vi.stubEnv(name, undefined);
    vi.stubEnv('XDG_CONFIG_HOME', '/nonexistent');
    vi.stubEnv('SOPS_AGE_KEY', key.keyFileText);
    vi.stubEnv('SOPS_AGE_RECIPIENTS', key.recipient);
  });
  afterEach(() => vi.unstubAllEnvs());
}
