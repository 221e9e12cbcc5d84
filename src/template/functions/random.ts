import { nodeCrypto } from '../../base/node-crypto.ts';
import { type GoFunction, GoInt } from '../../base/value.ts';
import { checkListLength, checkStringLength } from '../limits.ts';
import { type FunctionTable, fixed } from './define.ts';

const DIGITS = '0123456789';
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const SIGNS = ' !"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';

export const RANDOM_FUNCTIONS: FunctionTable = {
  randAlphaNum: randomText(LETTERS + DIGITS),
  randAlpha: randomText(LETTERS),
  randNumeric: randomText(DIGITS),
  randAscii: randomText(LETTERS + DIGITS + SIGNS),
  randBytes: fixed(['int'], (count: number): string => {
    if (count < 0) throw new Error('the number of bytes is negative');
    checkStringLength((count * 4) / 3);
    return nodeCrypto().randomBytes(count).toString('base64');
  }),
  randInt: fixed(['int', 'int'], (min: number, max: number): GoInt => {
    if (max <= min) throw new Error('the upper bound must be greater than the lower one');
    // With 128 bits to draw on, the remainder has no bias worth the name.
    return new GoInt(BigInt(min) + (randomBigInt(16) % (BigInt(max) - BigInt(min))));
  }),
  uuidv4: fixed([], (): string => nodeCrypto().randomUUID()),
  shuffle: fixed(['string'], shuffle),
};

export function randomBigInt(bytes: number): bigint {
  return BigInt(`0x${nodeCrypto().randomBytes(bytes).toString('hex')}`);
}

function randomText(alphabet: string): GoFunction {
  return fixed(['int'], (count: number): string => {
    checkStringLength(count);
    const { randomInt } = nodeCrypto();
    const text = Buffer.alloc(Math.max(count, 0));
    for (let at = 0; at < count; at++) text[at] = alphabet.charCodeAt(randomInt(alphabet.length));
    return text.toString();
  });
}

function shuffle(text: string): string {
  checkListLength(text.length);
  const { randomInt } = nodeCrypto();
  const characters = [...text.toWellFormed()];
  for (let at = characters.length - 1; at > 0; at--) {
    const other = randomInt(at + 1);
    [characters[at], characters[other]] = [characters[other] as string, characters[at] as string];
  }
  return characters.join('');
}
