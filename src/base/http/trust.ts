import { existsSync } from 'node:fs';
import type { SecureContext } from 'node:tls';
import { DavitError, messageOf } from '../errors.ts';
import { readUserFile } from '../text.ts';
import type { HttpAccess } from './access.ts';

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep the authorities that the machine trusts. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Helm trusts what the machine trusts, a company's own authority included. Node alone trusts only its built-in list. */
function systemAuthorities(): Buffer[] | undefined {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const bundle = [SSL_CERT_FILE ?? '', ...SYSTEM_BUNDLES].find(existsSync);
  return bundle ? [bundle, NODE_EXTRA_CA_CERTS ?? ''].filter(existsSync).map(readUserFile) : undefined;
}

function readAuthorities(caFile: string): Buffer {
  const pem = readUserFile(caFile);
  if (pem.includes('-----BEGIN CERTIFICATE-----')) return pem;
  throw new DavitError('registry', 'the CA file holds no certificate in the PEM format', { at: { file: caFile } });
}

export function secureContextFor({ caFile, certFile, keyFile }: HttpAccess): SecureContext {
  const { createSecureContext } = require('node:tls') as typeof import('node:tls');
  if (!certFile !== !keyFile) throw new DavitError('usage', 'give --cert-file and --key-file together');
  const ca = caFile ? readAuthorities(caFile) : systemAuthorities();
  const identity = certFile && keyFile ? { cert: readUserFile(certFile), key: readUserFile(keyFile) } : {};
  try {
    return createSecureContext({ ca, ...identity });
  } catch (cause) {
    throw new DavitError('registry', `cannot use ${certFile} and ${keyFile}: ${messageOf(cause)}`, {
      hint: 'give a certificate and its unencrypted key, both in the PEM format',
      cause,
    });
  }
}
