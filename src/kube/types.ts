import { DavitError, type ErrorDetails } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import type { KubeObject, ObjectRef } from '../base/object.ts';

export interface ConnectOptions {
  /** One file. Default: the files in KUBECONFIG, else ~/.kube/config, else the pod's service account. */
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  /** These seven override what the kubeconfig says. */
  server?: string;
  token?: string;
  caFile?: string;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  asUser?: string;
  asGroups?: readonly string[];
  /** Requests in flight at once. Default 64. */
  concurrency?: number;
  /** Requests a second, after a first `burst` (default 100). Default: no limit. */
  qps?: number;
  burst?: number;
  /** Milliseconds of silence after which a request is sent again; each further try waits twice as long. Default 12000. */
  stallTimeoutMs?: number;
  /** Receives the API server's warnings, and word of faults that last, each once. */
  onWarning?: (message: string) => void;
}

/** A kind that the server serves. */
export interface ApiResource {
  apiVersion: string;
  kind: string;
  plural: string;
  singular: string;
  shortNames: readonly string[];
  namespaced: boolean;
  verbs: readonly string[];
}

/** A snapshot of what the server serves. */
export interface Discovery {
  serverVersion: { major: string; minor: string; gitVersion: string };
  /** `group/version` and `group/version/Kind`, as in Helm's `.Capabilities.APIVersions`. */
  apiVersions: readonly string[];
  /** Group versions that did not answer, so that a kind of theirs may exist though it is not listed. */
  unavailable: readonly string[];
  /** Every kind, at its preferred version. */
  preferred: readonly ApiResource[];
  find(apiVersion: string, kind: string): ApiResource | undefined;
  /** The kind at its preferred version. */
  findInGroup(group: string, kind: string): ApiResource | undefined;
  /** As kubectl reads it: `deploy`, `Deployment`, `deployments.apps`, `deployments.v1.apps`. */
  findByName(name: string): ApiResource | undefined;
}

