import { GoObject } from '../../base/value.ts';
import { formatValue } from '../fmt/print.ts';
import { checkBudget, checkCallDepth, checkIncludeRecursion, checkOutputLength, checkStringLength } from '../limits.ts';
import { isTrue } from '../reflect.ts';
import { isBlank, type ParsedSource, type Parser } from '../syntax/parser.ts';
import type { Operand, Statement, Template } from '../syntax/program.ts';
import type { ValueUsage } from '../value-usage.ts';
import { Evaluator } from './evaluator.ts';
import { explain } from './explain.ts';
import { type Definitions, type Entry, Fault, type Frame, popScopes, pushScope } from './frame.ts';
import { advanceLoop, startLoop } from './loop.ts';
import { TracedOutput } from './trace.ts';

const NO_VALUE = '<no value>';

export interface Library {
  templates: ReadonlyMap<string, Template>;
  parser: Parser;
  parseTpl(text: string): ParsedSource;
  usage: ValueUsage | undefined;
}

/** Runs one template, and all that it calls, in one loop. */
export class Machine {
  private readonly library: Library;
  private readonly evaluator: Evaluator;
  private readonly tracing: boolean;
  /** How many times each template is being included at present. */
  private readonly included = new Map<string, number>();
  private frame: Frame | undefined;
  /** After a traced run, where its output came from. */
  trace: TracedOutput | undefined;

  constructor(library: Library, tracing: boolean) {
    this.library = library;
    this.evaluator = new Evaluator(library.usage);
    this.tracing = tracing;
  }

  /** `target` is a template's name, or for `tpl` its text. */
  run(entry: Entry, target: string, data: Operand): string {
    try {
      this.enter(entry, target, data);
      while (this.frame) this.resume(this.frame);
      return this.evaluator.stack.pop() as string;
    } catch (error) {
      throw explain(error, this.frame, this.evaluator);
    }
  }

  private enter(entry: Entry, target: string, given: Operand): void {
    if (entry === 'tpl' && !target.includes('{{')) {
      this.evaluator.stack.push(target.replaceAll(NO_VALUE, ''));
      return;
    }
    const caller = this.frame;
    const depth = caller ? caller.depth + 1 : 0;
    checkCallDepth(depth);
    checkBudget();
    let definitions = caller?.definitions ?? { own: this.library.templates, outer: undefined };
    let template: Template;
    if (entry === 'tpl') {
      const parsed = this.library.parseTpl(target);
      template = parsed.main;
      if (parsed.definitions.size > 0) definitions = { own: parsed.definitions, outer: definitions };
    } else {
      template = findTemplate(definitions, target);
      if (entry === 'include') checkIncludeRecursion(this.countInclude(target, 1), target);
    }
    const data = given ?? undefined;
    const scope = {
      outer: undefined,
      statement: -1,
      dot: data,
      name: '$',
      value: data,
      hidden: undefined,
      loop: undefined,
    };
    const trace = this.tracing ? new TracedOutput(template, entry) : undefined;
    this.frame = {
      template,
      entry,
      caller,
      depth,
      definitions,
      data,
      scope,
      variables: undefined,
      root: scope,
      statement: 0,
      step: 0,
      output: '',
      trace,
    };
  }

  private leave({ entry, template, caller, output, trace }: Frame): void {
    if (entry === 'include' || entry === 'tpl') checkStringLength(output.length);
    if (entry === 'include') this.countInclude(template.name, -1);
    if (trace) caller?.trace?.noteCall(trace);
    this.trace = trace;
    this.frame = caller;
    this.evaluator.stack.push(entry === 'file' || entry === 'tpl' ? output.replaceAll(NO_VALUE, '') : output);
  }

  private countInclude(name: string, change: number): number {
    const count = (this.included.get(name) ?? 0) + change;
    this.included.set(name, count);
    return count;
  }

  /** Runs the frame until it ends or enters another. */
  private resume(frame: Frame): void {
    const { evaluator } = this;
    const { statements } = frame.template;
    while (frame.statement < statements.length) {
      const statement = statements[frame.statement] as Statement;
      statement.steps ??= this.library.parser.stepsOf(frame.template.source, statement);
      const { steps } = statement;
      let value: Operand;
      if (steps.length > 0) {
        const call = evaluator.run(frame, steps);
        if (call) {
          const args = evaluator.argumentsOf(call);
          this.enter(call.name as Entry, args[0] as never, args[1]);
          return;
        }
        value = evaluator.stack.pop();
      }

      const landed = this.perform(frame, statement, value);
      const next = statements[landed] as Statement;
      if (next.kind === 'end') popScopes(frame, next.jump);
      frame.output += next.text;
      checkOutputLength(frame.output.length);
      frame.trace?.noteText(next);
      frame.statement = landed + 1;
      frame.step = 0;
    }
    this.leave(frame);
  }

  /** Gives the index of the statement whose text comes next. */
  private perform(frame: Frame, statement: Statement, value: Operand): number {
    switch (statement.kind) {
      case 'print':
        this.print(frame, statement, value);
        return frame.statement;
      case 'if':
        return isTrue(value) ? frame.statement : statement.jump;
      case 'with':
        if (!isTrue(value)) return statement.jump;
        pushScope(frame, value, '', undefined);
        return frame.statement;
      case 'else':
        return statement.jump;
      case 'range': {
        const { targets } = statement.action;
        const loop = startLoop(value, targets.length, this.library.usage);
        if (!loop) return statement.jump;
        pushScope(frame, undefined, '', undefined).loop = loop;
        advanceLoop(frame, targets);
        return frame.statement;
      }
      case 'continue': {
        const range = frame.template.statements[statement.jump] as Statement;
        popScopes(frame, statement.jump + 1);
        frame.statement = statement.jump;
        return advanceLoop(frame, range.action.targets) ? statement.jump : range.end;
      }
      case 'break':
        return (frame.template.statements[statement.jump] as Statement).end;
      default:
        return frame.statement;
    }
  }

  private print(frame: Frame, statement: Statement, value: Operand): void {
    this.library.usage?.consume(value);
    const text = typeof value === 'string' ? value : textOf(value);
    frame.output += text;
    frame.trace?.noteValue(statement, text.replaceAll(NO_VALUE, ''));
  }
}

function textOf(value: Operand): string {
  if (value === undefined) return NO_VALUE;
  return value instanceof GoObject && value.toActionText ? value.toActionText() : formatValue(value);
}

function findTemplate(definitions: Definitions, name: string): Template {
  let template = definitions.own.get(name);
  for (let level = definitions.outer; level && (!template || isBlank(template)); level = level.outer) {
    template = level.own.get(name) ?? template;
  }
  if (template) return template;
  const hint = 'check the name against the define in the chart, and that the dependency that defines it is in charts/';
  throw new Fault(`no template ${JSON.stringify(name.slice(0, 200))} is defined`, hint);
}
