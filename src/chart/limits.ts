import { DavitError } from '../base/errors.ts';

const MIB = 1024 * 1024;

/** A chart's bytes after unpacking, with those of every archive inside it. */
export const MAX_CHART_BYTES: number = 100 * MIB;
export const MAX_CHART_FILES = 100_000;
export const MAX_SUBCHART_DEPTH = 32;
/** Charts in one release. Each alias counts, so that aliases of aliases cannot multiply without end. */
export const MAX_CHARTS = 2000;
/** One values file, `--set-file` file or remote schema. */
export const MAX_VALUES_BYTES: number = 64 * MIB;
/** Helm's bounds for a `--set` key. */
export const MAX_SET_INDEX = 65_536;
export const MAX_SET_DEPTH = 30;
/** The nulls that `--set a[9]=x` puts before an index, over all flags. */
export const MAX_SET_GAPS = 1_000_000;
/** In the output of all templates, or of a post-renderer. */
export const MAX_DOCUMENTS = 100_000;
export const MAX_GLOB_LENGTH = 4096;
/** Rounds of `lookup` calls in which each needs an answer from the round before. */
export const MAX_LOOKUP_PASSES = 50;
export const MAX_LOOKUPS = 10_000;
export const MAX_SCHEMA_MS = 5000;
export const MAX_REMOTE_SCHEMAS = 200;
export const MAX_POST_RENDERER_BYTES: number = 256 * MIB;

export function formatMib(bytes: number): string {
  return `${bytes / MIB} MiB`;
}

/** What is left of the limits while one chart, with everything inside it, is read. */
export class ChartBudget {
  bytes: number = MAX_CHART_BYTES;
  #files = MAX_CHART_FILES;

  spendBytes(size: number, file: string): void {
    this.bytes -= size;
    if (this.bytes < 0) throw chartTooLarge(file);
  }

  spendFile(file: string): void {
    if (--this.#files < 0) throw chartTooLarge(file, `${MAX_CHART_FILES} files`);
  }
}

export function chartTooLarge(file: string, limit: string = formatMib(MAX_CHART_BYTES)): DavitError {
  return new DavitError('limit', `the chart holds more than ${limit}, counting its subcharts`, {
    at: { file },
    hint: 'leave out what the templates do not need, with .helmignore',
  });
}
