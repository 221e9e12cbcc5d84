import type { Value, ValueMap } from '../base/value.ts';
import type { ValueUsage } from './value-usage.ts';

/** What templates need from outside. */
export interface TemplateHost {
  /** Answers `lookup`; `name` is empty for a list. Without it, every lookup finds nothing. */
  lookup?: (apiVersion: string, kind: string, namespace: string, name: string) => ValueMap;
  /** For linting: `required` and `fail` report here and give an empty string, where they would stop the render. */
  warn?: (message: string) => void;
  /** Random values and generated keys stay the same in all passes of one set; to share them further, share this. */
  memo?: RenderMemo;
  /** Learns which values the templates read. */
  usage?: ValueUsage;
}

/** Starts as `new Map()`. */
export type RenderMemo = Map<string, Value[]>;
