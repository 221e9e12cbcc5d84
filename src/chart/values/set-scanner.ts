import { DavitError } from '../../base/errors.ts';

const JSON_SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/** Reads the text of one `--set` flag from left to right. */
export class SetScanner {
  readonly #flag: string;
  readonly #text: string;
  readonly #escapes: boolean;
  #offset = 0;

  constructor(flag: string, text: string, escapes: boolean) {
    this.#flag = flag;
    this.#text = text;
    this.#escapes = escapes;
  }

  get atEnd(): boolean {
    return this.#offset >= this.#text.length;
  }

  /** The text before the next of `stops`, and which that was. Both are consumed. At the end there is no stop. */
  until(stops: string): { text: string; stop: string | undefined } {
    let text = '';
    while (!this.atEnd) {
      const character = this.#text.charAt(this.#offset++);
      if (stops.includes(character)) return { text, stop: character };
      text += character === '\\' && this.#escapes ? this.#text.charAt(this.#offset++) : character;
    }
    return { text, stop: undefined };
  }

  skip(character: string): boolean {
    if (this.#text[this.#offset] !== character) return false;
    this.#offset++;
    return true;
  }

  /** Skips blanks, and says whether a comma, which it also skips, or the end comes next. */
  skipSeparator(): boolean {
    while (/\s/.test(this.#text.charAt(this.#offset))) this.#offset++;
    return this.atEnd || this.skip(',');
  }

  /** The text of the JSON value that starts here, going by its quotes and brackets. */
  takeJson(): string {
    const start = this.#offset;
    JSON_SCALAR.lastIndex = start;
    if (JSON_SCALAR.test(this.#text)) {
      this.#offset = JSON_SCALAR.lastIndex;
    } else {
      let depth = 0;
      do {
        const character = this.#text.charAt(this.#offset++);
        if (character === '"') this.until('"');
        else if ('[{'.includes(character)) depth++;
        else if (']}'.includes(character)) depth--;
      } while (depth > 0 && !this.atEnd);
    }
    return this.#text.slice(start, this.#offset);
  }

  /** Only the first key is quoted: what looks like a later one may be the rest of a password with a comma in it. */
  error(problem: string, hint: string): DavitError {
    const [firstKey = '', value] = this.#text.split('=', 2);
    const shown = `${firstKey.slice(0, 100)}${value === undefined ? '' : '=...'}`;
    const column = Math.min(this.#offset, this.#text.length);
    return new DavitError('values', `${this.#flag} ${shown}: ${problem}, at character ${column}`, { hint });
  }
}
