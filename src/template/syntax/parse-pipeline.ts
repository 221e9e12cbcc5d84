import type { GoFunction } from '../../base/value.ts';
import { checkActionSteps, checkSyntaxDepth } from '../limits.ts';
import { SyntaxFault } from './position.ts';
import {
  type Action,
  type Arguments,
  type CallStep,
  type DecideStep,
  type FunctionLookup,
  NONE,
  type Operand,
  type ReadStep,
  type Step,
} from './program.ts';
import { isSpace, type Scanner } from './scanner.ts';

const NO_ARGUMENTS: Arguments = { count: 0, piped: false, constants: 0 };

/** What an operand turned out to be. A function's or a field's step waits here for its arguments. */
type Term = ReadStep | CallStep | 'constant' | 'nil' | 'pipeline';

/** Turns the pipeline of one action into that action's steps. */
export class PipelineParser {
  private readonly scanner: Scanner;
  private readonly functions: FunctionLookup;
  private readonly action: Action;
  private readonly steps: Step[];
  private readonly start: number;
  private depth = 0;

  constructor(scanner: Scanner, functions: FunctionLookup, action: Action, start: number) {
    this.scanner = scanner;
    this.functions = functions;
    this.action = action;
    this.steps = action.steps;
    this.start = start;
  }

  /** Stops before `close`, and gives the variables that the pipeline sets. */
  pipeline(context: string, close: '}' | ')'): readonly string[] {
    const { scanner } = this;
    const declaration = scanner.peek() === '$' ? this.declaration(context) : undefined;
    let stage = 0;
    for (let next = scanner.peek(); next !== close; next = scanner.peek()) {
      if (next === '}' && close === ')') throw new SyntaxFault('unclosed left paren', scanner.at, 'add the missing )');
      this.command(++stage);
      if (scanner.text[scanner.at] === '|') scanner.at++;
    }
    if (stage === 0) throw new SyntaxFault(`missing value for ${context}`, scanner.at);
    if (!declaration) return NONE;
    for (const name of declaration.names) this.steps.push({ kind: declaration.kind, offset: declaration.offset, name });
    return declaration.names;
  }

  private declaration(context: string): { kind: 'declare' | 'assign'; offset: number; names: string[] } | undefined {
    const { scanner } = this;
    const start = scanner.at;
    const names = [this.variableName()];
    while (scanner.peek() === ',') {
      if (context !== 'range' || names.length > 1) throw new SyntaxFault(`too many declarations in ${context}`, start);
      scanner.at++;
      if (scanner.peek() !== '$') throw new SyntaxFault('range can only initialize variables', scanner.at);
      names.push(this.variableName());
    }
    const kind = scanner.text.startsWith(':=', scanner.at) ? 'declare' : scanner.peek() === '=' ? 'assign' : undefined;
    if (!kind) {
      scanner.at = start;
      return undefined;
    }
    scanner.at += kind === 'declare' ? 2 : 1;
    this.action.declares = this.action.declares.concat(names);
    return { kind, offset: start - this.start, names };
  }

  private variableName(): string {
    this.scanner.at++;
    const name = `$${this.scanner.word()}`;
    this.scanner.endOfName();
    return name;
  }

  private command(stage: number): void {
    const start = this.scanner.at;
    const offset = start - this.start;
    const head = this.term();
    const isRead = typeof head === 'object' && head.kind === 'read';
    const piped = stage > 1;
    if (piped && (head === 'constant' || head === 'nil' || (isRead && head.from === '.' && head.fields.length === 0))) {
      throw new SyntaxFault(`non executable command in pipeline stage ${stage}`, start, 'a function must follow |');
    }
    if (typeof head === 'object' && head.kind === 'call' && (head.name === 'and' || head.name === 'or')) {
      this.shortCircuit(head, piped);
      return;
    }

    let count = 0;
    let constants = 0;
    for (; this.hasArgument(); count++) {
      if (this.argument() === 'constant' && count < 31) constants |= 1 << count;
    }
    const args = count > 0 || piped ? { count, piped, constants } : undefined;
    if (head === 'nil') {
      this.steps.push({ kind: 'fail', offset, message: 'nil is not a command' });
    } else if (args && (typeof head === 'string' || (isRead && head.fields.length === 0))) {
      this.steps.push({ kind: 'fail', offset, message: "can't give argument to non-function" });
    } else if (typeof head === 'object') {
      if (args) head.args = args;
      if (isRead) head.endsCommand = true;
      this.steps.push(head);
    }
  }

