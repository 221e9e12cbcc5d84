import type { Value } from '../base/value.ts';
import { standInFor } from './functions/certificates.ts';
import { prepareRsaKey } from './functions/crypto/keys.ts';

/** Any further keys are made one by one, within the render's time limit. */
const MOST_KEYS_AHEAD = 8;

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
  async settle(): Promise<void> {
    this.#isOver = true;
    const largestFirst = this.#sizes.slice(0, MOST_KEYS_AHEAD).sort((a, b) => b - a);
    await Promise.all(largestFirst.map(prepareRsaKey));
  }
}
