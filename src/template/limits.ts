import { DavitError } from '../base/errors.ts';
import { checkDepth as checkValueDepth } from '../base/value-json.ts';

const MIB = 1024 * 1024;

/** Any one string, and the output of all templates together. */
export const MAX_STRING_LENGTH: number = 64 * MIB;
export const MAX_LIST_LENGTH = 2_000_000;
/** Blocks within blocks, and parentheses within parentheses, in one template. */
const MAX_SYNTAX_DEPTH = 500;
/** As in Helm: how often `include` may enter a template that is already running. */
const MAX_INCLUDE_RECURSION = 1000;
/** `include`, `template` and `tpl` calls within one another, whatever their names. */
const MAX_CALL_DEPTH = 100_000;
const MAX_RENDER_MS = 8000;
const MAX_MEMORY_GROWTH = 512 * MIB;
const MEMORY_CHECK_MS = 20;

/** Call it before building a string whose length the template chooses. */
export function checkStringLength(length: number | bigint): void {
  if (length <= MAX_STRING_LENGTH) return;
  throw new DavitError('limit', `the text would be longer than ${MAX_STRING_LENGTH / MIB} MiB`, {
    hint: 'look for a repeat, indent or range with a count that is far too large',
  });
}

/** Call it before building a list whose length the template chooses. */
export function checkListLength(length: number | bigint): void {
  if (length <= MAX_LIST_LENGTH) return;
  throw new DavitError('limit', `the list would have more than ${MAX_LIST_LENGTH} items`, {
    hint: 'look for an until, seq or concat with a count that is far too large',
  });
}

/** Call it at each level of a walk over a value. It stops cycles, and values that share parts to a huge size. */
export function checkDepth(depth: number): void {
  checkValueDepth(depth);
  if (depth > 8) checkBudget();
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

// Rendering is synchronous, so one budget is in force at a time and functions need not be handed it.
let inForce: Budget | undefined;

/** The time and memory of one pass over a chart's templates. Time counts from its first use. */
export class Budget {
  private deadline: number | undefined;
  private nextCheck = 0;
  /** Measured at the first check, which a short render never reaches. */
  private memoryAtStart: number | undefined;

  spendOn<T>(work: () => T): T {
    if (this.deadline === undefined) {
      this.deadline = Date.now() + MAX_RENDER_MS;
      this.nextCheck = Date.now() + MEMORY_CHECK_MS;
    }
    const outer = inForce;
    inForce = this;
    try {
      return work();
    } finally {
      inForce = outer;
    }
  }

  check(): void {
    const now = Date.now();
    if (now < this.nextCheck) return;
    const hint = 'look for a range or a recursion that does far more work than was meant';
    if (now > (this.deadline ?? now)) {
      throw new DavitError('limit', `rendering takes longer than ${MAX_RENDER_MS / 1000} s`, { hint });
    }
    const memory = process.memoryUsage.rss();
    this.memoryAtStart ??= memory;
    if (memory - this.memoryAtStart > MAX_MEMORY_GROWTH) {
      throw new DavitError('limit', `rendering needs more than ${MAX_MEMORY_GROWTH / MIB} MiB of memory`, { hint });
    }
    this.nextCheck = now + MEMORY_CHECK_MS;
  }
}

/** Call it in any loop that could run for long. It costs one look at the clock. */
export function checkBudget(): void {
  inForce?.check();
}
