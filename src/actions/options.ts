import type { RunEvent } from '../execute/events.ts';
import type { Plan } from '../plan/plan.ts';

/** Names a release. */
export interface ReleaseOptions {
  release: string;
  /** Default: the connection's. */
  namespace?: string;
  /** Where records are kept: `secret` or `configmap`. Default: `HELM_DRIVER`, else `secret`. */
  driver?: string;
  signal?: AbortSignal;
}

/** What deploy, rollback and uninstall have in common. */
export interface OperationOptions extends ReleaseOptions {
  /** For each hook, each wait and each request with its retries. Default: 5 minutes. 0 is no limit. */
  timeoutMs?: number;
  /** Wait until objects are ready, and deleted ones gone. `legacy` passes over custom resources. Default: true. */
  wait?: boolean | 'legacy';
  /** Run hooks. Default: true. */
  hooks?: boolean;
  /** Emit the logs and events of new pods during the rollout. Those of hooks always are. */
  logs?: boolean;
  /** Do not wait for an unfinished operation of Helm's. */
  forceUnlock?: boolean;
  /** Leave Secret values unmasked in the plan's diffs. */
  showSecrets?: boolean;
  /** For the history. */
  description?: string;
  onEvent?: (event: RunEvent) => void;
  /** Asked before the first write. False ends the operation with an `aborted` error. */
  confirm?: (plan: Plan) => boolean | Promise<boolean>;
}

/** What deploy and rollback have in common. */
export interface RevisionOptions extends OperationOptions {
  /** Adopt objects that exist and are not the release's. */
  takeOwnership?: boolean;
  /** Delete and create anew an object whose immutable fields change. */
  recreateImmutable?: boolean;
  /** Consent to what the plan marks as data loss. */
  allowDataLoss?: boolean;
  /** Leave out, with a warning, the fields that the cluster does not know. Default: only those deployed before. */
  allowUnknownFields?: boolean;
  /** Dry-run every object, even one that is known not to have changed. */
  recheck?: boolean;
  /** The number of revisions to keep. Default: `HELM_MAX_HISTORY`, else 10. 0 is no limit. */
  historyMax?: number;
  /** After a failure, delete the objects that this run created. */
  cleanupOnFail?: boolean;
}

export interface OperationResult {
  /** False if nothing was written. */
  changed: boolean;
  plan: Plan;
}

export interface RevisionResult extends OperationResult {
  /** The revision that is now deployed. */
  revision: number;
  /** The chart's notes, with values from encrypted files masked. */
  notes: string;
}
