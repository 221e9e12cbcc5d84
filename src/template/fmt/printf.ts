import { GoInt, type Value } from '../../base/value.ts';
import { checkBudget, checkStringLength } from '../limits.ts';
import { typeOf } from '../reflect.ts';
import { formatOperand, formatValue } from './print.ts';
import type { Directive } from './scalars.ts';

const FLAGS: Readonly<Record<string, 'sharp' | 'zero' | 'plus' | 'minus' | 'space'>> = {
  '#': 'sharp',
  '0': 'zero',
  '+': 'plus',
  '-': 'minus',
  ' ': 'space',
};
/** Go's own bound on a width, a precision or an operand's index. */
const LARGEST_NUMBER = 1e6;

/** Go's `fmt.Sprintf`, with its `%!` notes for directives and operands that do not fit. */
export function sprintf(format: string, operands: readonly Value[]): string {
  return new Printer(format, operands).print();
}

class Printer {
  private readonly format: string;
  private readonly operands: readonly Value[];
  private text = '';
  private at = 0;
  private nextOperand = 0;
  private reordered = false;
  private badIndex = false;

  constructor(format: string, operands: readonly Value[]) {
    this.format = format;
    this.operands = operands;
  }

  print(): string {
    const { format, operands } = this;
    for (let percent = format.indexOf('%'); percent >= 0; percent = format.indexOf('%', this.at)) {
      this.text += format.slice(this.at, percent);
      this.at = percent + 1;
      const verb = format[this.at];
      const operand = operands[this.nextOperand];
      if (typeof operand === 'string' && (verb === 's' || verb === 'v')) {
        this.text += operand;
        this.nextOperand++;
        this.at++;
      } else {
        this.printDirective();
      }
      checkStringLength(this.text.length);
    }
    this.text += format.slice(this.at);
    if (this.reordered || this.nextOperand >= operands.length) return this.text;
    const extra = operands
      .slice(this.nextOperand)
      .map((operand) => (operand === null ? '<nil>' : `${typeOf(operand)}=${formatValue(operand)}`));
    return `${this.text}%!(EXTRA ${extra.join(', ')})`;
  }

  private printDirective(): void {
    checkBudget();
    this.badIndex = false;
    const directive = this.readOptions();
    const code = this.format.codePointAt(this.at);
    if (code === undefined) {
      this.text += '%!(NOVERB)';
      return;
    }
    const verb = String.fromCodePoint(code);
    this.at += verb.length;
    if (verb === '%') this.text += '%';
    else if (this.badIndex) this.text += `%!${verb}(BADINDEX)`;
    else if (this.nextOperand >= this.operands.length) this.text += `%!${verb}(MISSING)`;
    else {
      directive.verb = verb;
      if (verb === 'v' || verb === 'w')
        Object.assign(directive, { goSyntax: directive.sharp, sharp: false, plus: false });
      this.text += formatOperand(this.operands[this.nextOperand++] as Value, directive);
    }
  }

  /** Reads everything between the `%` and the verb. */
  private readOptions(): Directive {
    const directive: Directive = { verb: '' };
    for (let flag = FLAGS[this.format.charAt(this.at)]; flag; flag = FLAGS[this.format.charAt(++this.at)]) {
      directive[flag] = true;
    }

    let afterIndex = this.readIndex();
    if (this.skip('*')) {
      const width = this.takeInteger();
      if (width === undefined) this.text += '%!(BADWIDTH)';
      else directive.width = Math.abs(width);
      if (width !== undefined && width < 0) directive.minus = true;
      afterIndex = false;
    } else {
      directive.width = this.readNumber();
      if (afterIndex && directive.width !== undefined) this.badIndex = true;
    }

    if (this.at + 1 < this.format.length && this.skip('.')) {
      if (afterIndex) this.badIndex = true;
      afterIndex = this.readIndex();
      if (this.skip('*')) {
        const precision = this.takeInteger();
        if (precision === undefined || precision < 0) this.text += '%!(BADPREC)';
        else directive.precision = precision;
        afterIndex = false;
      } else {
        directive.precision = this.readNumber() ?? 0;
      }
    }
    if (!afterIndex) this.readIndex();
    return directive;
  }

  private skip(character: string): boolean {
    const found = this.format[this.at] === character;
    if (found) this.at++;
    return found;
  }

  private readNumber(): number | undefined {
    let number: number | undefined;
    for (; this.format.charAt(this.at) >= '0' && this.format.charAt(this.at) <= '9'; this.at++) {
      if ((number ?? 0) > LARGEST_NUMBER) {
        this.at = this.format.length;
        return undefined;
      }
      number = (number ?? 0) * 10 + Number(this.format[this.at]);
    }
    return number;
  }

  /** Reads `[n]`, which chooses the next operand, and says whether it was there and held a number. */
  private readIndex(): boolean {
    if (!this.skip('[')) return false;
    this.reordered = true;
    const close = this.at + 2 > this.format.length ? -1 : this.format.indexOf(']', this.at);
    const digits = close < 0 ? '' : this.format.slice(this.at, close);
    if (close >= 0) this.at = close + 1;
    const index = /^\d+$/.test(digits) ? Number(digits) : undefined;
    if (index && index <= this.operands.length) this.nextOperand = index - 1;
    else this.badIndex = true;
    return index !== undefined;
  }

  /** The operand that a `*` stands for. */
  private takeInteger(): number | undefined {
    if (this.nextOperand >= this.operands.length) return undefined;
    const operand = this.operands[this.nextOperand++];
    const integer = operand instanceof GoInt ? operand.value : operand;
    return typeof integer === 'bigint' && Math.abs(Number(integer)) <= LARGEST_NUMBER ? Number(integer) : undefined;
  }
}
