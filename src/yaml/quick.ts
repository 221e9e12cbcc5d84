import { checkBudgetRarely } from '../base/budget.ts';
import { MAX_ALIASED_VALUES, MAX_DEPTH } from './limits.ts';
import { foldBlock, foldPlain, unquote } from './quick-strings.ts';
import { keyText, resolvePlain } from './scalars.ts';
import type { Shape } from './shapes.ts';

const PLAIN =
  /(?:[^-?:,[\]{}#&*!|>'"%@` \t\n]|[-?:](?=[^ \t\n]))[^ \t\n:]*(?:(?::(?=[^ \t\n])| +(?=[^ \t\n#:]|:[^ \t\n]))[^ \t\n:]*)*/y;
const PLAIN_NEXT_LINE = / *\n[ \n]*(?:[^ \t\n#:]|:(?=[^ \t\n]))(?:[^ \t\n:]+|:(?=[^ \t\n])| +(?=[^ \t\n#:]))*/y;
const PLAIN_IN_FLOW =
  /(?:[^-?:,[\]{}#&*!|>'"%@` \t\n]|-(?=[\w-]))(?:[^ \t\n:?,[\]{}]+|:(?=[\w/])| +(?=[^ \t\n#:?,[\]{}]))*/y;
const SINGLE_QUOTED = /'[^']*(?:''[^']*)*'/y;
const DOUBLE_QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"/sy;
const BLOCK_HEADER = /[|>][-+]? *(?:#[^\n]*)?(?:\n[ \n]*|$)/y;
/** The rest of a line, any blank and comment lines, and the next line's indentation. */
const GAP = /(?: *(?:(?<![^ \n])#[^\n]*)?(?:\n|$))+ */y;
/** The commonest gap and key, which need no second look. */
const LINE_BREAK = /\n +(?=[^ \n#])/y;
const WORD_KEY = /(?!(?:y|n|yes|no|on|off|true|false|null):)[a-z][\w./-]*:(?=[ \n])/iy;
const ANCHOR = /&[\w-]+ +(?=[^ \t\n&*#])/y;
const ALIAS = /\*[\w-]+/y;
const MARKER = /(?:---|\.\.\.)(?![^ \t\n])/y;

const NEWLINE = 10;
const SPACE = 32;
const DASH = 45;
const COLON = 58;
/** The indentation of the end of a document. */
const END = -1;

const UNUSUAL = Symbol('unusual YAML');

/**
 * A fast path for the YAML that charts are usually written in, several times quicker than js-yaml in a cold process.
 * It gives up, with undefined, on every mistake and on anything rare: anchors on maps, tags, `?` keys, tabs.
 */
export function readQuickly<Data, Mapping extends Data>(text: string, shape: Shape<Data, Mapping>): Data[] | undefined {
  try {
    return new QuickReader(text, shape).documents();
  } catch (error) {
    // A RangeError is a pattern running out of stack on millions of repeats.
    if (error === UNUSUAL || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Each method that reads a block value leaves the cursor on the first character of the next line that has content. */
class QuickReader<Data, Mapping extends Data> {
  private readonly text: string;
  private readonly shape: Shape<Data, Mapping>;
  private at = 0;
  /** The cursor's column, while it is at the start of a line's content or of a list item's. */
  private indent = 0;
  private readonly anchors = new Map<string, Data>();
  /** No less than the values or the characters that aliases have added. */
  private aliasedLength = 0;

  constructor(text: string, shape: Shape<Data, Mapping>) {
    this.text = text;
    this.shape = shape;
  }

  documents(): Data[] {
    const documents: Data[] = [];
    if (!this.match(GAP)) this.match(/ */y);
    this.measureIndent();
    if (this.indent !== END) documents.push(this.below(END, 0));
    while (this.at < this.text.length) {
      if (this.indent !== END || this.text.charCodeAt(this.at) !== DASH) throw UNUSUAL;
      this.at += 3;
      this.anchors.clear();
      this.nextLine();
      documents.push(this.below(END, 0));
    }
    return documents;
  }

  /** The value that starts at the cursor, if that is further in than its parent. */
  private below(parent: number, depth: number): Data {
    // Helm, unlike the specification, takes a block scalar's header in its parent's column.
    if (this.indent === parent && this.isAtBlock()) return this.block(parent) as Data;
    if (this.indent <= parent) return null as Data;
    if (depth >= MAX_DEPTH) throw UNUSUAL;
    if (this.isAtDash()) return this.list(depth + 1);
    const start = this.at;
    const key = this.key();
    if (key !== undefined) return this.map(key, depth + 1);
    this.at = start;
    if (parent === END && !'[{'.includes(this.text.charAt(start))) throw UNUSUAL;
    return this.inline(parent, depth);
  }

  private list(depth: number): Data {
    const { indent } = this;
    const items: Data[] = [];
    while (this.indent === indent && this.isAtDash()) {
      const dash = this.at++;
      if (this.skipToValue()) this.indent += this.at - dash;
      items.push(this.below(indent, depth));
    }
    return items as Data;
  }

  private map(firstKey: string, depth: number): Data {
    const { indent, shape } = this;
    const map = shape.newMap();
    for (let key: string | undefined = firstKey; key !== undefined; key = this.key()) {
      if (this.skipToValue()) shape.set(map, key, this.inline(indent, depth));
      else shape.set(map, key, this.below(this.indent === indent && this.isAtDash() ? indent - 1 : indent, depth));
      if (this.indent < indent) return map;
      if (this.indent > indent) break;
    }
    throw UNUSUAL;
  }

  /** Reads `key:`, if that is what follows. */
  private key(): string | undefined {
    const { text, at } = this;
    if (this.match(WORD_KEY)) return text.slice(at, this.at - 1);
    const isPlain = this.match(PLAIN);
    if (!isPlain && !this.matchQuoted()) return undefined;
    const end = this.at;
    while (text.charCodeAt(this.at) === SPACE) this.at++;
    if (text.charCodeAt(this.at++) !== COLON || text.charCodeAt(this.at) > SPACE) return undefined;
    return this.keyFrom(text.slice(at, end), isPlain);
  }

  private keyFrom(written: string, isPlain: boolean): string {
    if (!isPlain) return (written.includes('\n') ? undefined : unquote(written)) ?? giveUp();
    if (written === '<<') throw UNUSUAL;
    const key = resolvePlain(written);
    return typeof key === 'string' ? key : (keyText(key) ?? giveUp());
  }

  /** A scalar or a flow collection. */
  private inline(parent: number, depth: number): Data {
    const { at } = this;
    if (this.match(PLAIN)) return this.plain(at, parent);
    if (this.isAtBlock()) return this.block(parent) as Data;
    if (this.text[at] === '&') return this.anchored(parent, depth);
    const value = this.text[at] === '*' ? this.aliased() : this.flow(depth);
    this.nextLine();
    return value;
  }

  private anchored(parent: number, depth: number): Data {
    const { at } = this;
    if (!this.match(ANCHOR)) throw UNUSUAL;
    const name = this.text.slice(at + 1, this.at).trimEnd();
    const value = this.inline(parent, depth);
    // An alias of a map or a list needs a copy, and limits on its size.
    if (typeof value === 'object') throw UNUSUAL;
    this.anchors.set(name, value);
    return value;
  }

  private aliased(): Data {
    const { at } = this;
    const value = this.match(ALIAS) ? this.anchors.get(this.text.slice(at + 1, this.at)) : undefined;
    this.aliasedLength += String(value).length + 1;
    return value !== undefined && this.aliasedLength < MAX_ALIASED_VALUES ? value : giveUp();
  }

  private plain(start: number, parent: number): Data {
    let end = this.at;
    this.nextLine();
    if (this.indent <= parent) return this.typed(this.text.slice(start, end));
    while (this.indent > parent) {
      this.at = end;
      if (!this.match(PLAIN_NEXT_LINE)) throw UNUSUAL;
      end = this.at;
      this.nextLine();
    }
    return foldPlain(this.text.slice(start, end)) as Data;
  }

  private typed(written: string): Data {
    const value = resolvePlain(written);
    if (typeof value === 'bigint') return this.shape.integer(value);
    if (typeof value === 'number' && !Number.isFinite(value)) throw UNUSUAL;
    return value as Data;
  }

  private block(parent: number): string {
    const { text, at: header } = this;
    if (!this.match(BLOCK_HEADER) || text[this.at] === '\t') throw UNUSUAL;
    this.measureIndent();
    const chomping = text[header + 1];
    if (this.indent <= Math.max(parent, 0)) {
      if (chomping === '+' || parent === END) throw UNUSUAL;
      if (text[this.at] === '#') this.nextLine();
      return '';
    }
    const margin = ' '.repeat(this.indent);
    if (text.slice(header, this.at).includes(`\n ${margin}`)) throw UNUSUAL;
    let value = '';
    let breaks = '';
    let at = text.indexOf('\n', header) + 1;
    while (at < text.length) {
      const newline = text.indexOf('\n', at);
      const end = newline < 0 ? text.length : newline;
      const lead = text.slice(at, Math.min(end, at + margin.length));
      if (lead === margin && end > at + margin.length) {
        value += breaks + text.slice(at + margin.length, end);
        breaks = '';
      } else if (lead !== margin.slice(0, end - at)) break;
      if (newline >= 0) breaks += '\n';
      at = end + 1;
    }
    this.at = at - 1;
    this.nextLine();
    if (text[header] === '>') value = foldBlock(value);
    return chomping === '-' ? value : value + (chomping === '+' ? breaks : breaks.slice(0, 1));
  }

  private flow(depth: number): Data {
    checkBudgetRarely();
    const { text, at } = this;
    if (text[at] !== '[' && text[at] !== '{') {
      if (this.matchQuoted()) return (unquote(text.slice(at, this.at)) ?? giveUp()) as Data;
      return this.match(PLAIN_IN_FLOW) ? this.typed(text.slice(at, this.at)) : giveUp();
    }
    if (depth >= MAX_DEPTH) throw UNUSUAL;
    const map = text[at] === '{' ? this.shape.newMap() : undefined;
    const items: Data[] = [];
    const closing = map ? '}' : ']';
    this.at++;
    while (this.nextInFlow() !== closing) {
      if (map) this.shape.set(map, this.flowKey(), this.flow(depth + 1));
      else items.push(this.flow(depth + 1));
      const next = this.nextInFlow();
      if (next === ',') this.at++;
      else if (next !== closing) throw UNUSUAL;
    }
    this.at++;
    return map ?? (items as Data);
  }

  private flowKey(): string {
    const { text, at } = this;
    const isPlain = !this.matchQuoted();
    if (isPlain ? !this.match(PLAIN_IN_FLOW) || !text.startsWith(': ', this.at) : text[this.at] !== ':') throw UNUSUAL;
    const key = this.keyFrom(text.slice(at, this.at++), isPlain);
    this.nextInFlow();
    return key;
  }

  private nextInFlow(): string | undefined {
    if (!this.skipToValue() && this.indent === END) throw UNUSUAL;
    return this.text[this.at];
  }

  /** Moves to the next content, and says whether it is on the same line. */
  private skipToValue(): boolean {
    let code = this.text.charCodeAt(this.at);
    while (code === SPACE) code = this.text.charCodeAt(++this.at);
    if (code > SPACE && code !== 35) return true;
    this.nextLine();
    return false;
  }

  private nextLine(): void {
    checkBudgetRarely();
    const { at } = this;
    if (this.match(LINE_BREAK)) this.indent = this.at - at - 1;
    else if (this.match(GAP)) this.measureIndent();
    else throw UNUSUAL;
  }

  private measureIndent(): void {
    const { text, at } = this;
    let lineStart = at;
    while (lineStart > 0 && text.charCodeAt(lineStart - 1) === SPACE) lineStart--;
    MARKER.lastIndex = at;
    this.indent = at === text.length || (at === lineStart && MARKER.test(text)) ? END : at - lineStart;
  }

  private isAtDash(): boolean {
    if (this.text.charCodeAt(this.at) !== DASH) return false;
    const next = this.text.charCodeAt(this.at + 1);
    return next === SPACE || next === NEWLINE;
  }

  private isAtBlock(): boolean {
    return this.text[this.at] === '|' || this.text[this.at] === '>';
  }

  private matchQuoted(): boolean {
    return this.match(this.text[this.at] === '"' ? DOUBLE_QUOTED : SINGLE_QUOTED);
  }

  private match(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }
}

function giveUp(): never {
  throw UNUSUAL;
}
