/**
 * V8 is tuned for programs that run for long. A command is over before most optimised code has paid for its compiling,
 * which can double its processor time. With this flag V8 optimises only what is really hot.
 */
const TUNED = '--interrupt-budget=700000';
const USUAL = '--interrupt-budget=67584';

let isTuned = false;

/** Only Node 20 has the flag. */
export function setTuned(wanted: boolean): void {
  if (wanted === isTuned || !process.version.startsWith('v20.')) return;
  (require('node:v8') as typeof import('node:v8')).setFlagsFromString(wanted ? TUNED : USUAL);
  isTuned = wanted;
}

/** V8 rejects code that was cached under other flags, and Node's own modules were cached under the usual ones. */
export function withUsualFlags<T>(work: () => T): T {
  const wasTuned = isTuned;
  setTuned(false);
  try {
    return work();
  } finally {
    setTuned(wasTuned);
  }
}
