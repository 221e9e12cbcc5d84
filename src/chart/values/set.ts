import type { Json } from '../../base/json.ts';
import type { Value, ValueList, ValueMap } from '../../base/value.ts';
import { valueFromJson } from '../../base/value-json.ts';
import { MAX_SET_DEPTH, MAX_SET_GAPS, MAX_SET_INDEX } from '../limits.ts';
import { isTable, mergeInto } from './merge.ts';
import { SetScanner } from './set-scanner.ts';

export type SetFlag = '--set' | '--set-string' | '--set-file' | '--set-json' | '--set-literal';

const COMMA_HINT = 'write key=value; in a value, write a comma as \\, or use --set-literal';
const INDEX_HINT = 'write an index like ports[0].name=http, and a [ in a key as \\[';
const JSON_HINT = `write it like --set-json 'key={"a":1}'; a string needs its double quotes`;

/** Applies `--set` flags to values, by Helm's grammar. */
export class ValueSetter {
  readonly values: ValueMap;
  readonly #readFile: (path: string) => string;
  #flag: SetFlag = '--set';
  #scanner = new SetScanner('', '', false);
  #gaps = 0;

  /** Changes `values`. `readFile` gives what `--set-file` sets. */
  constructor(values: ValueMap, readFile: (path: string) => string) {
    this.values = values;
    this.#readFile = readFile;
  }

  apply(flag: SetFlag, text: string): void {
    const isObject = flag === '--set-json' && text.trimStart().startsWith('{');
    this.#flag = flag;
    this.#scanner = new SetScanner(flag, isObject ? '{...}' : text, flag !== '--set-literal');
    if (isObject) mergeInto(this.values, this.#parseJson(text) as ValueMap);
    else while (!this.#scanner.atEnd) this.#assignKey(this.values, 0);
  }

  /** Reads `key=value`, `key.more` or `key[0]more`. False if the text ended where more could have followed. */
  #assignKey(map: ValueMap, depth: number): boolean {
    const scanner = this.#scanner;
    const { text: key, stop } = scanner.until(this.#flag === '--set-literal' ? '=[.' : '=[.,');
    if (stop === undefined && key === '') return false;
    if (stop === undefined || stop === ',') throw scanner.error('a key has no value', COMMA_HINT);

    const earlier = map.get(key);
    let value: Value;
    let more: boolean;
    if (stop === '=') {
      more = !scanner.atEnd || this.#flag === '--set-json' || this.#flag === '--set-literal';
      value = this.#readValue();
    } else if (stop === '[') {
      value = earlier === undefined ? [] : this.#asList(earlier);
      more = this.#assignItem(value, depth);
    } else {
      value = earlier === undefined ? new Map() : this.#asMap(earlier);
      more = this.#assignKey(value, this.#deeper(depth));
      if (value.size === 0 && more) throw scanner.error('a key is empty', 'write a dot in a key as \\.');
      if (value.size === 0) return false;
    }
    if (key !== '') map.set(key, value);
    return more;
  }

  /** Reads what follows a `[`. */
  #assignItem(list: ValueList, depth: number): boolean {
    const scanner = this.#scanner;
    const index = this.#readIndex();
    const { text, stop } = scanner.until('=[.');
    if (text !== '') throw scanner.error('an index must be followed by =, a dot or another index', INDEX_HINT);
    if (stop === undefined) return false;

    const earlier = list[index];
    let item: Value;
    if (stop === '=') {
      item = this.#readValue();
    } else if (stop === '[') {
      item = this.#asList(earlier ?? []);
      if (!this.#assignItem(item, this.#deeper(depth))) return false;
    } else {
      item = isTable(earlier) ? earlier : new Map();
      if (earlier !== undefined) list[index] = item;
      if (!this.#assignKey(item, this.#deeper(depth))) return false;
    }
    this.#gaps += Math.max(0, index - list.length);
    if (this.#gaps > MAX_SET_GAPS) throw scanner.error(`the indexes skip over ${MAX_SET_GAPS} items`, INDEX_HINT);
    while (list.length < index) list.push(null);
    list[index] = item;
    return true;
  }

  #readIndex(): number {
    const { text, stop } = this.#scanner.until(']');
    const index = stop && /^[+-]?\d+$/.test(text) ? Number(text) : -1;
    if (index >= 0 && index <= MAX_SET_INDEX) return Math.abs(index);
    throw this.#scanner.error(`an index must be a number from 0 to ${MAX_SET_INDEX} in brackets`, INDEX_HINT);
  }

  #readValue(): Value {
    const scanner = this.#scanner;
    if (this.#flag === '--set-literal') return scanner.until('').text;
    if (this.#flag === '--set-json') {
      if (scanner.skipSeparator()) return null;
      const value = this.#parseJson(scanner.takeJson());
      scanner.skipSeparator();
      return value;
    }
    if (scanner.atEnd) return '';
    return scanner.skip('{') ? this.#readList() : this.#convert(scanner.until(',').text);
  }

  #readList(): ValueList {
    const scanner = this.#scanner;
    const list: ValueList = [];
    for (;;) {
      const { text, stop } = scanner.until(',}');
      if (stop === undefined) throw scanner.error('a list has no closing }', 'write a list like key={a,b}');
      list.push(this.#convert(text));
      if (stop === '}') break;
    }
    scanner.skip(',');
    return list;
  }

  #convert(text: string): Value {
    if (this.#flag === '--set-file') return this.#readFile(text);
    return this.#flag === '--set' ? guessType(text) : text;
  }

  #parseJson(text: string): Value {
    let json: Json;
    try {
      json = JSON.parse(text, rejectInfinity);
    } catch {
      throw this.#scanner.error('the value is not JSON', JSON_HINT);
    }
    return valueFromJson(json, 'float64');
  }

  #deeper(depth: number): number {
    if (depth < MAX_SET_DEPTH) return depth + 1;
    throw this.#scanner.error(`the key is more than ${MAX_SET_DEPTH} levels deep`, 'put the value in a values file');
  }

  #asList(value: Value): ValueList {
    if (Array.isArray(value)) return value;
    throw this.#conflict('list');
  }

  #asMap(value: Value): ValueMap {
    if (isTable(value)) return value;
    throw this.#conflict('map');
  }

  #conflict(kind: string): Error {
    return this.#scanner.error(
      `an earlier value is not a ${kind}`,
      'remove the value that a file or another flag gives to this part of the key',
    );
  }
}

function rejectInfinity(_key: string, value: unknown): unknown {
  if (value === Infinity || value === -Infinity) throw new RangeError('too large a number');
  return value;
}

function guessType(text: string): Value {
  const word = text.toLowerCase();
  if (word === 'true' || word === 'false') return word === 'true';
  if (word === 'null') return null;
  if (!/^(?:0|(?:[+-]\d|[1-9])\d*)$/.test(text)) return text;
  const integer = BigInt(text);
  return BigInt.asIntN(64, integer) === integer ? integer : text;
}
