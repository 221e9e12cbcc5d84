import type { ChartProgress } from '../index.ts';
import { inform, plain, warn } from './terminal.ts';

/** A download that ends sooner is not shown. */
const QUIET_MS = 1000;
const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Shows long downloads on stderr: in one changing line on a terminal, and now and then in a log. */
export function showChartProgress(): (event: ChartProgress) => void {
  const nextReport = new Map<string, number>();
  let isDrawn = false;

  function erase(): void {
    if (isDrawn) process.stderr.write(CLEAR_LINE);
    isDrawn = false;
  }

  function report(source: string, received: number, total: number | undefined): void {
    const { isTTY, columns } = process.stderr;
    const line = `Downloading ${megabytes(received)}${total ? ` of ${megabytes(total)}` : ''}: ${source}`;
    isDrawn = isTTY && process.env.TERM !== 'dumb';
    if (isDrawn) process.stderr.write(CLEAR_LINE + plain(line.replace(/\s/g, ' ')).slice(0, (columns || 80) - 1));
    else inform(line);
    nextReport.set(source, Date.now() + (isDrawn ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS));
  }

  return (event) => {
    if (event.type === 'warning') {
      erase();
      warn(event.message);
    } else if (event.done) {
      erase();
      nextReport.delete(event.source);
    } else {
      const due = nextReport.get(event.source);
      if (due === undefined) nextReport.set(event.source, Date.now() + QUIET_MS);
      else if (Date.now() >= due) report(event.source, event.received, event.total);
    }
  };
}
