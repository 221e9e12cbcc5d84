import { DavitError } from '../base/errors.ts';
import { checkDepth as checkValueDepth } from '../base/value-json.ts';

const MIB = 1024 * 1024;

/** Any one string, and the output of all templates together. */
export const MAX_STRING_LENGTH: number = 64 * MIB;
export const MAX_LIST_LENGTH = 2_000_000;
/** Blocks within blocks, and parentheses within parentheses, in one template. */
export const MAX_SYNTAX_DEPTH = 300;
/** As in Helm: how often `include` may enter a template that is already running. */
export const MAX_INCLUDE_RECURSION = 1000;
/** `include`, `template` and `tpl` calls within one another, whatever their names. */
export const MAX_CALL_DEPTH = 5000;
export const MAX_RENDER_MS = 8000;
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

interface Budget {
  deadline: number;
  /** Measured at the first check of memory, which a short render never reaches. */
  memoryAtStart: number | undefined;
}

// Rendering is synchronous, so one budget is in force at a time and functions need not be handed it.
let budget: Budget | undefined;
let nextCheck = Number.POSITIVE_INFINITY;

/** Runs `work` within one render's time and memory. Inside another such call, it shares that budget. */
export function withBudget<T>(work: () => T, milliseconds: number = MAX_RENDER_MS): T {
  if (budget) return work();
  budget = { deadline: Date.now() + milliseconds, memoryAtStart: undefined };
  nextCheck = Date.now() + MEMORY_CHECK_MS;
  try {
    return work();
  } finally {
    budget = undefined;
    nextCheck = Number.POSITIVE_INFINITY;
  }
}

/** Call it in any loop that could run for long. It costs one look at the clock. */
export function checkBudget(): void {
  const now = Date.now();
  if (now < nextCheck || !budget) return;
  const hint = 'look for a range or a recursion that does far more work than was meant';
  if (now > budget.deadline) {
    throw new DavitError('limit', `rendering takes longer than ${MAX_RENDER_MS / 1000} s`, { hint });
  }
  const memory = process.memoryUsage.rss();
  budget.memoryAtStart ??= memory;
  if (memory - budget.memoryAtStart > MAX_MEMORY_GROWTH) {
    throw new DavitError('limit', `rendering needs more than ${MAX_MEMORY_GROWTH / MIB} MiB of memory`, { hint });
  }
  nextCheck = now + MEMORY_CHECK_MS;
}
