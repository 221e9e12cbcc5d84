import { DavitError } from '../base/errors.ts';

export { checkBudget, checkDepth } from '../base/budget.ts';

const MIB = 1024 * 1024;

export const MAX_STRING_LENGTH: number = 16 * MIB;
/** The output of all templates together. */
const MAX_OUTPUT_LENGTH = 64 * MIB;
/** Operands and calls in one action. */
const MAX_ACTION_STEPS = 50_000;
export const MAX_LIST_LENGTH = 2_000_000;
/** Blocks within blocks, and parentheses within parentheses, in one template. */
const MAX_SYNTAX_DEPTH = 500;
/** As in Helm: how often `include` may enter a template that is already running. */
const MAX_INCLUDE_RECURSION = 1000;
/** `include`, `template` and `tpl` calls within one another, whatever their names. */
const MAX_CALL_DEPTH = 100_000;

/** Call it before building a string whose length the template chooses. */
export function checkStringLength(length: number | bigint): void {
  if (length <= MAX_STRING_LENGTH) return;
  throw new DavitError('limit', `the text would be longer than ${MAX_STRING_LENGTH / MIB} MiB`, {
    hint: 'look for a repeat, indent or range with a count that is far too large',
  });
}

export function checkOutputLength(length: number): void {
  if (length <= MAX_OUTPUT_LENGTH) return;
  throw new DavitError('limit', `the output would be longer than ${MAX_OUTPUT_LENGTH / MIB} MiB`, {
    hint: 'look for a range with a count that is far too large',
  });
}

export function checkActionSteps(steps: number): void {
  if (steps <= MAX_ACTION_STEPS) return;
  throw new DavitError('limit', `an action has more than ${MAX_ACTION_STEPS} operands`, {
    hint: 'split it into several',
  });
}

/** Call it before building a list whose length the template chooses. */
export function checkListLength(length: number | bigint): void {
  if (length <= MAX_LIST_LENGTH) return;
  throw new DavitError('limit', `the list would have more than ${MAX_LIST_LENGTH} items`, {
    hint: 'look for an until, seq or concat with a count that is far too large',
  });
}

export function checkSyntaxDepth(depth: number): void {
  if (depth <= MAX_SYNTAX_DEPTH) return;
  throw new DavitError('limit', `blocks or parentheses are nested more than ${MAX_SYNTAX_DEPTH} deep`, {
    hint: 'move the inner part into a define',
  });
}

const RECURSION_HINT = 'look for a template, or a value given to tpl, that calls itself without end';

export function checkIncludeRecursion(running: number, name: string): void {
  if (running <= MAX_INCLUDE_RECURSION + 1) return;
  throw new DavitError(
    'limit',
    `${JSON.stringify(name)} includes itself more than ${MAX_INCLUDE_RECURSION} times over`,
    {
      hint: RECURSION_HINT,
    },
  );
}

export function checkCallDepth(depth: number): void {
  if (depth <= MAX_CALL_DEPTH) return;
  throw new DavitError('limit', `templates call one another more than ${MAX_CALL_DEPTH} deep`, {
    hint: RECURSION_HINT,
  });
}
