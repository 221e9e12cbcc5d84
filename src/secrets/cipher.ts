import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Comment, Leaf } from './tree.ts';

const SEALED = /^ENC\[AES256_GCM,data:([^,]+),iv:([^,]+),tag:([^,]+),type:(\w+)\]$/;
const IV_BYTES = 32;
const TAG_BYTES = 16;

/** A value as SOPS encrypts and hashes it. */
export interface Plaintext {
  type: string;
  bytes: Buffer;
}

export function plaintextOf({ kind, value }: Leaf | Comment): Plaintext {
  const typed = (type: string, text: string): Plaintext => ({ type, bytes: Buffer.from(text) });
  if (typeof value === 'boolean') return typed('bool', value ? 'True' : 'False');
  if (typeof value === 'bigint') return typed('int', String(value));
  if (typeof value === 'number') return typed('float', decimal(value));
  return typed(kind === 'comment' ? 'comment' : 'str', value ?? '');
}

/** Go's shortest `%f`. */
function decimal(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const [mantissa = '', exponent] = String(Math.abs(value)).split('e');
  if (!exponent) return sign + mantissa;
  const digits = mantissa.replace('.', '');
  const power = Number(exponent);
  return sign + (power > 0 ? digits.padEnd(power + 1, '0') : `0.${'0'.repeat(-power - 1)}${digits}`);
}

/** A time stays the text that SOPS made of it, which is also what Helm would read. */
export function nodeOf({ type, bytes }: Plaintext): Leaf | Comment {
  const text = bytes.toString();
  if (type === 'comment') return { kind: 'comment', value: text };
  if (type === 'bool') return { kind: 'leaf', value: /^[tT1]/.test(text) };
  if (type === 'float') return { kind: 'leaf', value: Number(text.replace('Inf', 'Infinity')) };
  return { kind: 'leaf', value: type === 'int' && /^-?\d+$/.test(text) ? BigInt(text) : text };
}

/** AES-GCM under one file's data key. `context` ties a value to its place. */
export class Cipher {
  private readonly key: Uint8Array;
  /** A value that was opened is sealed to the same text again, so that an edit changes only its own lines. */
  private readonly opened = new Map<string, string[]>();

  constructor(key: Uint8Array) {
    this.key = key;
  }

  seal(plaintext: Plaintext, context: string): string {
    const known = this.opened.get(identify(plaintext, context))?.shift();
    if (known) return known;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.key, iv).setAAD(Buffer.from(context));
    const data = Buffer.concat([cipher.update(plaintext.bytes), cipher.final()]).toString('base64');
    const tag = cipher.getAuthTag().toString('base64');
    return `ENC[AES256_GCM,data:${data},iv:${iv.toString('base64')},tag:${tag},type:${plaintext.type}]`;
  }

  /** Undefined unless the text was sealed with this key and context. */
  open(sealed: string, context: string): Plaintext | undefined {
    const [, data = '', iv = '', tag = '', type = ''] = SEALED.exec(sealed) ?? [];
    let plaintext: Plaintext;
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.key, Buffer.from(iv, 'base64'), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(context)).setAuthTag(Buffer.from(tag, 'base64'));
      plaintext = { type, bytes: Buffer.concat([decipher.update(data, 'base64'), decipher.final()]) };
    } catch {
      return undefined;
    }
    const identity = identify(plaintext, context);
    const earlier = this.opened.get(identity);
    if (earlier) earlier.push(sealed);
    else this.opened.set(identity, [sealed]);
    return plaintext;
  }
}

function identify({ type, bytes }: Plaintext, context: string): string {
  return `${type} ${bytes.toString('base64')} ${context}`;
}
