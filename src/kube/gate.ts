import { onAbort } from './waiting.ts';

/** The replies to one wave of requests count as one signal of overload. */
const WAVE_MS = 1000;

/** Bounds the requests in flight and, if asked, their rate. The bound halves under overload and then creeps back. */
export class Gate {
  readonly #most: number;
  readonly #qps: number;
  readonly #burst: number;
  readonly #waiting = new Set<() => void>();
  #limit: number;
  #inFlight = 0;
  #narrowedAt = -Infinity;
  #tokens: number;
  #filledAt = performance.now();
  #refill: NodeJS.Timeout | undefined;

  /** A `qps` of 0 is no limit. */
  constructor(concurrency: number, qps: number, burst: number) {
    this.#most = this.#limit = concurrency;
    this.#qps = qps;
    this.#burst = this.#tokens = burst;
  }

  /** Resolves in order of arrival. Whoever enters must `leave`. */
  enter(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const admit = (): void => {
        forget();
        resolve();
      };
      this.#waiting.add(admit);
      const forget = onAbort(signal, () => {
        this.#waiting.delete(admit);
        reject(signal?.reason);
      });
      this.#admit();
    });
  }

  leave(): void {
    this.#inFlight--;
    this.#admit();
  }

  narrow(): void {
    if (performance.now() - this.#narrowedAt < WAVE_MS) return;
    this.#narrowedAt = performance.now();
    this.#limit = Math.max(1, this.#limit / 2);
  }

  widen(): void {
    this.#limit = Math.min(this.#most, this.#limit + 0.25);
  }

  /** Lets everyone through, to find that the connection is closed. */
  open(): void {
    clearTimeout(this.#refill);
    for (const admit of this.#waiting) admit();
    this.#waiting.clear();
  }

  #admit(): void {
    for (const admit of this.#waiting) {
      if (this.#inFlight + 1 > this.#limit || !this.#takeToken()) return;
      this.#waiting.delete(admit);
      this.#inFlight++;
      admit();
    }
  }

  #takeToken(): boolean {
    if (this.#qps <= 0) return true;
    const now = performance.now();
    this.#tokens = Math.min(this.#burst, this.#tokens + ((now - this.#filledAt) * this.#qps) / 1000);
    this.#filledAt = now;
    if (this.#tokens >= 1) {
      this.#tokens--;
      return true;
    }
    clearTimeout(this.#refill);
    this.#refill = setTimeout(() => this.#admit(), ((1 - this.#tokens) * 1000) / this.#qps);
    return false;
  }
}
