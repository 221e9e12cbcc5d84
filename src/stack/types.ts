import type { DeployOptions } from '../actions/deploy.ts';
import type { RenderOptions, RenderResult } from '../actions/render.ts';
import type { SavedRelease } from '../actions/saved-plan.ts';
import type { UninstallOptions } from '../actions/uninstall.ts';
import type { RunEvent } from '../execute/events.ts';
import type { ClusterIdentity, ConnectOptions } from '../kube/types.ts';
import type { Plan } from '../plan/plan.ts';

type PerRelease = 'release' | 'namespace' | 'chart' | 'signal' | 'onEvent' | 'confirm' | 'upcoming';
type Reuse = 'resetValues' | 'reuseValues' | 'resetThenReuseValues';

/** Options for every release. They win over the file's; lists are added to the file's. */
export type StackOverrides = Omit<DeployOptions & UninstallOptions, PerRelease | Reuse | 'ignoreNotFound'>;

/** Which releases are meant. */
export interface StackSelection {
  /** Default: `davit.yaml`. */
  file?: string;
  /** Default: the one named `default`, if the file has it. */
  environment?: string;
  /** Label selectors. A release must match one of them. */
  selectors?: readonly string[];
  /** Also select what the selected releases need. */
  includeNeeds?: boolean;
  /** Its `namespace` and `context` serve the releases that name none. */
  connection?: ConnectOptions;
  /** Refuse the file if it puts a selected release anywhere else. */
  confineTo?: { namespace?: string; context?: string };
}

export interface StackRunOptions {
  connection?: ConnectOptions;
  overrides?: StackOverrides;
  /** Releases at work at once. Default: 32. */
  parallel?: number;
  signal?: AbortSignal;
  /** Called when all is planned, before the first write. */
  onPlan?: (plan: StackPlan) => void;
  /** `id` is that of the release. */
  onEvent?: (event: RunEvent, id: string) => void;
  /** Asked once, before the first write. What then runs is what was shown, generated values included. */
  confirm?: (plan: StackPlan) => boolean | Promise<boolean>;
}

export interface StackOptions extends StackSelection, StackRunOptions {
  /** Uninstall the releases that a file of this `name` deployed and no longer lists. */
  prune?: boolean;
}

export interface StackPlanOptions extends StackOptions {
  /** Saves the plan to this file, for `deploySavedStack`. The file holds secrets. */
  out?: string;
}

export interface StackRenderOptions extends StackSelection {
  overrides?: Omit<RenderOptions, PerRelease>;
}

export interface StackMember {
  /** `namespace/name`, after its context if the file has several. */
  id: string;
  name: string;
  namespace: string;
  /** As the file names it. */
  context?: string;
}

/** `uninstall` is for a release of the file, and `prune` for one that was dropped from it. */
export type StackAction = 'deploy' | 'uninstall' | 'prune';

export interface PlannedRelease extends StackMember {
  action: StackAction;
  /** The ids of the releases that it waits for. */
  after: string[];
  /** Absent if there is nothing to uninstall. */
  plan?: Plan;
}

/** One plan for all selected releases, in an order in which they can run. It is plain data, and safe to show. */
export interface StackPlan {
  formatVersion: 1;
  name?: string;
  environment?: string;
  hasChanges: boolean;
  releases: PlannedRelease[];
  /** Releases that are no longer in the file, and that stay. */
  dropped: StackMember[];
  warnings: string[];
}

export interface ReleaseOutcome extends StackMember {
  action: StackAction;
  outcome: 'changed' | 'unchanged' | 'failed' | 'skipped';
  /** What ran. */
  plan?: Plan;
  notes?: string;
  error?: unknown;
  /** Why it was skipped. */
  reason?: string;
}

export interface StackResult {
  /** False if a release failed or was skipped. */
  succeeded: boolean;
  changed: boolean;
  releases: ReleaseOutcome[];
  dropped: StackMember[];
}

export interface RenderedRelease extends StackMember, RenderResult {}

/** An uninstall, and what must still be true for it to run. */
export interface SavedRemoval {
  cluster: ClusterIdentity;
  base: string;
  options: StackOverrides;
  deletions: string[];
}

/** The saved plan of several releases. */
export interface SavedStack {
  name?: string;
  environment?: string;
  releases: (StackMember & {
    action: StackAction;
    needs: string[];
    follows: string[];
    deploy?: SavedRelease;
    removal?: SavedRemoval;
  })[];
}

export interface ImportOptions {
  /** The file to write. Values files and charts go beside it. Default: `davit.yaml`. */
  file?: string;
}

export interface ImportResult {
  releases: number;
  written: string[];
  /** What could not be carried over, and what is left to do. */
  notes: string[];
}
