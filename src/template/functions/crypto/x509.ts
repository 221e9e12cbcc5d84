import type { KeyObject, X509Certificate } from 'node:crypto';
import { isAscii } from '../../../base/go-string.ts';
import { nodeCrypto } from '../../../base/node-crypto.ts';
import { randomBigInt } from '../random.ts';
import * as der from './der.ts';
import { publicKeyBytes, publicKeyInfo } from './keys.ts';

export interface CertificateRequest {
  commonName: string;
  addresses: readonly string[];
  dnsNames: readonly string[];
  days: number;
  isAuthority: boolean;
}

export interface Issuer {
  certificate: X509Certificate;
  key: KeyObject;
}

const OID = {
  commonName: '2.5.4.3',
  subjectKeyId: '2.5.29.14',
  keyUsage: '2.5.29.15',
  alternativeNames: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  authorityKeyId: '2.5.29.35',
  extendedKeyUsage: '2.5.29.37',
  serverAuth: '1.3.6.1.5.5.7.3.1',
  clientAuth: '1.3.6.1.5.5.7.3.2',
};

/** The signature algorithm and hash that Go picks, by type of key or by curve. */
const SIGNATURES: Readonly<Record<string, readonly [string, string | null]>> = {
  rsa: ['1.2.840.113549.1.1.11', 'sha256'],
  secp224r1: ['1.2.840.10045.4.3.2', 'sha256'],
  prime256v1: ['1.2.840.10045.4.3.2', 'sha256'],
  secp384r1: ['1.2.840.10045.4.3.3', 'sha384'],
  secp521r1: ['1.2.840.10045.4.3.4', 'sha512'],
  ed25519: ['1.3.101.112', null],
};

const MS_PER_DAY = 86_400_000;
const NANOSECONDS_PER_MS = 1_000_000n;

export function parseCertificate(pem: string): X509Certificate {
  try {
    return new (nodeCrypto().X509Certificate)(pem);
  } catch (cause) {
    throw new Error('error parsing certificate: expected a certificate in PEM format', { cause });
  }
}

/** A certificate in PEM form, with the fields and extensions of Sprig's. With no issuer it is self-signed. */
export function issueCertificate(request: CertificateRequest, key: KeyObject, issuer: Issuer | undefined): string {
  if (issuer && !issuer.certificate.checkPrivateKey(issuer.key)) {
    throw new Error("error creating certificate: the CA's key does not match its certificate");
  }
  signatureOf(key);
  const signingKey = issuer?.key ?? key;
  const { algorithm, hash } = signatureOf(signingKey);
  const { commonName } = request;
  const subject = der.sequence(
    ...(commonName ? [der.set(der.sequence(der.oid(OID.commonName), der.text(commonName)))] : []),
  );
  const parent = issuer ? readIssuer(issuer.certificate) : { name: subject, keyId: undefined };
  const authorityKeyId = der.encode(parent.name).equals(der.encode(subject)) ? undefined : parent.keyId;
  const body = der.sequence(
    der.explicit(0, der.integer(2n)),
    der.integer(randomBigInt(16)),
    algorithm,
    parent.name,
    validity(request.days),
    subject,
    publicKeyInfo(key),
    der.explicit(3, der.sequence(...extensions(request, key, authorityKeyId))),
  );
  const signature = nodeCrypto().sign(hash, der.encode(body), signingKey);
  return der.toPem('CERTIFICATE', der.sequence(body, algorithm, der.bits(signature)));
}

function signatureOf(key: KeyObject): { algorithm: der.Der; hash: string | null } {
  const type = key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? '';
  const signature = SIGNATURES[type];
  if (!signature) throw new Error(`error creating certificate: unsupported type of key: ${type}`);
  const parameters = type === 'rsa' ? [der.nullValue()] : [];
  return { algorithm: der.sequence(der.oid(signature[0]), ...parameters), hash: signature[1] };
}

function readIssuer(certificate: X509Certificate): { name: der.Der; keyId: Uint8Array | undefined } {
  const fields = der.childrenOf(der.childrenOf(der.decode(certificate.raw))[0]);
  // The subject follows the optional version, which is the only tagged field before it.
  const name = fields.filter((field) => field.idBlock.tagClass === 1)[4] as der.Der;
  const wanted = der.encode(der.oid(OID.subjectKeyId));
  const extension = der
    .childrenOf(der.childrenOf(fields.at(-1))[0])
    .map(der.childrenOf)
    .find(([id]) => id && der.encode(id).equals(wanted))
    ?.at(-1);
  return { name, keyId: extension && der.contentOf(der.decode(der.contentOf(extension))) };
}

function validity(days: number): der.Der {
  const now = Date.now();
  // Go's durations wrap around after 292 years.
  const length = BigInt.asIntN(64, BigInt(days) * BigInt(MS_PER_DAY) * NANOSECONDS_PER_MS) / NANOSECONDS_PER_MS;
  return der.sequence(der.time(new Date(now)), der.time(new Date(now + Number(length))));
}

function extensions(request: CertificateRequest, key: KeyObject, authorityKeyId: Uint8Array | undefined): der.Der[] {
  const { isAuthority } = request;
  // Digital signature and key encipherment, and for an authority certificate signing.
  const usage = isAuthority ? der.bits(Uint8Array.of(0b1010_0100), 2) : der.bits(Uint8Array.of(0b1010_0000), 5);
  const list = [
    extension(OID.keyUsage, true, usage),
    extension(OID.extendedKeyUsage, false, der.sequence(der.oid(OID.serverAuth), der.oid(OID.clientAuth))),
    extension(OID.basicConstraints, true, isAuthority ? der.sequence(der.boolean(true)) : der.sequence()),
  ];
  if (isAuthority) {
    const keyId = nodeCrypto().createHash('sha256').update(publicKeyBytes(key)).digest().subarray(0, 20);
    list.push(extension(OID.subjectKeyId, false, der.octets(keyId)));
  }
  if (authorityKeyId) list.push(extension(OID.authorityKeyId, false, der.sequence(der.implicit(0, authorityKeyId))));
  const names = [...request.dnsNames.map(dnsName), ...request.addresses.map(ipAddress)];
  if (names.length > 0) list.push(extension(OID.alternativeNames, request.commonName === '', der.sequence(...names)));
  return list;
}

function extension(id: string, isCritical: boolean, value: der.Der): der.Der {
  return der.sequence(der.oid(id), ...(isCritical ? [der.boolean(true)] : []), der.octets(der.encode(value)));
}

function dnsName(name: string): der.Der {
  if (!isAscii(name)) throw new Error(`error creating certificate: the DNS name ${name} is not ASCII`);
  return der.implicit(2, Buffer.from(name));
}

function ipAddress(address: string): der.Der {
  const version = (require('node:net') as typeof import('node:net')).isIP(address);
  if (version === 0 || address.includes('%')) throw new Error(`error parsing ip: ${address}`);
  // A URL spells any address as plain groups of hexadecimal digits.
  const groups = new URL(`http://[${version === 4 ? '::ffff:' : ''}${address}]`).hostname.slice(1, -1);
  const [head = '', tail = ''] = groups
    .split('::')
    .map((half) => half.replace(/:?(\w+)/g, (_, group) => group.padStart(4, '0')));
  const hex = head.padEnd(32 - tail.length, '0') + tail;
  return der.implicit(7, Buffer.from(hex.replace(/^0{20}ffff/, ''), 'hex'));
}
