import type { Value } from '../../base/value.ts';
import type { Operand, Statement, Template } from '../syntax/program.ts';
import type { TracedOutput } from './trace.ts';

export interface Loop {
  length: number;
  next: number;
  /** Absent when ranging over an integer, and `keys` unless ranging over a map. */
  items: readonly Value[] | undefined;
  keys: readonly string[] | undefined;
  /** The integer that is ranged over, whose type the elements take. */
  over: Operand;
}

/** One variable or one change of dot. It ends with the block around the statement that made it. */
export interface Scope {
  outer: Scope | undefined;
  statement: number;
  dot: Operand;
  name: string;
  value: Operand;
  /** The earlier variable of the same name. */
  hidden: Scope | undefined;
  loop: Loop | undefined;
}

/** Named templates. Those defined in the text given to `tpl` hide the others, until that call ends. */
export interface Definitions {
  own: ReadonlyMap<string, Template>;
  outer: Definitions | undefined;
}

export type Entry = 'file' | 'include' | 'template' | 'tpl';

/** A running template. Frames are on the heap, so that recursion is not bound by JavaScript's stack. */
export interface Frame {
  template: Template;
  entry: Entry;
  caller: Frame | undefined;
  depth: number;
  definitions: Definitions;
  data: Operand;
  scope: Scope;
  /** The innermost scope of each variable. Made by the first declaration, as most templates have none. */
  variables: Map<string, Scope | undefined> | undefined;
  /** The scope of `$`. */
  root: Scope;
  statement: number;
  /** The step of the statement's pipeline to run next. */
  step: number;
  output: string;
  trace: TracedOutput | undefined;
}

export function pushScope(frame: Frame, dot: Operand, name: string, value: Operand): Scope {
  if (name) frame.variables ??= new Map();
  const hidden = name ? frame.variables?.get(name) : undefined;
  frame.scope = { outer: frame.scope, statement: frame.statement, dot, name, value, hidden, loop: undefined };
  if (name) frame.variables?.set(name, frame.scope);
  return frame.scope;
}

/** Ends the scopes that were made at statement `first` or later. */
export function popScopes(frame: Frame, first: number): void {
  while (frame.scope.statement >= first) {
    const { name, hidden, outer } = frame.scope;
    if (name) frame.variables?.set(name, hidden);
    frame.scope = outer as Scope;
  }
}

export function findVariable(frame: Frame, name: string): Scope {
  const scope = frame.variables?.get(name) ?? (name === '$' && frame.root);
  if (scope) return scope;
  throw new Fault(`undefined variable: ${name}`, `declare it with ${name} := ..., in this block or one around it`);
}

export function currentStatement({ template, statement }: Frame): Statement {
  return template.statements[statement] as Statement;
}

/** Where in its source the frame is at work. */
export function currentOffset(frame: Frame): number {
  const { steps, offset } = currentStatement(frame);
  return offset + (steps?.[frame.step - 1]?.offset ?? 0);
}

/** A mistake that the engine found while running a template. */
export class Fault extends Error {
  readonly hint: string | undefined;
  /** It comes of a value that is not set. */
  readonly isUnset: boolean;

  constructor(message: string, hint?: string, isUnset = false) {
    super(message);
    this.hint = hint;
    this.isUnset = isUnset;
  }
}

/** What `required` and `fail` throw: the message is the chart's own. */
export class ChartFailure extends Error {}
