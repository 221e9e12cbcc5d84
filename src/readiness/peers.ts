/** The workloads that are being awaited together. While one still starts, it may be what the others are missing. */
export class Peers {
  /** How many have become ready. */
  arrivals = 0;
  lastArrivalAt: number = Number.NEGATIVE_INFINITY;
  readonly #awaited = new Set<object>();
  readonly #stalled = new Set<object>();

  join(peer: object): void {
    this.#awaited.add(peer);
  }

  leave(peer: object, isReady: boolean): void {
    this.#stalled.delete(peer);
    if (!this.#awaited.delete(peer) || !isReady) return;
    this.arrivals += 1;
    this.lastArrivalAt = performance.now();
    // Each of the others gets a fresh chance.
    this.#stalled.clear();
  }

  /** Says whether a peer has used up its chances, so that it no longer excuses the others. */
  setStalled(peer: object, stalled: boolean): void {
    if (stalled && this.#awaited.has(peer)) this.#stalled.add(peer);
    else this.#stalled.delete(peer);
  }

  get anyStarting(): boolean {
    return this.#awaited.size > this.#stalled.size;
  }
}
