import { GoInt } from '../../base/value.ts';
import { parseNumber, unquote } from './constants.ts';
import { SyntaxFault } from './position.ts';

const SPACE = /[ \t\r\n]*/y;
const WORD = /\w*/y;
const FIELDS = /(?:\.[A-Za-z_]\w*)*/y;
const QUOTED = /"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"|'[^'\\\n]*(?:\\[^\n][^'\\\n]*)*'/y;
const NUMBER = /[+-]?(?:0[xX][\w.]*(?:(?<=[pP])[+-]\w*)?|[\w.]*(?:(?<=[eE])[+-]\w*)?)/y;
// Unicode classes are slow to compile, so these are made only where the ASCII ones stop short.
const unicodeWord = (): RegExp => /[\p{L}\p{Nd}_]*/uy;
const unicodeFields = (): RegExp => /(?:\.(?!\d)[\p{L}\p{Nd}_]+)*/uy;

export function isSpace(code: number): boolean {
  return code === 32 || code === 10 || code === 9 || code === 13;
}

/** The offset of the first character from `at` on that is not white space. */
export function afterSpace(text: string, at: number): number {
  SPACE.lastIndex = at;
  SPACE.test(text);
  return SPACE.lastIndex;
}

/** Reads the tokens inside actions. */
export class Scanner {
  readonly text: string;
  at = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** Skips white space and gives the next character, which is `}` at either form of the closing delimiter. */
  peek(): string {
    const { text } = this;
    let next = text[this.at];
    if (next === ' ') next = text[++this.at];
    else if (next === undefined || next > ' ') return next ?? '';
    if (next !== undefined && next <= ' ') {
      this.at = afterSpace(text, this.at);
      next = text[this.at];
    }
    if (next === '-' && text.startsWith('-}}', this.at) && isSpace(text.charCodeAt(this.at - 1)))
      return text[++this.at] ?? '';
    return next ?? '';
  }

  /** Letters, digits and underscores; perhaps none. */
  word(): string {
    return this.name(WORD, unicodeWord);
  }

  /** A chain such as `.a.b`, without its first dot; perhaps empty. */
  fields(): string {
    return this.name(FIELDS, unicodeFields).slice(1);
  }

  /** Go lets only a few characters follow a name directly. */
  endOfName(): void {
    const next = this.text.charAt(this.at);
    if (!' \t\r\n.,|:()}'.includes(next)) throw this.badCharacter(this.at);
  }

  string(): string {
    const start = this.at;
    if (this.text[start] === '`') {
      this.at = this.text.indexOf('`', start + 1) + 1;
      if (this.at === 0) throw new SyntaxFault('unterminated raw quoted string', start, 'close it with `');
      return this.text.slice(start + 1, this.at - 1).replaceAll('\r', '');
    }
    const quoted = this.match(QUOTED);
    if (!quoted) throw new SyntaxFault('unterminated quoted string', start, 'close it on the same line');
    const content = unquote(quoted);
    if (content !== undefined) return content;
    throw new SyntaxFault('invalid syntax', start, 'write a backslash as \\\\, or put the string between backquotes');
  }

  character(): GoInt {
    const start = this.at;
    const [character, more] = unquote(this.match(QUOTED)) ?? '';
    if (character && !more) return new GoInt(character.codePointAt(0) as number);
    throw new SyntaxFault('malformed character constant', start, 'strings go between double quotes');
  }

  number(): GoInt | number | bigint {
    const start = this.at;
    const text = this.match(NUMBER);
    const number = parseNumber(text);
    if (number !== undefined) return number;
    const hint = /\d/.test(text)
      ? 'if it is text, put it between double quotes'
      : 'a trim marker needs a space: {{- and -}}';
    throw new SyntaxFault(`illegal number syntax: "${text.slice(0, 40)}"`, start, hint);
  }

  unexpected(context: string): SyntaxFault {
    const { text, at } = this;
    if (at >= text.length) return new SyntaxFault('unclosed action', at, 'close it with }}');
    if (text.charCodeAt(at) >= 0x80) return this.badCharacter(at);
    const token = /^(?:\}\}|\w{1,40}|.)/su.exec(text.slice(at, at + 40))?.[0];
    return new SyntaxFault(`unexpected ${JSON.stringify(token)} in ${context}`, at);
  }

  badCharacter(at: number): SyntaxFault {
    const code = this.text.codePointAt(at) as number;
    const name = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    const hint = code === 45 ? 'read a key that has a dash with index, as in: index .Values "my-key"' : undefined;
    return new SyntaxFault(`bad character ${name}${code > 32 ? ` '${String.fromCodePoint(code)}'` : ''}`, at, hint);
  }

  private name(ascii: RegExp, unicode: () => RegExp): string {
    const name = this.match(ascii);
    const { text, at } = this;
    if (text.charCodeAt(text[at] === '.' ? at + 1 : at) < 0x80) return name;
    this.at -= name.length;
    return this.match(unicode());
  }

  private match(pattern: RegExp): string {
    const start = this.at;
    pattern.lastIndex = start;
    if (pattern.test(this.text)) this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }
}
