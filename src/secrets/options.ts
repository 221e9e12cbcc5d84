import type { DavitError } from '../base/errors.ts';

/** What is left out here comes from the file's rule in `.sops.yaml`. */
export interface EncryptOptions {
  /** Public keys to encrypt to. Default: SOPS_AGE_RECIPIENTS. */
  age?: readonly string[];
  /** Encrypt only what is under a key that matches. */
  encryptedRegex?: string;
  /** Leave in clear what is under a key that matches. */
  unencryptedRegex?: string;
  encryptedSuffix?: string;
  /** Default: `_unencrypted`. */
  unencryptedSuffix?: string;
  /** Let values in clear be changed without the key. */
  macOnlyEncrypted?: boolean;
}

/** The options of encryption apply only if the file is new. */
export interface EditOptions extends EncryptOptions {
  /** Changes the plain text at that path. The file is private, and is removed afterwards. */
  edit(path: string): Promise<void>;
  /** Asked when the edited text has a mistake: true edits it again. */
  retry?(mistake: DavitError): Promise<boolean>;
}
