import type { ValueMap } from '../base/value.ts';
import type { KeyRehearsal } from './key-rehearsal.ts';
import type { ValueUsage } from './value-usage.ts';

/** What templates need from outside. */
export interface TemplateHost {
  /** Answers `lookup`; `name` is empty for a list. Without it, every lookup finds nothing. */
  lookup?: (apiVersion: string, kind: string, namespace: string, name: string) => ValueMap;
  /** For linting: `required` and `fail` report here and give an empty string, where they would stop the render. */
  warn?: (message: string) => void;
  /** Learns which values the templates read. */
  usage?: ValueUsage;
  /** Without it, each key is made when it is asked for. */
  keys?: KeyRehearsal;
}
