import type { Value } from '../base/value.ts';

/** Whether a document is SOPS-encrypted. A chart may have values of its own under `sops`; those have no MAC. */
export function isEncrypted(document: Value): boolean {
  const metadata = document instanceof Map ? document.get('sops') : undefined;
  return metadata instanceof Map && metadata.has('mac');
}
