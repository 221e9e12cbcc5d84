/** Go strings are bytes. Here a byte that is not part of valid UTF-8 is the lone surrogate U+DC00 + byte. */

import { isUtf8 } from 'node:buffer';

const NOT_ASCII = /[\u0080-\uffff]/;
const RAW_BYTE_BASE = 0xdc00;

export function isAscii(text: string): boolean {
  return !NOT_ASCII.test(text);
}

/** Whether a code point of a string stands for a byte that is not UTF-8. */
export function isRawByte(codePoint: number): boolean {
  return codePoint >= RAW_BYTE_BASE + 0x80 && codePoint <= RAW_BYTE_BASE + 0xff;
}

export function stringToBytes(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  const bytes = Buffer.allocUnsafe(text.length * 3);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) as number;
    if (code < 0x80 || isRawByte(code)) bytes[length++] = code & 0xff;
    else length += bytes.write(String.fromCodePoint(code), length);
    if (code > 0xffff) at++;
  }
  return bytes.subarray(0, length);
}

/** The bytes of all pieces. It makes no joined text on the way, which for megabytes costs more than the encoding. */
export function joinToBytes(pieces: readonly (string | Buffer)[]): Buffer {
  // Memory that is never written to is never taken.
  const bytes = Buffer.alloc(pieces.reduce((sum, piece) => sum + piece.length * (Buffer.isBuffer(piece) ? 1 : 3), 0));
  let length = 0;
  for (const piece of pieces) {
    if (Buffer.isBuffer(piece)) length += piece.copy(bytes, length);
    else length += piece.isWellFormed() ? bytes.write(piece, length) : stringToBytes(piece).copy(bytes, length);
  }
  return bytes.subarray(0, length);
}

/** Keeps every byte, a byte order mark included. */
export function bytesToString(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return buffer.toString();

  const units = new Uint16Array(buffer.length);
  let length = 0;
  for (let at = 0; at < buffer.length; ) {
    const size = sequenceLength(buffer, at);
    let code = buffer[at++] as number;
    if (size === 0) code += RAW_BYTE_BASE;
    if (size > 1) code &= 0x7f >> size;
    for (let left = size; left > 1; left--) code = (code << 6) | ((buffer[at++] as number) & 0x3f);
    if (code > 0xffff) units[length++] = 0xd7c0 + (code >> 10);
    units[length++] = code > 0xffff ? 0xdc00 | (code & 0x3ff) : code;
  }
  return Buffer.from(units.buffer, 0, length * 2).toString('utf16le');
}

/** The length of the UTF-8 sequence that starts there, or 0 if none does. */
function sequenceLength(bytes: Uint8Array, at: number): number {
  const first = bytes[at] as number;
  if (first < 0x80) return 1;
  if (first < 0xc2 || first > 0xf4) return 0;
  const size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  const second = bytes[at + 1] ?? 0;
  if (second < (first === 0xe0 ? 0xa0 : first === 0xf0 ? 0x90 : 0x80)) return 0;
  if (second > (first === 0xed ? 0x9f : first === 0xf4 ? 0x8f : 0xbf)) return 0;
  for (let next = 2; next < size; next++) {
    if (((bytes[at + next] ?? 0) & 0xc0) !== 0x80) return 0;
  }
  return size;
}

/** Go's `len`. */
export function byteLength(text: string): number {
  return text.isWellFormed() ? Buffer.byteLength(text) : stringToBytes(text).length;
}

/** Go's `text[start:end]`. */
export function sliceBytes(text: string, start: number, end?: number): string {
  return isAscii(text) ? text.slice(start, end) : bytesToString(stringToBytes(text).subarray(start, end));
}

/** Go's order of strings, for `sort`. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++) {
    const left = a.charCodeAt(at);
    const right = b.charCodeAt(at);
    if (left === right) continue;
    // UTF-16 and UTF-8 agree on the order of everything below the surrogates.
    return left < 0xd800 && right < 0xd800 ? left - right : Buffer.compare(stringToBytes(a), stringToBytes(b));
  }
  return a.length - b.length;
}

/** A map's keys in the order in which Go ranges over and prints them. */
export function sortedKeys(map: ReadonlyMap<string, unknown>): string[] {
  return [...map.keys()].sort(compareStrings);
}
