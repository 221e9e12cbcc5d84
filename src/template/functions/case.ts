import { isSpace, toLower, toTitle, toUpper } from './characters.ts';
import { type FunctionTable, fixed } from './define.ts';
import { forShortText } from './limits.ts';

export const CASE_FUNCTIONS: FunctionTable = forShortText({
  upper: fixed(['string'], toUpper),
  lower: fixed(['string'], toLower),
  title: fixed(['string'], (text: string): string =>
    mapCharacters(text, (character, previous) => (endsWord(previous) ? toTitle(character) : character)),
  ),
  untitle: fixed(['string'], (text: string): string =>
    mapCharacters(text, (character, previous) => (isSpace(previous) ? toLower(character) : character)),
  ),
  swapcase: fixed(['string'], (text: string): string => mapCharacters(text, swapCase)),
  camelcase: fixed(['string'], toPascalCase),
  snakecase: fixed(['string'], (text: string): string => connectWords(text, '_')),
  kebabcase: fixed(['string'], (text: string): string => connectWords(text, '-')),
});

function mapCharacters(text: string, change: (character: string, previous: string) => string): string {
  return [...text.toWellFormed()].map((character, at, all) => change(character, all[at - 1] ?? ' ')).join('');
}

function endsWord(character: string): boolean {
  return character < '\x80' ? /\W/.test(character) : isSpace(character);
}

function swapCase(character: string, previous: string): string {
  if (/[\p{Lu}\p{Lt}]/u.test(character)) return toLower(character);
  if (!/\p{Ll}/u.test(character)) return character;
  return isSpace(previous) ? toTitle(character) : toUpper(character);
}

function isConnector(character: string): boolean {
  return character === '-' || character === '_' || isSpace(character);
}

function isUpper(character: string): boolean {
  return /\p{Lu}/u.test(character);
}

/** One connector between words is dropped. Capitals that open a word are lowered, apart from the first. */
function toPascalCase(text: string): string {
  const characters = [...text.toWellFormed()];
  const start = characters.findIndex((character) => !isConnector(character));
  // Sprig repeats the last connector of a text that has nothing else.
  if (start < 0) return text + text.slice(-1);
  const result = characters.slice(0, start);
  let previous = characters[start] as string;
  let inCapitals = isUpper(previous);
  previous = toUpper(previous);
  for (let character of characters.slice(start + 1)) {
    if (isConnector(previous) && !isConnector(character)) {
      inCapitals = isUpper(character);
      character = toUpper(character);
    } else {
      inCapitals &&= isConnector(character) || isUpper(character);
      if (inCapitals) character = toLower(character);
      result.push(previous);
    }
    previous = character;
  }
  return result.join('') + previous;
}

type WordKind = 'connector' | 'punctuation' | 'capital' | 'letters' | 'number' | 'other';

/** Each character's class: connector, punctuation, upper case, other alphabetic letter, number, or none of them. */
function classOf(character: string): string {
  if (isConnector(character)) return /[-_]/.test(character) ? '-' : ' ';
  if (/\p{P}/u.test(character)) return '.';
  if (isUpper(character)) return 'A';
  if (/\p{L}/u.test(character) && !/[\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}]/u.test(character)) return 'a';
  return /\p{N}/u.test(character) ? '0' : '?';
}

const WORD = /(?<connector>[- ]+)|(?<punctuation>\.[-.]*)|(?<capital>Aa+|A+(?!a))|(?<letters>a+)|(?<number>0+)|\?+/g;

function splitWords(text: string): { kind: WordKind; text: string }[] {
  const characters = [...text.toWellFormed()];
  return Array.from(characters.map(classOf).join('').matchAll(WORD), ({ 0: classes, index, groups = {} }) => ({
    kind: (Object.keys(groups).find((kind) => groups[kind]) ?? 'other') as WordKind,
    text: characters.slice(index, index + classes.length).join(''),
  }));
}

/** `HTTP2xx` gives `http_2xx`, `Bld4Floor` gives `bld4_floor`: a number opens a word only if small letters follow. */
function connectWords(text: string, connector: string): string {
  const words = splitWords(text);
  let result = '';
  let inNumberedWord = false;
  for (const [at, word] of words.entries()) {
    const previous = words[at - 1]?.kind ?? 'connector';
    const touches = ![previous, word.kind].some((kind) => kind === 'connector' || kind === 'punctuation');
    const continues: boolean = inNumberedWord && (word.kind === 'letters' || word.kind === 'number');
    const isSuffix = word.kind === 'number' && words[at + 1]?.kind !== 'letters';
    if (touches && !continues && !isSuffix) result += connector;
    inNumberedWord = continues || word.kind === 'number';
    if (word.kind === 'connector') result += connector.repeat(word.text.length);
    else result += word.kind === 'capital' ? toLower(word.text) : word.text;
  }
  return result;
}
