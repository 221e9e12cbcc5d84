import type { Value, ValueMap } from '../base/value.ts';

/** What templates need from outside. */
export interface TemplateHost {
  /** Answers `lookup`; `name` is empty for a list. Without it, every lookup finds nothing. */
  lookup?: (apiVersion: string, kind: string, namespace: string, name: string) => ValueMap;
  /** For linting: `required` and `fail` report here and give an empty string, where they would stop the render. */
  warn?: (message: string) => void;
  /** Give every pass of one render the same memo, and random values and generated keys stay the same. */
  memo?: RenderMemo;
  /** Notes which values the templates read. */
  usage?: { read(map: ValueMap, key: string): void; consume(value: Value | undefined): void };
}

/** Starts as `new Map()`. */
export type RenderMemo = Map<string, Value[]>;
