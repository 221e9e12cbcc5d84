import type { ChartFile } from '../types.ts';

/** Helm drops a byte order mark from every file of a chart. */
export function chartFile(name: string, data: Buffer): ChartFile {
  const marked = data[0] === 0xef && data[1] === 0xbb && data[2] === 0xbf;
  return { name, data: marked ? data.subarray(3) : data };
}
