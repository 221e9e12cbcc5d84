import type { Json } from '../base/json.ts';
import type { KubeObject, ObjectRef } from '../base/object.ts';
import type { PatchOperation } from '../resource/field-diff.ts';
import type { Operation } from './intent.ts';

export type ChangeAction = 'create' | 'update' | 'recreate' | 'apply' | 'delete';

/** A field of the chart's that someone changed, and that the plan changes back. */
export interface Drift {
  field: string;
  /** The field managers that hold it now. There is none if it was removed. */
  managers: string[];
  live?: Json;
  planned?: Json;
}

/** What happens to one object. Secret values are masked, unless the plan was made with `showSecrets`. */
export interface Change extends ObjectRef {
  /** `apply` is a write whose effect no dry run could show. */
  action: ChangeAction;
  reason: string;
  /** The template. */
  source: string;
  /** What would be destroyed. Outside an uninstall, this needs consent. */
  dataLoss?: string;
  readonly before?: KubeObject;
  readonly after?: KubeObject;
  /** From `before` to `after`. */
  readonly patch?: PatchOperation[];
  readonly drift: Drift[];
}

export interface PlannedHook extends Change {
  /** Such as `pre-upgrade`. */
  event: string;
}

/** An object that is left as it is, and why. */
export interface Untouched extends ObjectRef {
  reason: string;
}

/** Fields that someone added by hand. They are not the chart's, so they stay. */
export interface HandEdit extends ObjectRef {
  manager: string;
  fields: string[];
}

export interface PlannedStep {
  id: number;
  label: string;
  /** A gate does nothing: it stands for all the steps before it. */
  gate: boolean;
  after: { id: number; reason: string }[];
}

/** What a deploy, rollback or uninstall does. It is plain data, and safe to show. */
export interface Plan {
  formatVersion: 1;
  operation: Operation;
  /** `revision` is the one that running the plan makes or removes; with no changes, the current one. */
  release?: { name: string; namespace: string; revision: number };
  chart?: { name: string; version: string; appVersion?: string };
  cluster: { context: string; server: string };
  /** False if running it writes nothing. */
  hasChanges: boolean;
  /** Why it runs, apart from its changes to objects. */
  reasons: string[];
  changes: Change[];
  hooks: PlannedHook[];
  /** The number of objects that are up to date. */
  unchanged: number;
  /** Objects that the release drops, and that stay in the cluster. */
  kept: Untouched[];
  /** Objects that differ from the chart, and that a policy leaves so. */
  skipped: Untouched[];
  handEdits: HandEdit[];
  warnings: string[];
  readonly steps: PlannedStep[];
}
