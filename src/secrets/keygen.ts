export interface SecretKey {
  /** The public key, `age1…`, which files are encrypted to. */
  recipient: string;
  /** The private key, as `age-keygen` writes it. */
  keyFileText: string;
}

export async function generateSecretKey(): Promise<SecretKey> {
  const age = await import('age-encryption');
  const identity = await age.generateX25519Identity();
  const recipient = await age.identityToRecipient(identity);
  return { recipient, keyFileText: `# public key: ${recipient}\n${identity}\n` };
}
