import { bytesToString, stringToBytes } from '../../base/go-string.ts';
import { checkStringLength } from '../limits.ts';
import { type FunctionTable, fixed, recover } from './define.ts';
import { replaceEach } from './limits.ts';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

export const ENCODING_FUNCTIONS: FunctionTable = {
  b64enc: fixed(['string'], (text: string): string => encodeBase64(stringToBytes(text))),
  b64dec: fixed(['string'], (text: string): string => decodedOrMessage(decodeBase64, text)),
  b32enc: fixed(['string'], (text: string): string => encodeBase32(stringToBytes(text))),
  b32dec: fixed(['string'], (text: string): string => decodedOrMessage(decodeBase32, text)),
};

/** Sprig gives the error's text as the result, so its position must be Go's. */
function decodedOrMessage(decode: (text: string) => Buffer, text: string): string {
  return recover(
    () => bytesToString(decode(text)),
    (error) => error.message,
  );
}

function illegal(base: number, at: number): Error {
  return new Error(`illegal base${base} data at input byte ${at}`);
}

export function encodeBase64(bytes: Buffer): string {
  checkStringLength((bytes.length * 4) / 3);
  return bytes.toString('base64');
}

/** Strict, as Go is: only line breaks are skipped, and padding is required. */
export function decodeBase64(text: string): Buffer {
  const stop = text.search(/[^A-Za-z\d+/\r\n]|$/);
  const leftOver = dropLineBreaks(text.slice(0, stop)).length % 4;
  if (stop === text.length) {
    if (leftOver > 0) throw illegal(64, stop - leftOver);
  } else {
    if (text[stop] !== '=' || leftOver < 2) throw illegal(64, stop);
    let end = skipLineBreaks(text, stop + 1);
    if (leftOver === 2) {
      if (text[end] !== '=') throw illegal(64, end === text.length ? end : end - 1);
      end = skipLineBreaks(text, end + 1);
    }
    if (end < text.length) throw illegal(64, end);
  }
  return Buffer.from(text, 'base64');
}

function dropLineBreaks(text: string): string {
  return replaceEach(text, /[\r\n]+/g, () => '');
}

function skipLineBreaks(text: string, from: number): number {
  return from + text.slice(from).search(/[^\r\n]|$/);
}

function encodeBase32(bytes: Buffer): string {
  checkStringLength((bytes.length * 8) / 5);
  const text = Buffer.alloc(Math.ceil(bytes.length / 5) * 8, '=');
  regroupBits(bytes, 8, 5, Math.ceil((bytes.length * 8) / 5)).forEach((digit, at) => {
    text[at] = BASE32.charCodeAt(digit);
  });
  return text.toString();
}

function decodeBase32(given: string): Buffer {
  const text = stringToBytes(dropLineBreaks(given)).toString('latin1');
  const stop = text.search(/[^A-Z2-7]|$/);
  const leftOver = stop % 8;
  if (stop === text.length) {
    if (leftOver > 0) throw illegal(32, stop - leftOver);
  } else {
    if (text[stop] !== '=' || leftOver < 2 || text.length - stop > 8) throw illegal(32, stop);
    const groupEnd = stop + 8 - leftOver;
    if (text.length < groupEnd) throw illegal(32, text.length);
    const notPadding = text.slice(stop, groupEnd).search(/[^=]/);
    if (notPadding >= 0) throw illegal(32, stop + notPadding - 1);
    if (leftOver === 3 || leftOver === 6) throw illegal(32, stop);
  }
  const digits = new Uint8Array(stop).map((_, at) => BASE32.indexOf(text.charAt(at)));
  return regroupBits(digits, 5, 8, Math.floor((stop * 5) / 8));
}

/** Reads `count` groups of `to` bits from groups of `from` bits, with zeros past the end. */
function regroupBits(groups: Uint8Array, from: number, to: number, count: number): Buffer {
  const result = Buffer.alloc(count);
  for (let at = 0, read = 0, bits = 0, pending = 0; at < count; at++) {
    for (; bits < to; bits += from) pending = (pending << from) | (groups[read++] ?? 0);
    bits -= to;
    result[at] = (pending >> bits) & ((1 << to) - 1);
  }
  return result;
}
