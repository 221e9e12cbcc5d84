import { fromByteString, isSpace, toByteString } from './characters.ts';
import { type FunctionTable, fixed } from './define.ts';
import { forShortText } from './limits.ts';
import { join } from './strings.ts';

const ELLIPSIS = '...';
const SPACE_BYTES = /[\t-\r \x85\xa0]+/g;

// All of these count bytes, as Sprig does. `nospace` and `initials` even take each byte for a Latin-1 character.
export const WORD_FUNCTIONS: FunctionTable = forShortText({
  abbrev: fixed(['int', 'string'], (width: number, text: string): string => abbreviateBoth(0, width, text)),
  abbrevboth: fixed(['int', 'int', 'string'], abbreviateBoth),
  wrap: fixed(['int', 'string'], (width: number, text: string): string => wrap(text, width, '\n', false)),
  wrapWith: fixed(['int', 'string', 'string'], (width: number, lineBreak: string, text: string): string =>
    wrap(text, width, lineBreak || '\n', true),
  ),
  nospace: fixed(['string'], (text: string): string => {
    const bytes = toByteString(text);
    return isSpace(bytes) ? bytes.replace(SPACE_BYTES, '') : text;
  }),
  initials: fixed(['string'], (text: string): string =>
    toByteString(text).replace(/[\t-\r \x85\xa0]+|(.)[^\t-\r \x85\xa0]*/g, '$1'),
  ),
});

function abbreviateBoth(offset: number, width: number, text: string): string {
  if (width < (offset > 0 ? 7 : 4)) return text;
  return fromByteString(abbreviate(toByteString(text), offset, width));
}

function abbreviate(bytes: string, offset: number, width: number): string {
  if (bytes.length <= width) return bytes;
  const room = width - ELLIPSIS.length;
  const start = Math.min(offset, bytes.length - room);
  if (start <= 4) return bytes.slice(0, room) + ELLIPSIS;
  return ELLIPSIS + abbreviate(bytes.slice(start), 0, room);
}

function wrap(text: string, wantedWidth: number, lineBreak: string, breakWords: boolean): string {
  const bytes = toByteString(text);
  const width = Math.max(wantedWidth, 1);
  const lines: string[] = [];
  let at = 0;
  while (bytes.length - at > width) {
    if (bytes[at] === ' ') {
      at++;
      continue;
    }
    let end = at + bytes.slice(at, at + width + 1).lastIndexOf(' ');
    if (end < at) end = breakWords ? at + width : bytes.indexOf(' ', at + width);
    if (end < 0) break;
    lines.push(bytes.slice(at, end));
    at = bytes[end] === ' ' ? end + 1 : end;
  }
  lines.push(bytes.slice(at));
  return fromByteString(join(lines, toByteString(lineBreak)));
}
