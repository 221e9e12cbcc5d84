import type { KubeObject } from '../base/object.ts';
import type { Access } from '../kube/types.ts';
import type { Receipt } from '../release/record.ts';
import type { ReleaseId, Resource } from '../resource/resource.ts';
import type { Effect } from './explain.ts';
import type { ReadAhead } from './read-live.ts';

export type Operation = 'install' | 'upgrade' | 'rollback' | 'uninstall' | 'test';

/** What is wanted, and what was there. Deploy, rollback and uninstall differ only in this. */
export interface Intent {
  operation: Operation;
  /** Undefined for objects that are applied without a release. */
  release: ReleaseId | undefined;
  /** For objects that are applied without a release. Default: Helm's. */
  fieldManager?: string;
  /** Objects, hooks, CRDs and injections, in Helm's order. */
  wanted: readonly Resource[];
  /** Those of the revisions in effect, newest first. */
  held: readonly Resource[];
  /** The keys of the objects in the last revision that succeeded. */
  deployed: ReadonlySet<string>;
  /** Those of them that it only injected into. */
  injected: ReadonlySet<string>;
  /**
   * By key, the hooks of revisions that did not succeed, but for those that were seen to fail. With each, when the
   * first such revision was made, in milliseconds since the epoch by the server's clock.
   */
  unsettledHooks: ReadonlyMap<string, number>;
  /** Why to run even if no object changes. */
  reasons: readonly string[];
  /** The last revision did not succeed, so an object that is up to date may yet be unhealthy. */
  lastFailed: boolean;
  receipts: Readonly<Record<string, Receipt>>;
  /** The keys of objects that are never deleted. */
  spared: ReadonlySet<string>;
  /** Values from encrypted files. */
  secrets: readonly string[];
  /** The release's namespace does not exist, and is created before anything else. */
  createsNamespace: boolean;
  /** The rights that keeping the release's records takes. */
  recordAccess: readonly Access[];
  /** An old record is deleted to make room for the new one. */
  replacesRecord?: boolean;
  /** What happens before the plan's steps, as by earlier releases of a stack. It may free a quota or a node port. */
  preceding?: readonly Effect[];
  /** Reads of live objects that are under way already. */
  ahead?: ReadAhead;
  /** Whether a revision of the release had this object as a hook. */
  wasHook(key: string): Promise<boolean>;
}

export interface PlanSettings {
  /** Wait for readiness, and for deleted objects to be gone. `legacy` is Helm 3's wait, which knows no custom resources. */
  wait: boolean | 'legacy';
  hooks: boolean;
  takeOwnership: boolean;
  recreateImmutable: boolean;
  allowUnknownFields: boolean;
  /** Trust no receipt: dry-run every object. */
  recheck: boolean;
  /** Delete only after the post hooks, since a rollback cannot bring back all that goes with an object. */
  deletesLast: boolean;
  /** What is not selected is neither applied nor pruned. */
  selects(resource: Resource): boolean;
  /** Objects that others will have created or changed by the time that the plan runs. */
  upcoming: readonly KubeObject[];
}

export const DEFAULT_SETTINGS: PlanSettings = {
  wait: true,
  hooks: true,
  takeOwnership: false,
  recreateImmutable: false,
  allowUnknownFields: false,
  recheck: false,
  deletesLast: false,
  selects: () => true,
  upcoming: [],
};

/** An intent for objects with no history. */
export function plainIntent(operation: Operation, wanted: readonly Resource[], release?: ReleaseId): Intent {
  return {
    operation,
    release,
    wanted,
    held: [],
    deployed: new Set(),
    injected: new Set(),
    unsettledHooks: new Map(),
    reasons: [],
    lastFailed: false,
    receipts: {},
    spared: new Set(),
    secrets: [],
    createsNamespace: false,
    recordAccess: [],
    wasHook: async () => false,
  };
}
