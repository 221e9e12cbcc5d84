export const seconds = (ms) => (ms / 1000).toFixed(ms < 10_000 ? 2 : 1);
export const whole = (number) => number.toFixed(0);
export const times = (ratio) => (Number.isFinite(ratio) ? `${ratio.toFixed(ratio < 2 ? 2 : 1)}x` : '-');

/** How many times faster davit is than the faster Helm; NaN if either side did not run. */
export function speedUp({ davit, ...helms }) {
  const rivals = Object.values(helms).map(({ ms }) => ms);
  return davit && rivals.length > 0 ? Math.min(...rivals) / davit.ms : Number.NaN;
}

export function printTable(title, header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n## ${title}\n\n${lines.join('\n')}`);
}

export const printNote = (text) => console.log(`\n${text}`);
export const progress = (text) => console.error(text);
