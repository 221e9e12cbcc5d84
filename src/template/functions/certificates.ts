import { bytesToString } from '../../base/go-string.ts';
import { GoObject, type Value, type ValueList, type ValueMap } from '../../base/value.ts';
import { formatValue } from '../fmt/index.ts';
import { formatKey, generateKey, generateRsaKey, PRIVATE_KEY_SIZE, parseKey } from './crypto/keys.ts';
import { type CertificateRequest, issueCertificate, parseCertificate } from './crypto/x509.ts';
import { type FunctionTable, fixed } from './define.ts';
import { decodeBase64 } from './encoding.ts';

const CERTIFICATE = { goType: 'sprig.certificate' };
const KEY_SIZE = 2048;

export const CERTIFICATE_FUNCTIONS: FunctionTable = {
  genPrivateKey: fixed(['string'], (type: string): string => {
    const key = generateKey(type);
    return key ? formatKey(key) : `Unknown type ${type}`;
  }),
  genCA: fixed(['string', 'int'], authority),
  genCAWithKey: fixed(['string', 'int', 'string'], authority),
  genSelfSignedCert: fixed(['string', 'list', 'list', 'int'], selfSigned),
  genSelfSignedCertWithKey: fixed(['string', 'list', 'list', 'int', 'string'], selfSigned),
  genSignedCert: fixed(['string', 'list', 'list', 'int', CERTIFICATE], signed),
  genSignedCertWithKey: fixed(['string', 'list', 'list', 'int', CERTIFICATE, 'string'], signed),
  buildCustomCert: fixed(['string', 'string'], (encodedCertificate: string, encodedKey: string): Certificate => {
    const certificate = bytesToString(decodeBase64(encodedCertificate));
    const key = bytesToString(decodeBase64(encodedKey));
    parseCertificate(certificate);
    parseKey(key);
    return new Certificate(certificate, key);
  }),
};

/** For a call that would make an RSA key: the key's size, and a value of the result's type. */
export function standInFor(name: string, args: readonly Value[]): { size: number; value: Value } | undefined {
  if (name === 'genPrivateKey')
    return args[0] === 'rsa' || args[0] === '' ? { size: PRIVATE_KEY_SIZE, value: 'key' } : undefined;
  const makesKey = name === 'genCA' || name === 'genSelfSignedCert' || name === 'genSignedCert';
  return makesKey ? { size: KEY_SIZE, value: new Certificate('certificate', 'key') } : undefined;
}

function authority(commonName: string, days: number, key?: string): Certificate {
  return issue({ commonName, addresses: [], dnsNames: [], days, isAuthority: true }, undefined, key);
}

function selfSigned(
  commonName: string,
  addresses: ValueList,
  names: ValueList,
  days: number,
  key?: string,
): Certificate {
  return signed(commonName, addresses, names, days, undefined, key);
}

function signed(
  commonName: string,
  addresses: ValueList,
  names: ValueList,
  days: number,
  ca: Certificate | undefined,
  key?: string,
): Certificate {
  const subject = { commonName, addresses: addresses.map(needString), dnsNames: names.map(needString) };
  return issue({ ...subject, days, isAuthority: false }, ca, key);
}

function needString(value: Value): string {
  if (typeof value === 'string') return value;
  throw new Error(`an IP address or DNS name must be a string, and ${formatValue(value)} is not`);
}

function issue(request: CertificateRequest, ca: Certificate | undefined, keyPem: string | undefined): Certificate {
  const issuer = ca && { certificate: parseCertificate(ca.certificate), key: parseKey(ca.key) };
  const key = keyPem === undefined ? generateRsaKey(KEY_SIZE) : parseKey(keyPem);
  return new Certificate(issueCertificate(request, key, issuer), formatKey(key));
}

class Certificate extends GoObject {
  readonly goType = CERTIFICATE.goType;
  readonly kind = 'struct';
  readonly certificate: string;
  readonly key: string;

  constructor(certificate: string, key: string) {
    super();
    this.certificate = certificate;
    this.key = key;
  }

  member(name: string): Value | undefined {
    return this.toData().get(name);
  }

  toText(): string {
    return `{${this.certificate} ${this.key}}`;
  }

  toData(): ValueMap {
    return new Map([
      ['Cert', this.certificate],
      ['Key', this.key],
    ]);
  }
}
