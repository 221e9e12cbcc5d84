/** A `JSONPATH=VALUE` test of an object. */
export interface FieldTest {
  path: string;
  value: string;
}

/** How an object's readiness is judged and whose logs are shown, from its annotations. */
export interface TrackingPolicy {
  /** The deploy does not wait for it. */
  nonBlocking?: boolean;
  /** Its failure is a warning. */
  ignoreFailure?: boolean;
  failuresAllowedPerReplica?: number;
  noActivityTimeoutMs?: number;
  readyWhen?: FieldTest;
  failedWhen?: FieldTest;
  skipLogs?: boolean;
  skipLogsFor?: readonly string[];
  showLogsOnlyFor?: readonly string[];
  /** RE2 patterns by container name; the key `*` holds the one for all other containers. */
  showLines?: Readonly<Record<string, string>>;
  hideLines?: Readonly<Record<string, string>>;
}
