/**
 * V8 is tuned for programs that run for long. A command is over before most optimised code has paid for its compiling,
 * which can double its processor time. Each setting is a flag for davit, and the flag that restores V8's default.
 */
const SETTINGS: readonly (readonly [tuned: string, usual: string])[] = [
  ['--interrupt-budget=1500000', '--interrupt-budget=67584'],
  ['--semi-space-growth-factor=8', '--semi-space-growth-factor=2'],
];

let isTuned = false;

/** V8's flags differ from version to version, and these were measured on Node 20. */
export function setTuned(wanted: boolean): void {
  if (wanted === isTuned || !process.version.startsWith('v20.')) return;
  const flags = SETTINGS.map(([tuned, usual]) => (wanted ? tuned : usual));
  (require('node:v8') as typeof import('node:v8')).setFlagsFromString(flags.join(' '));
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
