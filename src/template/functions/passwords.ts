import { byteLength, bytesToString, stringToBytes } from '../../base/go-string.ts';
import { nodeCrypto } from '../../base/node-crypto.ts';
import { type FunctionTable, fixed } from './define.ts';
import { decodeBase64, encodeBase64 } from './encoding.ts';

const BCRYPT_COST = 10;
const BCRYPT_MAX_BYTES = 72;
const AES_BLOCK = 16;

// The constants of the Master Password algorithm, version 3.
const SCOPE = 'com.lyndir.masterpassword';
const SHAPES: Readonly<Record<string, string>> = {
  maximum: 'anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno',
  long: `CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv
    CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv
    CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno`,
  medium: 'CvcnoCvc CvcCvcno',
  short: 'Cvcn',
  basic: 'aaanaaan aannaaan aaannaaa',
  pin: 'nnnn',
};
const ALPHABETS: Readonly<Record<string, string>> = {
  C: 'BCDFGHJKLMNPQRSTVWXYZ',
  v: 'aeiou',
  c: 'bcdfghjklmnpqrstvwxyz',
  a: 'AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz',
  n: '0123456789',
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: 'AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()',
};

export const PASSWORD_FUNCTIONS: FunctionTable = {
  bcrypt: fixed(['string'], bcrypt),
  htpasswd: fixed(['string', 'string'], (user: string, password: string): string =>
    user.includes(':') ? `invalid username: ${user}` : `${user}:${bcrypt(password)}`,
  ),
  derivePassword: fixed(['uint32', 'string', 'string', 'string', 'string'], derivePassword),
  encryptAES: fixed(['string', 'string'], encrypt),
  decryptAES: fixed(['string', 'string'], decrypt),
};

function bcrypt(password: string): string {
  if (byteLength(password) > BCRYPT_MAX_BYTES) {
    return `failed to encrypt string with bcrypt: bcrypt: password length exceeds ${BCRYPT_MAX_BYTES} bytes`;
  }
  // The library would hash other bytes than these, and the password would then never match.
  if (!password.isWellFormed()) throw new Error('the password is not UTF-8 text');
  const { genSaltSync, hashSync } = require('bcryptjs') as typeof import('bcryptjs');
  return hashSync(password, genSaltSync(BCRYPT_COST).replace('$2b$', '$2a$'));
}

function derivePassword(counter: number, type: string, password: string, user: string, site: string): string {
  const shapes = Object.hasOwn(SHAPES, type) && SHAPES[type]?.split(/\s+/);
  if (!shapes) return `cannot find password template ${type}`;
  const { createHmac, scryptSync } = nodeCrypto();
  const key = scryptSync(stringToBytes(password), scoped(user), 64, { N: 32_768, r: 8, p: 2, maxmem: 2 ** 26 });
  const seed = createHmac('sha256', key).update(scoped(site)).update(uint32(counter)).digest();
  const shape = shapes[seed.readUInt8(0) % shapes.length] as string;
  return shape.replace(/./g, (kind: string, at: number): string => {
    const alphabet = ALPHABETS[kind] as string;
    return alphabet.charAt(seed.readUInt8(at + 1) % alphabet.length);
  });
}

function scoped(text: string): Buffer {
  return Buffer.concat([Buffer.from(SCOPE), uint32(byteLength(text)), stringToBytes(text)]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value >>> 0);
  return bytes;
}

/** Sprig derives nothing: the password itself, cut or padded with zeros, is the key. */
function aesKey(password: string): Buffer {
  return Buffer.concat([stringToBytes(password), Buffer.alloc(32)], 32);
}

function encrypt(password: string, text: string): string {
  if (text === '') return '';
  const { createCipheriv, randomBytes } = nodeCrypto();
  const iv = randomBytes(AES_BLOCK);
  const cipher = createCipheriv('aes-256-cbc', aesKey(password), iv);
  return encodeBase64(Buffer.concat([iv, cipher.update(stringToBytes(text)), cipher.final()]));
}

/** Like Sprig, it trusts the last byte for the length of the padding and checks no further. */
function decrypt(password: string, encoded: string): string {
  if (encoded === '') return '';
  const bytes = decodeBase64(encoded);
  if (bytes.length <= AES_BLOCK || bytes.length % AES_BLOCK)
    throw new Error('the text is not the output of encryptAES');
  const decipher = nodeCrypto().createDecipheriv('aes-256-cbc', aesKey(password), bytes.subarray(0, AES_BLOCK));
  const padded = decipher.setAutoPadding(false).update(bytes.subarray(AES_BLOCK));
  const length = padded.length - padded.readUInt8(padded.length - 1);
  if (length < 0) throw new Error('the password is wrong, or the text is damaged');
  return bytesToString(padded.subarray(0, length));
}
