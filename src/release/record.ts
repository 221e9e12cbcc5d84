import { DavitError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { ChartMetadata } from '../chart/types.ts';

export type ReleaseStatus =
  | 'unknown'
  | 'deployed'
  | 'uninstalled'
  | 'superseded'
  | 'failed'
  | 'uninstalling'
  | 'pending-install'
  | 'pending-upgrade'
  | 'pending-rollback';

export interface ReleaseInfo {
  first_deployed?: string;
  last_deployed?: string;
  deleted?: string;
  description?: string;
  status: ReleaseStatus;
  notes?: string;
}

export interface HookRun {
  started_at?: string;
  completed_at?: string;
  phase: '' | 'Unknown' | 'Running' | 'Succeeded' | 'Failed';
}

export interface StoredHook {
  name: string;
  kind: string;
  path: string;
  manifest: string;
  events: string[];
  last_run?: HookRun;
  weight?: number;
  delete_policies?: string[];
  output_log_policies?: string[];
}

export interface StoredChart {
  metadata: ChartMetadata;
  lock?: JsonObject | null;
  /** `data` is in base64, as is `schema`. */
  templates?: { name: string; data: string }[] | null;
  files?: { name: string; data: string }[] | null;
  schema?: string | null;
  values?: JsonObject | null;
}

/** Proof that an object was as the chart wants it, which spares a dry run for as long as the object stays so. */
export interface Receipt {
  /** A hash of what was sent. */
  sent: string;
  uid: string;
  /** A digest of all that changes when the object's content does. */
  state: string;
}

/** What a filtered run left for the next one. */
export interface Unfinished {
  /** By object key, the stages that were passed over. */
  owed: Record<string, string[]>;
  /** The run before had failed, so what was passed over may be unhealthy. */
  afterFailure: boolean;
}

/** davit's additions. Helm drops them when it rewrites a record, so nothing essential is here. */
export interface RecordExtras {
  /** By object key. */
  receipts?: Record<string, Receipt>;
  /** The names of the CRDs in `crds/`. */
  crds?: string[];
  /** The values that came from encrypted files. */
  secrets?: string[];
  /** The path and digits of each value that is an integer, not a float: JSON does not tell them apart. */
  integers?: [path: (string | number)[], digits: string][];
  unfinished?: Unfinished;
}

/** One revision of a release, as Helm stores it. */
export interface ReleaseRecord {
  name: string;
  namespace: string;
  version: number;
  info: ReleaseInfo;
  chart: StoredChart;
  /** The user's values. */
  config?: JsonObject | null;
  manifest?: string;
  hooks?: StoredHook[] | null;
  apply_method?: 'ssa' | 'csa';
  davit?: RecordExtras;
  /** Never stored. The record is split and its parts are missing, so its contents are unknown. */
  lacksParts?: true;
}

export function isPending(status: ReleaseStatus): boolean {
  return status.startsWith('pending-');
}

export function withInfo(record: ReleaseRecord, info: Partial<ReleaseInfo>): ReleaseRecord {
  return { ...record, info: { ...record.info, ...info } };
}

const LONGEST_NAME = 53;
const NAME_FORM = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

export function checkReleaseName(name: string): void {
  if (typeof name === 'string' && name.length <= LONGEST_NAME && NAME_FORM.test(name)) return;
  throw new DavitError('usage', `${JSON.stringify(name)} is not a valid release name`, {
    hint: `use at most ${LONGEST_NAME} lower-case letters, digits, - and ., beginning and ending with a letter or digit`,
  });
}