  /** `and` and `or` evaluate an argument only if those before it leave the result open. */
  private shortCircuit(call: CallStep, piped: boolean): void {
    const decisions: DecideStep[] = [];
    while (this.hasArgument()) {
      this.argument();
      const decision: DecideStep = { kind: 'decide', offset: call.offset, when: call.name === 'or', piped, end: 0 };
      decisions.push(decision);
      this.steps.push(decision);
    }
    for (const decision of decisions) decision.end = this.steps.length;
    if (piped) return;
    const last = decisions[decisions.length - 1];
    if (last) last.when = 'always';
    else this.steps.push(call);
  }

  private hasArgument(): boolean {
    const { scanner } = this;
    const end = scanner.at;
    const next = scanner.peek();
    if (next === '}' || next === '|' || next === ')') return false;
    if (isSpace(scanner.text.charCodeAt(end))) return true;
    throw next === '-' ? scanner.badCharacter(end) : scanner.unexpected('operand');
  }

  private argument(): Term {
    const term = this.term();
    if (typeof term === 'object') this.steps.push(term);
    return term;
  }

  private term(): Term {
    const { scanner } = this;
    const offset = scanner.at - this.start;
    checkActionSteps(this.steps.length);
    const first = scanner.text.charAt(scanner.at);
    switch (first) {
      case '.': {
        const second = scanner.text.charAt(scanner.at + 1);
        if (second >= '0' && second <= '9') return this.number(offset);
        const read = this.read('.', offset);
        if (read.fields.length === 0) scanner.at++;
        return read;
      }
      case '"':
      case '`':
        return this.constant(offset, scanner.string());
      case '$':
        return this.variable(offset);
      case '(':
        return this.parenthesized(offset);
      case "'":
        return this.constant(offset, scanner.character());
      default:
        return (first >= '0' && first <= '9') || first === '-' || first === '+'
          ? this.number(offset)
          : this.word(offset);
    }
  }

  private constant(offset: number, value: Operand): Term {
    this.steps.push({ kind: 'constant', offset, value });
    return value === undefined ? 'nil' : 'constant';
  }

  private number(offset: number): Term {
    const number = this.scanner.number();
    if (typeof number !== 'bigint') return this.constant(offset, number);
    this.steps.push({ kind: 'fail', offset, message: `${number} overflows int` });
    return 'constant';
  }

  private read(from: string, offset: number): ReadStep {
    const chain = this.scanner.text[this.scanner.at] === '.' ? this.scanner.fields() : '';
    return { kind: 'read', offset, from, fields: chain ? chain.split('.') : NONE, args: undefined, endsCommand: false };
  }

  private variable(offset: number): Term {
    const { action } = this;
    const name = this.variableName();
    if (name !== '$' && !action.declares.includes(name) && !action.needs.includes(name)) {
      action.needs = action.needs.concat(name);
    }
    return this.read(name, offset);
  }

  private parenthesized(offset: number): Term {
    const { scanner } = this;
    checkSyntaxDepth(++this.depth);
    scanner.at++;
    this.pipeline('parenthesized pipeline', ')');
    scanner.at++;
    this.depth--;
    return scanner.text[scanner.at] === '.' ? this.read('', offset) : 'pipeline';
  }

  private word(offset: number): Term {
    const { scanner } = this;
    const name = scanner.word();
    if (name === '') throw scanner.unexpected('command');
    if (name === 'true' || name === 'false') return this.constant(offset, name === 'true');
    if (name === 'nil') return this.constant(offset, undefined);
    const kind = name === 'include' || name === 'tpl' ? 'enter' : 'call';
    const call: CallStep = { kind, offset, name, callee: this.callee(name, offset), args: NO_ARGUMENTS };
    if (scanner.text[scanner.at] !== '.') return call;
    this.steps.push(call);
    return this.read('', offset);
  }

  private callee(name: string, offset: number): GoFunction {
    const callee = this.functions(name);
    if (callee) return callee;
    const hint = `a value starts with a dot, and a string has quotes; to print {{ itself, write {{ "{{" }}`;
    throw new SyntaxFault(`function ${JSON.stringify(name.slice(0, 80))} not defined`, this.start + offset, hint);
  }
}
