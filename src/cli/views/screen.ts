import type { Ora } from 'ora';
import { formatDuration } from '../../index.ts';

/** Where progress goes: lines that stay, and below them what is being waited for. */
export interface Screen {
  write(line: string): void;
  /** Takes the live part away, as before a question. It comes back when there is something to wait for. */
  clear(): void;
}

export interface Wait {
  text: string;
  startedAt: number;
}

const TICK_MS = 250;
const SIGN_OF_LIFE_MS = 10_000;
const MOST_WAITS_SHOWN = 8;

function describeWaits(waits: readonly Wait[]): string[] {
  const lines = waits
    .slice(0, MOST_WAITS_SHOWN)
    .map(
      ({ text, startedAt }) => `${text} (${formatDuration(Math.round((performance.now() - startedAt) / 1000) * 1000)})`,
    );
  return waits.length > lines.length ? [...lines, `and ${waits.length - lines.length} more`] : lines;
}

/** Some pseudo-terminals report no width, and the spinner would then clear lines for ever. */
export function isLiveTerminal(): boolean {
  return process.stderr.isTTY && process.stderr.columns > 0 && process.env.TERM !== 'dumb' && !process.env.CI;
}

/** A terminal gets a live view. A pipe gets plain lines, and a sign of life when it has been silent for long. */
export function openScreen(waits: () => Wait[]): Screen & { close(): void } {
  let pending: string[] = [];
  let lastWriteAt = performance.now();
  let spinner: Ora | undefined;

  // Many steps end in one turn of the event loop, and one write serves for all.
  const flush = (): void => {
    if (pending.length === 0) return;
    spinner?.clear();
    process.stderr.write(`${pending.join('\n')}\n`);
    pending = [];
    lastWriteAt = performance.now();
  };
  const write = (line: string): void => {
    if (pending.push(line) === 1) setImmediate(flush);
  };
  const clear = (): void => {
    spinner?.stop();
    flush();
  };

  const animate = (): void => {
    const lines = describeWaits(waits());
    if (lines.length === 0) {
      spinner?.stop();
      return;
    }
    // Loaded only now: a quick run is over before it would have shown.
    const { default: ora } = require('ora') as typeof import('ora');
    spinner ??= ora({
      stream: process.stderr,
      isEnabled: true,
      discardStdin: false,
      color: process.env.NO_COLOR ? false : 'cyan',
    });
    const width = process.stderr.columns - 3;
    spinner.text = lines.map((line) => line.slice(0, width)).join('\n  ');
    if (!spinner.isSpinning) spinner.start();
  };
  const showLife = (): void => {
    if (performance.now() - lastWriteAt < SIGN_OF_LIFE_MS) return;
    for (const line of describeWaits(waits())) write(`still waiting: ${line}`);
  };
  const ticker = setInterval(isLiveTerminal() ? animate : showLife, TICK_MS).unref();
  return {
    write,
    clear,
    close(): void {
      clearInterval(ticker);
      clear();
    },
  };
}
