import { posix } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import wasm from '@jitl/quickjs-wasmfile-release-sync/wasm';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSWASMModule } from 'quickjs-emscripten-core';
import { Budget } from '../../base/budget.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import type { Value } from '../../base/value.ts';
import { checkStringLength } from '../limits.ts';
import type { TemplateSet, Trace } from '../template-set.ts';
import type { ValueUsage } from '../value-usage.ts';
import { Bridge } from './bridge.ts';
import { type Compiled, compile } from './compile.ts';
import { MAX_ETA_MEMORY_MIB, MAX_ETA_MS, tooSlow } from './limits.ts';
import { type Output, Run } from './run.ts';

const PAGES_PER_MIB = 16;
const INITIAL_MEMORY_MIB = 16;
/** QuickJS gets this long to stop by itself, as it can then name the line. */
const GRACE_MS = 500;

/** Starts QuickJS for one render. What it gives makes Eta templates that share the functions of those Go templates. */
export async function loadEta(): Promise<(go: TemplateSet, usage?: ValueUsage) => EtaTemplates> {
  // QuickJS's own memory limit misses some allocations, so the WebAssembly memory has a maximum too.
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MEMORY_MIB * PAGES_PER_MIB,
    maximum: MAX_ETA_MEMORY_MIB * PAGES_PER_MIB,
  });
  const options = { wasmBinary: new Uint8Array(wasm).buffer, wasmMemory };
  const sandbox = new Sandbox(await newQuickJSWASMModuleFromVariant(newVariant(variant, options)));
  return (go, usage) => new EtaTemplates(sandbox, go, usage);
}

/** A QuickJS instance, with the time that its templates have left. */
class Sandbox {
  private readonly quickJs: QuickJSWASMModule;
  private readonly watched = createContext({});
  private remainingMs = MAX_ETA_MS;
  /** After a limit, the instance is in no known state. */
  private refusal: DavitError | undefined;

  constructor(quickJs: QuickJSWASMModule) {
    this.quickJs = quickJs;
  }

  /** Node's watchdog also stops what QuickJS cannot interrupt: its built-in functions, and Eta's parser. */
  limit<Result>(file: string, work: (quickJs: QuickJSWASMModule, deadline: number) => Result): Result {
    if (this.refusal) throw this.refusal;
    const [start, usage] = [Date.now(), process.cpuUsage()];
    const deadline = start + this.remainingMs;
    this.watched.work = (): Result => work(this.quickJs, deadline);
    try {
      // The watchdog skips `finally` blocks, so the budget in force is put back from outside it.
      return new Budget().spendOn(() => runInContext('work()', this.watched, { timeout: this.remainingMs + GRACE_MS }));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') {
        const { message, hint } = tooSlow();
        this.refusal = new DavitError('limit', message, { at: { file }, hint });
      } else if (isDavitError(error, 'limit')) this.refusal = error;
      throw this.refusal ?? error;
    } finally {
      // The clock also runs while a busy machine does other things, and processor time includes other threads.
      const { user, system } = process.cpuUsage(usage);
      const used = Math.min(Date.now() - start, Math.round((user + system) / 1000));
      this.remainingMs = Math.max(0, this.remainingMs - used);
    }
  }
}

export class EtaTemplates {
  private readonly sandbox: Sandbox;
  private readonly go: TemplateSet;
  private readonly usage: ValueUsage | undefined;
  private readonly files = new Map<string, Compiled>();
  private outputLength = 0;

  constructor(sandbox: Sandbox, go: TemplateSet, usage: ValueUsage | undefined) {
    this.sandbox = sandbox;
    this.go = go;
    this.usage = usage;
  }

  /** Parses a template or a partial. */
  add(file: string, text: string): void {
    this.files.set(
      file,
      this.sandbox.limit(file, () => compile(file, text)),
    );
  }

  execute(file: string, data: Value): string {
    const { text } = this.run(file, data, false);
    this.outputLength += text.length;
    checkStringLength(this.outputLength);
    return text;
  }

  /** As `execute`, but able to tell where each line came from. It starts a pass of its own. */
  trace(file: string, data: Value): Trace {
    this.go.startPass();
    const { text, marks } = this.run(file, data, true);
    return {
      text,
      originOf(line: number): ReturnType<Trace['originOf']> {
        const lines = text.split('\n', line);
        const indent = Math.max(0, lines.pop()?.search(/\S/) ?? 0);
        const offset = lines.reduce((sum, { length }) => sum + length + 1, indent);
        const mark = marks.findLast(([start]) => start <= offset);
        if (!mark) return undefined;
        const [start, first, isText] = mark;
        return {
          at: { file, line: first + (isText ? text.slice(start, offset).split('\n').length - 1 : 0) },
          details: [],
        };
      },
    };
  }

  private run(file: string, data: Value, isTracing: boolean): Output {
    const bridge = new Bridge({
      data,
      usage: this.usage,
      findFunction: (name) => this.go.findFunction(name),
      findPartial: (name, from) => this.findPartial(name, from),
    });
    const compiled = (name: string): Compiled => this.files.get(name) as Compiled;
    return this.sandbox.limit(file, (quickJs, deadline) =>
      new Run(quickJs, { file, bridge, compiled, deadline, isTracing }).output(),
    );
  }

  /** A partial is named by its path from the including file, or in full; `.eta` may be left out. */
  private findPartial(name: string, from: string): string | undefined {
    const paths = [posix.join(posix.dirname(from), name), name];
    return paths.flatMap((path) => [path, `${path}.eta`]).find((path) => this.files.has(path));
  }
}
