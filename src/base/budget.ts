import { DavitError } from './errors.ts';

const MIB = 1024 * 1024;
const MAX_VALUE_DEPTH = 1000;
const MAX_RENDER_MS = 7000;
const DISCOUNTED_SHARE = 0.1;
const MAX_MEMORY_GROWTH = 512 * MIB;
const MEMORY_CHECK_MS = 20;

// Rendering is synchronous, so one budget is in force at a time and functions need not be handed it.
let inForce: Budget | undefined;

/** Starts measuring time in which this process ran, so that a busy machine does not count against a chart. */
function stopwatch(): () => number {
  const [wall, processor] = [Date.now(), process.cpuUsage()];
  return () => {
    const { user, system } = process.cpuUsage(processor);
    // Processor time includes that of other threads, so it can be the greater.
    return Math.min(Date.now() - wall, (user + system) / 1000);
  };
}

/** The time and memory of one pass over a chart's templates. Time counts only within `spendOn`. */
export class Budget {
  private spent = 0;
  private running: () => number = () => 0;
  private nextCheck = 0;
  /** Measured at the first check, which a short render never reaches. */
  private memoryAtStart: number | undefined;

  spendOn<T>(work: () => T): T {
    if (inForce === this) return work();
    this.running = stopwatch();
    this.nextCheck ||= Date.now() + MEMORY_CHECK_MS;
    const outer = inForce;
    inForce = this;
    try {
      return work();
    } finally {
      inForce = outer;
      this.spent += this.running();
    }
  }

  /** For work that is slow by design, such as making a key. Only a part of its time counts, so a loop still ends. */
  discount<T>(work: () => T): T {
    const elapsed = stopwatch();
    const result = work();
    this.spent -= elapsed() * (1 - DISCOUNTED_SHARE);
    return result;
  }

  check(): void {
    const now = Date.now();
    if (now < this.nextCheck) return;
    const hint = 'look for a range or a recursion that does far more work than was meant';
    if (this.spent + this.running() > MAX_RENDER_MS) {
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
