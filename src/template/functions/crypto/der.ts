import type { AsnType, BaseBlock } from 'asn1js';

/** The few DER forms that keys and certificates need. The library loads on first use. */
export type Der = BaseBlock;

function asn1(): typeof import('asn1js') {
  return require('asn1js') as typeof import('asn1js');
}

const CONTEXT_CLASS = 3;

export function sequence(...value: Der[]): Der {
  return new (asn1().Sequence)({ value });
}

export function set(...value: Der[]): Der {
  return new (asn1().Set)({ value });
}

export function integer(value: bigint): Der {
  return asn1().Integer.fromBigInt(value);
}

export function boolean(value: boolean): Der {
  return new (asn1().Boolean)({ value });
}

export function nullValue(): Der {
  return new (asn1().Null)();
}

export function oid(value: string): Der {
  return new (asn1().ObjectIdentifier)({ value });
}

export function octets(valueHex: Uint8Array): Der {
  return new (asn1().OctetString)({ valueHex });
}

export function bits(valueHex: Uint8Array, unusedBits = 0): Der {
  return new (asn1().BitString)({ valueHex, unusedBits });
}

/** The narrower of the two string types that can hold it, as Go chooses. */
export function text(value: string): Der {
  return new (/^[a-zA-Z\d '()+,./:=?-]*$/.test(value) ? asn1().PrintableString : asn1().Utf8String)({ value });
}

/** To the second, in the form that RFC 5280 asks for that year. */
export function time(date: Date): Der {
  const valueDate = new Date(Math.floor(date.getTime() / 1000) * 1000);
  const year = date.getUTCFullYear();
  return new (year >= 1950 && year < 2050 ? asn1().UTCTime : asn1().GeneralizedTime)({ valueDate });
}

export function explicit(tagNumber: number, inner: Der): Der {
  return new (asn1().Constructed)({ idBlock: { tagClass: CONTEXT_CLASS, tagNumber }, value: [inner] });
}

export function implicit(tagNumber: number, valueHex: Uint8Array): Der {
  return new (asn1().Primitive)({ idBlock: { tagClass: CONTEXT_CLASS, tagNumber }, valueHex });
}

export function encode(node: Der): Buffer {
  return Buffer.from(node.toBER());
}

export function decode(bytes: Uint8Array): AsnType {
  return asn1().fromBER(bytes).result;
}

export function childrenOf(node: Der | undefined): Der[] {
  return node instanceof asn1().Constructed ? node.valueBlock.value : [];
}

/** What follows a node's tag and length. */
export function contentOf(node: Der): Uint8Array {
  return node.valueBeforeDecodeView.subarray(node.idBlock.blockLength + node.lenBlock.blockLength);
}

export function toPem(label: string, node: Der): string {
  const lines = encode(node)
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n`;
}