/** Objects of one kind; without `namespace`, in all namespaces. */
export interface Collection {
  apiVersion: string;
  kind: string;
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface CallOptions {
  /** Ends the call and its retries, which then rejects with the signal's reason. Without one, retries last a minute. */
  signal?: AbortSignal;
  /** Skips the queue and the rate limit, and notices a stall sooner. For the few calls that must be on time. */
  urgent?: boolean;
  /** Called just before each try of a write leaves. It may abort `signal`, and the write is then not sent. */
  beforeSend?: () => void;
  /** Ask for `metadata` alone. The result still has the object's own `apiVersion` and `kind`. */
  metadataOnly?: boolean;
}

export interface WriteOptions extends CallOptions {
  fieldManager?: string;
  dryRun?: boolean;
  fieldValidation?: 'Strict' | 'Warn' | 'Ignore';
}

export interface DeleteOptions extends CallOptions {
  uid?: string;
  resourceVersion?: string;
  gracePeriodSeconds?: number;
  propagation?: 'Foreground' | 'Background' | 'Orphan';
  dryRun?: boolean;
}

export interface LogOptions {
  container?: string;
  tailLines?: number;
  previous?: boolean;
  follow?: boolean;
  sinceTime?: string;
  signal?: AbortSignal;
}

/** `sync` is the whole collection: it comes first, and again whenever the watch had to start over. */
export type WatchEvent = { type: 'sync'; objects: KubeObject[] } | { type: 'changed' | 'deleted'; object: KubeObject };

export interface Access {
  verb: string;
  apiVersion: string;
  kind: string;
  namespace?: string;
  name?: string;
}

/** Tells clusters apart; compare two with `sameCluster`. */
export interface ClusterIdentity {
  server: string;
  /** The UID of the namespace kube-system, if the user may read it. */
  uid?: string;
}

/**
 * A connection to one cluster. Passing faults are retried; a refusal throws `KubeError`.
 *
 * A write whose reply is lost is sent again, and may then collide with its own first try. Only in that case the object
 * is read, and the call succeeds if it shows the write:
 * - `create`: the object was made since the call began, by the same field manager, with the labels, annotations and
 *   `data` that were sent. Rivals for one name must therefore differ in one of those. A `generateName` is completed
 *   before the first try, so no second object can appear.
 * - `replace`, `patch` and `apply` guarded by `resourceVersion` or a `test`: the object holds all that was sent.
 * - `delete` guarded by `uid` or `resourceVersion`: the object is gone, replaced or terminating.
 *
 * An unguarded write is simply repeated. So guard a JSON patch that addresses list items, and a delete of something
 * that a controller recreates under the same name.
 */
export interface Cluster {
  readonly context: string;
  readonly server: string;
  /** The namespace asked for, else the context's, else `default`. */
  readonly namespace: string;
  /** Requests sent so far, retries included. */
  readonly requestCount: number;
  identity(options?: CallOptions): Promise<ClusterIdentity>;
  /** Read once and shared; `refresh` reads it again, as after a CRD is created. */
  discovery(options?: { refresh?: boolean; signal?: AbortSignal }): Promise<Discovery>;
  /** Waits until discovery lists a kind whose CRD is established, or some seconds have passed. */
  awaitKind(kind: Pick<ObjectRef, 'apiVersion' | 'kind'>, options?: CallOptions): Promise<void>;
  /** Undefined if the object is absent or its kind is not served. A kind that is served but down is a 503. */
  get(ref: ObjectRef, options?: CallOptions): Promise<KubeObject | undefined>;
  /** All pages, or at most `limit` objects. Empty if the kind is not served. */
  list(collection: Collection, options?: CallOptions & { limit?: number }): Promise<KubeObject[]>;
  /** Server-side apply, forced unless `force` is false. */
  apply(object: KubeObject, options: WriteOptions & { fieldManager: string; force?: boolean }): Promise<KubeObject>;
  create(object: KubeObject, options?: WriteOptions): Promise<KubeObject>;
  replace(object: KubeObject, options?: WriteOptions & { subresource?: string }): Promise<KubeObject>;
  patch(
    ref: ObjectRef,
    type: 'json' | 'merge' | 'strategic',
    patch: Json,
    options?: WriteOptions & { subresource?: string },
  ): Promise<KubeObject>;
  /** `gone` if it is absent afterwards, `terminating` if it still waits for finalizers or a grace period. */
  delete(ref: ObjectRef, options?: DeleteOptions): Promise<'gone' | 'terminating'>;
  /**
   * Follows a collection until `signal` aborts, and then resolves. Rejects if listing or watching is forbidden. It begins
   * with a list, unless it is to go on `from` a resourceVersion.
   */
  watch(
    collection: Collection,
    onEvent: (event: WatchEvent) => void,
    options: CallOptions & { signal: AbortSignal; from?: string },
  ): Promise<void>;
  /** With `follow`, resolves when the container ends or `signal` aborts. A cut stream goes on without repeating a line. */
  logs(pod: { namespace: string; name: string }, onLine: (line: string) => void, options?: LogOptions): Promise<void>;
  /** Those of the accesses that the user lacks, in as few requests as it takes. What cannot be told counts as allowed. */
  denied(accesses: readonly Access[], options?: CallOptions): Promise<Access[]>;
  /** Ends every call: watches resolve, the others reject. */
  close(): void;
}

export function sameCluster(one: ClusterIdentity, other: ClusterIdentity): boolean {
  return one.uid && other.uid ? one.uid === other.uid : one.server === other.server;
}

export interface StatusCause {
  reason?: string;
  message?: string;
  field?: string;
}

/** The API server's refusal, from its Status. */
export class KubeError extends DavitError {
  /** The HTTP status. */
  readonly status: number;
  /** Such as `Invalid`, `Conflict` or `AlreadyExists`. */
  readonly reason: string;
  readonly causes: readonly StatusCause[];
  /** What the Status is about; for a missing namespace, `kind` is `namespaces`. */
  readonly subject: { group?: string; kind?: string; name?: string };

  constructor(
    status: number,
    body: {
      reason?: string;
      message: string;
      details?: { group?: string; kind?: string; name?: string; causes?: StatusCause[] };
    },
    extra?: ErrorDetails,
  ) {
    super(status === 401 || status === 403 ? 'forbidden' : 'api', body.message, extra);
    this.status = status;
    this.reason = body.reason ?? '';
    this.causes = body.details?.causes ?? [];
    this.subject = { group: body.details?.group, kind: body.details?.kind, name: body.details?.name };
  }
}

export function isKubeError(error: unknown, ...statuses: readonly number[]): error is KubeError {
  return error instanceof KubeError && (statuses.length === 0 || statuses.includes(error.status));
}
