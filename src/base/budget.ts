import { DavitError } from './errors.ts';

const MIB = 1024 * 1024;
const MAX_VALUE_DEPTH = 1000;
const MAX_RENDER_MS = 7000;
const MOST_DISCOUNTS = 4;
const MAX_MEMORY_GROWTH = 512 * MIB;
const MEMORY_CHECK_MS = 20;

// Rendering is synchronous, so one budget is in force at a time and functions need not be handed it.
let inForce: Budget | undefined;

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The time and memory of one pass over a chart's templates. Time counts only within `spendOn`. */
export class Budget {
  private spent = 0;
  private since = 0;
  private discounted = 0;
  private discounts = 0;
  private nextCheck = 0;
  /** Measured at the first check, which a short render never reaches. */
  private atStart: { memory: number; processor: number } | undefined;

  spendOn<T>(work: () => T): T {
    if (inForce === this) return work();
    this.since = Date.now();
    this.nextCheck ||= this.since + MEMORY_CHECK_MS;
    const outer = inForce;
    inForce = this;
    try {
      return work();
    } finally {
      inForce = outer;
      this.spent += Date.now() - this.since;
    }
  }

  /** For work that is slow by design, such as making a key. The first few are free, so a loop still ends. */
  discount<T>(work: () => T): T {
    const start = processorMs();
    const result = work();
    if (++this.discounts <= MOST_DISCOUNTS) this.discounted += processorMs() - start;
    return result;
  }

  check(): void {
    const now = Date.now();
    if (now < this.nextCheck) return;
    const [memory, processor] = [process.memoryUsage.rss(), processorMs()];
    this.atStart ??= { memory, processor };
    const hint = 'look for a range or a recursion that does far more work than was meant';
    // The clock also runs while a busy machine does other things, and processor time includes other threads.
    const used = Math.min(this.spent + now - this.since, processor - this.atStart.processor);
    if (used - this.discounted > MAX_RENDER_MS) {
      throw new DavitError('limit', `rendering takes longer than ${MAX_RENDER_MS / 1000} s`, { hint });
    }
    if (memory - this.atStart.memory > MAX_MEMORY_GROWTH) {
      throw new DavitError('limit', `rendering needs more than ${MAX_MEMORY_GROWTH / MIB} MiB of memory`, { hint });
    }
    this.nextCheck = now + MEMORY_CHECK_MS;
  }
}

/** Call it in any loop that could run for long. It costs one look at the clock. */
export function checkBudget(): void {
  inForce?.check();
}

let smallSteps = 0;

/** As `checkBudget`, for steps that cost no more than a look at the clock. */
export function checkBudgetRarely(): void {
  if (++smallSteps % 1024 === 0) checkBudget();
}

let levelsWalked = 0;

/** Call it at each level of a walk over a value. It stops cycles, and values that share parts to a huge size. */
export function checkDepth(depth: number): void {
  if (depth > MAX_VALUE_DEPTH) {
    throw new DavitError('limit', `a value contains itself, or is nested more than ${MAX_VALUE_DEPTH} levels deep`, {
      hint: 'look for a set or merge that puts a map inside itself, and give it a deepCopy',
    });
  }
  if (++levelsWalked % 8 === 0) checkBudget();
}
