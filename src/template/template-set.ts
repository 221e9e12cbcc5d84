import { Budget } from '../base/budget.ts';
import type { GoFunction, Value } from '../base/value.ts';
import { findBuiltin } from './builtins/index.ts';
import { sprint } from './fmt/print.ts';
import { findFunction, IMPURE_FUNCTIONS } from './functions/index.ts';
import type { TemplateHost } from './host.ts';
import { checkOutputLength } from './limits.ts';
import type { Origin } from './run/call-chain.ts';
import { explainSyntax } from './run/explain.ts';
import { ChartFailure, type Entry } from './run/frame.ts';
import { type Library, Machine } from './run/machine.ts';
import { isBlank, type ParsedSource, Parser } from './syntax/parser.ts';
import type { Source, Template } from './syntax/program.ts';

const SLOW_BY_DESIGN = /^(?:gen[A-Z].*|bcrypt|htpasswd)$/;

export interface Trace {
  text: string;
  /** Where a line of `text`, counting from 1, was written. */
  originOf(line: number): Origin | undefined;
}

/** Go templates that share one namespace of definitions, with Helm's functions. */
export class TemplateSet {
  private readonly host: TemplateHost;
  private readonly templates = new Map<string, Template>();
  private readonly functions = new Map<string, GoFunction>();
  private readonly parsedTpl = new Map<string, ParsedSource>();
  private readonly parser = new Parser((name) => this.functions.get(name) ?? this.loadFunction(name));
  private readonly library: Library;
  /** The results of impure calls, which every pass repeats. */
  private readonly memo = new Map<string, Value[]>();
  /** For each key of the memo, how many of its values this pass has used. */
  private memoUsed = new Map<string, number>();
  private budget = new Budget();
  private outputLength = 0;
  private running = '';

  constructor(host: TemplateHost = {}) {
    this.host = host;
    this.library = {
      templates: this.templates,
      parser: this.parser,
      usage: host.usage,
      parseTpl: (text) => this.parseTpl(text),
    };
  }

  /** Parses a file. Its definitions replace earlier ones of the same name, unless they are empty. */
  add(file: string, text: string): void {
    const { main, definitions } = this.parse({ file, text });
    for (const template of [main, ...definitions.values()]) {
      if (!this.templates.has(template.name) || !isBlank(template)) this.templates.set(template.name, template);
    }
  }

  /** The output of a file or definition, without any `<no value>`. */
  execute(name: string, data: Value): string {
    this.running = name;
    const output = this.run('file', name, data);
    this.outputLength += output.length;
    checkOutputLength(this.outputLength);
    return output;
  }

  /** As `execute`, but slower, and able to tell where each line came from. It starts a pass of its own. */
  trace(name: string, data: Value): Trace {
    this.startPass();
    this.running = name;
    const machine = new Machine(this.library, true);
    const text = this.budget.spendOn(() => machine.run('file', name, data));
    return { text, originOf: (line) => machine.trace?.originOf(line) };
  }

  /** Call it before running the files again: limits start afresh, and random values repeat. */
  startPass(): void {
    this.memoUsed = new Map();
    this.budget = new Budget();
    this.outputLength = 0;
  }

  /** Any function that a template can call, for use from outside a Go template. */
  findFunction(name: string): GoFunction | undefined {
    const found = this.functions.get(name) ?? this.loadFunction(name);
    return found && { ...found, call: (...args: never[]) => this.budget.spendOn(() => found.call(...args)) };
  }

  private run(entry: Entry, target: string, data: Value): string {
    return this.budget.spendOn(() => new Machine(this.library, false).run(entry, target, data));
  }

  private parse(source: Source): ParsedSource {
    try {
      return this.budget.spendOn(() => this.parser.parse(source));
    } catch (error) {
      throw explainSyntax(error, source);
    }
  }

  private parseTpl(text: string): ParsedSource {
    let parsed = this.parsedTpl.get(text);
    if (!parsed) {
      parsed = this.parse({ file: '', text });
      this.parsedTpl.set(text, parsed);
    }
    return parsed;
  }

  private loadFunction(name: string): GoFunction | undefined {
    let found = this.hostFunction(name) ?? findBuiltin(name) ?? findFunction(name);
    if (found && IMPURE_FUNCTIONS.has(name)) found = this.remembering(name, found);
    if (found) this.functions.set(name, found);
    return found;
  }

  private hostFunction(name: string): GoFunction | undefined {
    switch (name) {
      case 'include':
      case 'tpl':
        return { params: ['string', 'any'], call: (target: string, data: Value) => this.run(name, target, data) };
      case 'required':
        return {
          params: ['string', 'any'],
          call: (message: string, value: Value) => (value === null || value === '' ? this.fail(message) : value),
        };
      case 'fail':
        return { params: ['string'], call: (message: string) => this.fail(message) };
      case 'lookup':
        return { params: ['string', 'string', 'string', 'string'], call: this.host.lookup ?? (() => new Map()) };
      default:
        return undefined;
    }
  }

  private fail(message: string): string {
    if (!this.host.warn) throw new ChartFailure(message);
    this.host.warn(message);
    return '';
  }

  /** A file's n-th call with the same arguments gives the same result in every pass. */
  private remembering(name: string, impure: GoFunction): GoFunction {
    const call = (...args: never[]): Value => {
      const standIn = this.host.keys?.standIn(name, args);
      if (standIn) return standIn;
      const key = `${this.running}\0${name}\0${sprint([args])}`;
      const results = this.memo.get(key) ?? [];
      const used = this.memoUsed.get(key) ?? 0;
      const make = (): Value => impure.call(...args);
      if (used === results.length) results.push(SLOW_BY_DESIGN.test(name) ? this.budget.discount(make) : make());
      this.memo.set(key, results);
      this.memoUsed.set(key, used + 1);
      return results[used] as Value;
    };
    return { ...impure, call };
  }
}
