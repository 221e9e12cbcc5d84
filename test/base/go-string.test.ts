import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  byteLength,
  bytesToString,
  compareStrings,
  joinToBytes,
  sliceBytes,
  stringToBytes,
} from '../../src/base/go-string.ts';

const piece = fc.oneof(
  fc.uint8Array({ maxLength: 3 }),
  fc.string({ unit: 'binary', maxLength: 2 }).map((text) => Buffer.from(text)),
  fc.constantFrom('efbfbd', 'efbbbf', 'eda080', 'c080', 'f4908080').map((hex) => Buffer.from(hex, 'hex')),
);
const bytes = fc.array(piece, { maxLength: 4 }).map((pieces) => Buffer.concat(pieces));

test('any bytes keep their content, length, order and slices as a string', () => {
  const property = fc.property(bytes, bytes, fc.nat(6), (a, b, start) => {
    const text = bytesToString(a);
    expect(stringToBytes(text)).toEqual(a);
    expect(joinToBytes([text, b, text])).toEqual(Buffer.concat([a, b, a]));
    expect(byteLength(text)).toBe(a.length);
    expect(Math.sign(compareStrings(text, bytesToString(b)))).toBe(Buffer.compare(a, b));
    expect(stringToBytes(sliceBytes(text, start, start + 3))).toEqual(a.subarray(start, start + 3));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('valid characters beside a stray byte stay characters', () => {
  expect(bytesToString(Buffer.from('c3a9fff09f9880', 'hex'))).toBe('é\udcff😀');
});
