import { isTimestamp, resolvePlain } from './scalars.ts';

/** Where a string is written, and by which go-yaml. */
export interface Place {
  version: 2 | 3;
  /** The column at which it starts. */
  column: number;
  /** The indentation of any further lines. */
  indent: number;
  /** A key before `:` on the same line, which must stay on that line. */
  isSimpleKey: boolean;
}

/** v2 folds at the first space past this column; v3 never folds. */
const WIDTH = 80;

const WORD = /^[a-zA-Z_/][\w./-]*$/;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
export const LINE_BREAK: RegExp = /[\n\r\x85\u2028\u2029]/;
const UNPRINTABLE = /[^\t\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| [\n\u2028\u2029]/;
const NOT_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $|[\u2028\u2029]/;
const NEEDS_ESCAPE = /[^ !#-[\]-~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const ESCAPED = '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029';
const ESCAPE_LETTERS = '0abtnvfre"\\N_LP';

/** A string in the style that go-yaml chooses for it. Only a literal block can end in a line break. */
export function writeString(text: string, place: Place): string {
  if (WORD.test(text)) return resolvePlain(text) === text ? text : `"${text}"`;
  const hasTab = text.includes('\t');
  if (UNPRINTABLE.test(text) || (hasTab && place.version === 2)) return doubleQuoted(text, place);
  if (text.includes('\n')) return text.endsWith(' ') ? doubleQuoted(text, place) : literal(text, place.indent);
  if (hasTab || looksTyped(text, place.version) || /[\u2028\u2029] /.test(text)) return doubleQuoted(text, place);
  if (!NOT_PLAIN.test(text)) return fold(text, place, false);
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return fold(quoted.replace(/[\u2028\u2029](?![\u2028\u2029]|'$)/g, `$&${' '.repeat(place.indent)}`), place, true);
}

function looksTyped(text: string, version: 2 | 3): boolean {
  if (version === 3 && /^0o[-+][0-7]+$/.test(text)) return true;
  return resolvePlain(text) !== text || BASE_60.test(text) || isTimestamp(text);
}

function literal(text: string, indent: number): string {
  const indentHint = /^[ \n\u2028\u2029]/.test(text) ? '2' : '';
  const ending = text.slice(-2);
  const chomping = !/[\n\u2028\u2029]$/.test(ending) ? '-' : /^[\n\u2028\u2029]+$/.test(ending) ? '+' : '';
  const body = `\n${text}`.replace(/[\n\u2028\u2029](?=[^\n\u2028\u2029])/g, `$&${' '.repeat(indent)}`);
  return `|${indentHint}${chomping}${body}`;
}

export function doubleQuoted(text: string, place: Place): string {
  // go-yaml looks for a byte order mark at the start of the string, whichever character it is writing.
  const escaped = text.replace(text[0] === '\ufeff' ? /./gsu : NEEDS_ESCAPE, escapeCharacter);
  return fold(`"${escaped}"`, place, true);
}

function escapeCharacter(character: string): string {
  const letter = ESCAPE_LETTERS[ESCAPED.indexOf(character)];
  if (letter) return `\\${letter}`;
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

/** Breaks long lines at spaces. Only double quotes can break at a run of spaces, by escaping the second. */
function fold(written: string, { version, column, indent, isSimpleKey }: Place, isQuoted: boolean): string {
  if (version === 3 || isSimpleKey || column + written.length <= WIDTH) return written;
  const margin = isQuoted ? 2 : 1;
  let result = '';
  let from = 0;
  let startColumn = column;
  let at = written.indexOf(' ', Math.max(margin, WIDTH + 1 - column));
  while (at >= 0 && at < written.length - margin) {
    const startsRun = written[at + 1] === ' ';
    if (written[at - 1] === ' ' || (startsRun && written[0] !== '"')) {
      at = written.indexOf(' ', at + 1);
      continue;
    }
    result += `${written.slice(from, at)}\n${' '.repeat(indent)}${startsRun ? '\\' : ''}`;
    from = at + 1;
    startColumn = indent + Number(startsRun);
    at = written.indexOf(' ', from + Math.max(0, WIDTH + 1 - startColumn));
  }
  return result + written.slice(from);
}
