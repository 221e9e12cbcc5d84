import { type QuickJSContext, type QuickJSHandle, type QuickJSWASMModule, Scope } from 'quickjs-emscripten-core';
import { checkBudget } from '../../base/budget.ts';
import { DavitError, formatPosition, isDavitError, messageOf, type Position } from '../../base/errors.ts';
import { checkStringLength } from '../limits.ts';
import type { Bridge } from './bridge.ts';
import type { Compiled } from './compile.ts';
import { GUEST } from './guest.ts';
import { MAX_ETA_MEMORY_MIB, MAX_ETA_STACK_BYTES, tooDeep, tooLarge, tooSlow } from './limits.ts';

export interface Job {
  file: string;
  bridge: Bridge;
  compiled(file: string): Compiled;
  deadline: number;
  isTracing: boolean;
}

export interface Output {
  text: string;
  /** When tracing, where each piece of the output starts and the line that wrote it. */
  marks: [offset: number, line: number, isText: boolean][];
}

/** What was thrown in QuickJS, as far as it looks like an error. */
interface Thrown {
  name?: unknown;
  message?: unknown;
  stack?: unknown;
  /** The index of the host's own error behind it. */
  failure?: unknown;
}

const CALLS_SHOWN = 8;

/** One template, in a JavaScript realm of its own. */
export class Run {
  private readonly job: Job;
  private readonly context: QuickJSContext;
  private readonly failures: unknown[] = [];
  private readonly loaded = new Map<string, Compiled>();
  /** A limit that was passed. It ends the run, even if the template catches the error. */
  private fatal: DavitError | undefined;

  constructor(quickJs: QuickJSWASMModule, job: Job) {
    this.job = job;
    this.context = quickJs.newContext();
    const { runtime } = this.context;
    runtime.setMemoryLimit(MAX_ETA_MEMORY_MIB * 1024 * 1024);
    runtime.setMaxStackSize(MAX_ETA_STACK_BYTES);
    runtime.setInterruptHandler(() => {
      if (Date.now() > job.deadline) this.fatal ??= tooSlow();
      return this.fatal !== undefined;
    });
  }

  output(): Output {
    const { context, job } = this;
    const scope = new Scope();
    const call = (callee: QuickJSHandle, ...args: QuickJSHandle[]): QuickJSHandle => {
      const result = context.callFunction(callee, context.undefined, args);
      if (result.error) throw this.explain(context.dump(scope.manage(result.error)));
      return scope.manage(result.value);
    };
    try {
      const start = call(
        scope.manage(context.evalCode(GUEST, 'davit', { type: 'global' }).unwrap()),
        scope.manage(
          context.newFunction('host', (request) => context.newString(this.answer(context.getString(request)))),
        ),
        scope.manage(context.newFunction('load', (file) => this.load(context.getString(file)))),
        job.isTracing ? context.true : context.false,
      );
      const json = context.getString(call(start, scope.manage(context.newString(job.file))));
      if (this.fatal || !json) throw this.explain(null);
      const output: Output = JSON.parse(json);
      this.dispose(scope);
      return { text: String(output.text), marks: output.marks };
    } catch (error) {
      const explained = isDavitError(error) ? error : this.explain({ message: messageOf(error) });
      // QuickJS may abort when it frees a realm that ran out of memory or stack. The whole instance is dropped then.
      if (isDavitError(error) && error.code !== 'limit') this.dispose(scope);
      throw explained;
    }
  }

  private dispose(scope: Scope): void {
    scope.dispose();
    this.context.dispose();
  }

  private answer(request: string): string {
    try {
      checkBudget();
      const answer = JSON.stringify([null, this.job.bridge.answer(JSON.parse(request))]);
      checkStringLength(answer.length);
      return answer;
    } catch (error) {
      if (isDavitError(error, 'limit')) this.fatal ??= error;
      return JSON.stringify([this.failures.push(error) - 1, messageOf(error)]);
    }
  }

  private load(file: string): ReturnType<QuickJSContext['evalCode']> {
    const compiled = this.job.compiled(file);
    this.loaded.set(file, compiled);
    return this.context.evalCode(compiled.code, file, { type: 'global' });
  }

  private explain(value: unknown): DavitError {
    const thrown: Thrown = typeof value === 'object' ? (value ?? {}) : { message: value };
    const [here = { file: this.job.file }, ...callers] = this.positions(String(thrown.stack));
    const calls = [...new Set(callers.map((at) => `called from ${formatPosition(at)}`))].slice(0, CALLS_SHOWN);
    // With no memory left, QuickJS cannot make the error's message, or even the error, and throws null.
    const isUnfinished = value === null || thrown.name === 'InternalError';
    const message = String(thrown.message ?? (isUnfinished ? 'out of memory' : 'the template threw an object'));
    const failure = this.fatal ?? this.failures[Number(thrown.failure)] ?? limitBehind(message);
    if (isDavitError(failure)) {
      const { code, hint, at, details } = failure;
      const chain = at ? [...details, `called from ${formatPosition(here)}`, ...calls] : [...details, ...calls];
      return new DavitError(code, failure.message, { at: at ?? here, hint, details: chain, cause: failure });
    }
    const isJavaScripts = !failure && typeof thrown.name === 'string' && thrown.name !== 'Error';
    return new DavitError('template', isJavaScripts ? `${thrown.name}: ${message}` : message, {
      at: here,
      details: calls,
      hint: hintFor(thrown.name, message),
      cause: failure,
    });
  }

  /** The places in templates that a stack trace names, from the innermost. */
  private positions(stack: string): Position[] {
    return stack.split('\n').flatMap((frame) => {
      const [, file = '', line] = /^ *at (?:\S+ \()?(.+?):(\d+)(?::\d+)?\)?$/.exec(frame) ?? [];
      return this.loaded.get(file)?.positionOf(Number(line)) ?? [];
    });
  }
}

function limitBehind(message: string): DavitError | undefined {
  if (/^(?:out of memory|string too long|invalid string length|memory access out of bounds)/i.test(message))
    return tooLarge();
  return /^(?:stack overflow|Maximum call stack)/.test(message) ? tooDeep() : undefined;
}

function hintFor(name: unknown, message: string): string {
  if (name === 'SyntaxError') return 'the code between <% and %> must be JavaScript; check its brackets';
  if (name === 'ReferenceError') return "a template has only `it`, Helm's functions and the JavaScript language";
  if (/of (?:undefined|null)$/.test(message)) return 'a value is not set: set it, or read it with ?.';
  return 'check the values that this line uses';
}
