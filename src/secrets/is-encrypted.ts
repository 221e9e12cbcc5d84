import type { Value } from '../base/value.ts';

/** How SOPS begins each value. */
export const CIPHERTEXT_START = 'ENC[AES256_GCM,data:';

/** A chart may have values of its own under `sops`; those have no MAC. */
function hasMetadata(value: Value): boolean {
  const metadata = value instanceof Map ? value.get('sops') : undefined;
  return metadata instanceof Map && metadata.has('mac');
}

/** A SOPS document within the values, with its own metadata, is for something in the cluster to decrypt. */
function hasStrayCiphertext(value: Value): boolean {
  if (typeof value === 'string') return value.startsWith(CIPHERTEXT_START);
  if (Array.isArray(value)) return value.some(hasStrayCiphertext);
  return value instanceof Map && !hasMetadata(value) && [...value.values()].some(hasStrayCiphertext);
}

/** Whether a document is SOPS-encrypted, also if it has lost its metadata, which stands at the end of the file. */
export function isEncrypted(document: Value): boolean {
  return hasMetadata(document) || hasStrayCiphertext(document);
}
