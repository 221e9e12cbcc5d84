import { stringToBytes } from '../../../base/go-string.ts';
import type { Value, ValueList, ValueMap } from '../../../base/value.ts';
import { quoteRune } from '../../fmt/quote.ts';
import { checkBudget, checkDepth, checkListLength } from '../../limits.ts';

export interface JsonResult {
  value: Value;
  /** Go reads on past a number that is too large, leaves nil in its place, and reports it at the end. */
  overflow: string | undefined;
}

const LITERALS: Readonly<Record<string, Value>> = { t: true, f: false, n: null };

/** As Go's encoding/json. `JSON.parse` cannot serve, because the wording of errors ends up in rendered output. */
export function readJson(text: string): JsonResult {
  const reader = new Reader(text);
  const value = reader.value(0);
  if (reader.peek() !== '') throw reader.unexpected('after top-level value');
  return { value, overflow: reader.overflow };
}

class Reader {
  overflow: string | undefined;
  private readonly text: string;
  private at = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** The next character after any white space; empty at the end. */
  peek(): string {
    this.skip(/[ \t\r\n]*/y);
    return this.text.charAt(this.at);
  }

  value(depth: number): Value {
    const first = this.peek();
    if (first === '{') return this.object(depth);
    if (first === '[') return this.array(depth);
    if (first === '"') return this.string();
    if (/[-\d]/.test(first)) return this.number();
    const literal = LITERALS[first];
    if (literal === undefined) throw this.unexpected('looking for beginning of value');
    for (const letter of String(literal)) {
      if (this.text[this.at] !== letter) throw this.unfinished(`in literal ${literal} (expecting '${letter}')`);
      this.at++;
    }
    return literal;
  }

  unexpected(context: string): Error {
    return this.at < this.text.length ? this.unfinished(context) : new Error('unexpected end of JSON input');
  }

  /** Within a token, Go takes the end of the input for a space. */
  private unfinished(context: string): Error {
    const byte = stringToBytes(this.text.slice(this.at, this.at + 2))[0] ?? 0x20;
    return new Error(`invalid character ${quoteRune(String.fromCharCode(byte), false)} ${context}`);
  }

  private skip(token: RegExp): boolean {
    token.lastIndex = this.at;
    if (!token.test(this.text)) return false;
    this.at = token.lastIndex;
    return true;
  }

  private accept(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private members(close: string, what: string, depth: number, readMember: () => void): void {
    checkDepth(depth);
    checkBudget();
    this.at++;
    if (this.accept(close)) return;
    do readMember();
    while (this.accept(','));
    if (!this.accept(close)) throw this.unexpected(`after ${what}`);
  }

  private object(depth: number): ValueMap {
    const map: ValueMap = new Map();
    this.members('}', 'object key:value pair', depth, () => {
      if (this.peek() !== '"') throw this.unexpected('looking for beginning of object key string');
      const key = this.string();
      if (!this.accept(':')) throw this.unexpected('after object key');
      checkListLength(map.set(key, this.value(depth + 1)).size);
    });
    return map;
  }

  private array(depth: number): ValueList {
    const items: ValueList = [];
    this.members(']', 'array element', depth, () => checkListLength(items.push(this.value(depth + 1))));
    return items;
  }

  private string(): string {
    const start = this.at++;
    while (this.skip(/[ !#-[\]-\uffff]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4}/y));
    if (this.skip(/"/y)) return (JSON.parse(this.text.slice(start, this.at)) as string).toWellFormed();
    if (this.skip(/\\u[\da-fA-F]*/y)) throw this.unfinished('in \\u hexadecimal character escape');
    throw this.skip(/\\/y) ? this.unfinished('in string escape code') : this.unexpected('in string literal');
  }

  private number(): number | null {
    const start = this.at;
    this.skip(/-/y);
    if (!this.skip(/0|\d+/y)) throw this.unfinished('in numeric literal');
    if (this.skip(/\./y) && !this.skip(/\d+/y)) throw this.unfinished('after decimal point in numeric literal');
    if (this.skip(/[eE][-+]?/y) && !this.skip(/\d+/y)) throw this.unfinished('in exponent of numeric literal');
    const literal = this.text.slice(start, this.at);
    if (Number.isFinite(Number(literal))) return Number(literal);
    this.overflow ??= `json: cannot unmarshal number ${literal} into Go value of type float64`;
    return null;
  }
}
