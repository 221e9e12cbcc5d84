import type { Value } from '../base/value.ts';
import { standInFor } from './functions/certificates.ts';
import { prepareRsaKey } from './functions/crypto/keys.ts';

const KEYS_AT_ONCE = 8;
/** Counted in keys of 2,048 bits. Enough for a large umbrella chart. */
const MOST_WORK_AHEAD = 200;

/** The search for primes grows with about the cube of their size. */
function workFor(sizes: readonly number[]): number {
  return sizes.reduce((sum, size) => sum + (size / 2048) ** 3, 0);
}

/**
 * An RSA key takes longer than a whole chart. So templates first run with stand-ins, which tells what keys they need.
 * Those are then made side by side, and none is made for a pass that a `lookup` is about to overturn.
 */
export class KeyRehearsal {
  #sizes: number[] = [];
  #isOver = false;

  /** The pass has used a stand-in, so neither its output nor its errors count. */
  get hasOpen(): boolean {
    return this.#sizes.length > 0;
  }

  startPass(): void {
    this.#sizes = [];
  }

  /** Undefined if the call is to be made for real. */
  standIn(name: string, args: readonly Value[]): Value | undefined {
    const standIn = this.#isOver ? undefined : standInFor(name, args);
    if (standIn) this.#sizes.push(standIn.size);
    return standIn?.value;
  }

  /** Prepares the keys that the last pass asked for. Later passes get real ones. */
  async settle(signal?: AbortSignal): Promise<void> {
    this.#isOver = true;
    // More than that is a runaway loop, which the render's time limit is to stop as soon as any other.
    const sizes = this.#sizes.slice(0, workFor(this.#sizes) > MOST_WORK_AHEAD ? KEYS_AT_ONCE : undefined);
    sizes.sort((a, b) => b - a);
    while (sizes.length > 0) {
      signal?.throwIfAborted();
      await Promise.all(sizes.splice(0, KEYS_AT_ONCE).map(prepareRsaKey));
    }
  }
}
