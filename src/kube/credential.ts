import { DavitError } from '../base/errors.ts';

export interface Credential {
  authorization?: string;
  certificate?: { cert: string; key: string };
  /** In epoch milliseconds. */
  expires?: number;
}

export function bearer(token: string): string {
  if (/^[ -~]+$/.test(token.trim())) return `Bearer ${token.trim()}`;
  throw new DavitError('kubeconfig', 'the token is empty, or holds a line break or characters that are not ASCII');
}
