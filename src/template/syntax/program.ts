import type { GoFunction, Value } from '../../base/value.ts';

/**
 * A value in mid-pipeline. Go tells a nil that was found in a map or list (`null`) from no value at all
 * (`undefined`): a field of the first is an error, a field of the second is again no value.
 */
export type Operand = Value | undefined;

/** How a function or method gets its arguments from the stack. */
export interface Arguments {
  count: number;
  /** The result of the command before, which lies under the others, comes last. */
  piped: boolean;
  /** A bit for each argument that is written as a constant, and so may take the parameter's type. */
  constants: number;
}

/** Reads `.`, `$name` or the top of the stack, then a chain of fields, of which the last may be a method. */
export interface ReadStep {
  kind: 'read';
  offset: number;
  /** `.`, a variable, or empty for the stack. */
  from: string;
  fields: readonly string[];
  args: Arguments | undefined;
  /** The result of a whole command is never `null`. */
  endsCommand: boolean;
}

/** `enter` is a call that runs another template: `include`, `template` or `tpl`. */
export interface CallStep {
  kind: 'call' | 'enter';
  offset: number;
  name: string;
  callee: GoFunction;
  args: Arguments;
}

/** After an argument of `and` or `or`: if it decides the result, skips to step `end`. */
export interface DecideStep {
  kind: 'decide';
  offset: number;
  when: boolean | 'always';
  piped: boolean;
  end: number;
}

/** A pipeline is a list of steps in postfix order. Offsets count from the action's `{{`. */
export type Step =
  | ReadStep
  | CallStep
  | DecideStep
  | { kind: 'constant'; offset: number; value: Operand }
  | { kind: 'declare' | 'assign'; offset: number; name: string }
  | { kind: 'fail'; offset: number; message: string };

export type Keyword = 'if' | 'with' | 'range' | 'else' | 'end' | 'break' | 'continue' | 'define' | 'block';

/** One `{{ ... }}`. It does not depend on where it stands, so it can be shared. */
export interface Action {
  kind: Keyword | 'print' | 'silent';
  /** `else if` or `else with`. */
  afterElse: boolean;
  /** What `define` or `block` names. */
  name: string;
  steps: Step[];
  /** The variables left of the pipeline's `:=` or `=`. */
  targets: readonly string[];
  /** Variables that must exist before the action, and those that exist after it. */
  needs: readonly string[];
  declares: readonly string[];
  trimsBefore: boolean;
  trimsAfter: boolean;
  length: number;
}

/** An action in its place, with the text that follows it. A jump to a statement goes on with that text. */
export interface Statement {
  kind: Exclude<Action['kind'], 'define' | 'block'>;
  /** Perhaps another action of the same shape, whose steps and length are not this one's. */
  action: Action;
  /** Parsed when the statement first runs. */
  steps: readonly Step[] | undefined;
  offset: number;
  length: number;
  text: string;
  textOffset: number;
  /**
   * A statement's index. `if`, `with` and `range`: where to go when there is nothing to do. `else`: the `end`.
   * `end`, `break` and `continue`: the start of the block.
   */
  jump: number;
  /** For `range`, its `end`. */
  end: number;
}

export interface Source {
  /** Empty for the text given to `tpl`. */
  file: string;
  text: string;
}

export interface Template {
  name: string;
  source: Source;
  statements: readonly Statement[];
}

export type FunctionLookup = (name: string) => GoFunction | undefined;

export const NONE: readonly never[] = [];

export function emptyAction(kind: Action['kind']): Action {
  return {
    kind,
    afterElse: false,
    name: '',
    steps: [],
    targets: NONE,
    needs: NONE,
    declares: NONE,
    trimsBefore: false,
    trimsAfter: false,
    length: 0,
  };
}
