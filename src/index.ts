// The public API. What docs/library.md does not name is here for the command line, and may change in any version.

export type { DeployOptions, PlanOptions } from './actions/deploy.ts';
export { deploy, plan } from './actions/deploy.ts';
export { listContexts } from './actions/inspect/contexts.ts';
export type { DiffOptions, DiffSide, ObjectDifference, RevisionDiff } from './actions/inspect/diff.ts';
export { diffRevisions } from './actions/inspect/diff.ts';
export { formatRelease, getRelease, type ReleaseDetails, type StoredInjection } from './actions/inspect/get.ts';
export { type HistoryOptions, releaseHistory } from './actions/inspect/history.ts';
export { type ListOptions, listReleases, type ReleaseList } from './actions/inspect/list.ts';
export type { ObjectStatus } from './actions/inspect/object-status.ts';
export type { InspectOptions } from './actions/inspect/revision.ts';
export { releaseStatus, type StatusResult } from './actions/inspect/status.ts';
export type { RevisionSummary } from './actions/inspect/summary.ts';
export { type TestOptions, type TestResult, testRelease } from './actions/inspect/test.ts';
export { formatRecordTime } from './actions/inspect/times.ts';
export type {
  CreateOrUpdateOptions,
  CreateOrUpdateResult,
  Mutate,
  ObjectOperation,
} from './actions/objects/create-or-update.ts';
export { createOrUpdate, ObjectError } from './actions/objects/create-or-update.ts';
export { type EnsureResult, ensureByHash } from './actions/objects/ensure-by-hash.ts';
export { type InjectOptions, inject, injected, removeInjection } from './actions/objects/inject.ts';
export { type Manifests, manifests, type ObjectTest } from './actions/objects/manifests.ts';
export type { ApplyOptions, ObjectLike, ObjectOptions } from './actions/objects/options.ts';
export type {
  OperationOptions,
  OperationResult,
  ReleaseOptions,
  RevisionOptions,
  RevisionResult,
} from './actions/options.ts';
export { type RenderOptions, type RenderResult, render } from './actions/render.ts';
export type { RollbackOptions } from './actions/rollback.ts';
export { planRollback, rollback } from './actions/rollback.ts';
export type { DeploySavedOptions, SavedRelease } from './actions/saved-plan.ts';
export { deploySaved, readSavedPlan } from './actions/saved-plan.ts';
export type { UninstallOptions } from './actions/uninstall.ts';
export { planUninstall, uninstall } from './actions/uninstall.ts';
export { formatDuration, parseDuration } from './base/duration.ts';
export type { ErrorCode, Position } from './base/errors.ts';
export { DavitError, formatPosition, isDavitError, messageOf } from './base/errors.ts';
export type { Json, JsonObject } from './base/json.ts';
export { canonicalJson, stringifyJson } from './base/json.ts';
export type { KubeObject, ObjectRef } from './base/object.ts';
export { describeRef, keyOf } from './base/object.ts';
export { readUserText } from './base/text.ts';
export { type CreateOptions, createChart } from './chart/authoring/create.ts';
export type { LintFinding } from './chart/lint/findings.ts';
export { type LintOptions, type LintResult, lintCharts } from './chart/lint/lint.ts';
export { joinManifests } from './chart/manifest.ts';
export { nameFromTemplate } from './chart/name-template.ts';
export type { JsonPatchOperation, Patch } from './chart/reshape/patch-file.ts';
export type { RenderedDocument, RenderedHook, RenderingOptions, ValuesInput } from './chart/types.ts';
export type { RunEvent, StepAction } from './execute/events.ts';
export { connect } from './kube/connect.ts';
export { resolveNamespace } from './kube/target.ts';
export type {
  Access,
  ApiResource,
  CallOptions,
  Cluster,
  ClusterIdentity,
  Collection,
  ConnectOptions,
  DeleteOptions,
  Discovery,
  LogOptions,
  StatusCause,
  WatchEvent,
  WriteOptions,
} from './kube/types.ts';
export { isKubeError, KubeError } from './kube/types.ts';
export type { InjectionTrace } from './plan/injection.ts';
export type { Change, ChangeAction, Drift, HandEdit, Plan, PlannedHook, PlannedStep, Untouched } from './plan/plan.ts';
export { type DependencyState, listDependencies } from './registry/dependency/list.ts';
export type { LockedDependency } from './registry/dependency/lock.ts';
export type { DependencyOptions } from './registry/dependency/obtain.ts';
export { buildDependencies, updateDependencies } from './registry/dependency/update.ts';
export { loginToRegistry, logoutOfRegistry } from './registry/oci/login.ts';
export { type PushedChart, pushChart } from './registry/oci/push.ts';
export { type PackageOptions, packageChart } from './registry/package.ts';
export { type PulledChart, type PullOptions, pullChart } from './registry/pull.ts';
export type { AddRepositoryOptions, RepositoryUpdate } from './registry/repo/manage.ts';
export { addRepository, listRepositories, removeRepositories, updateRepositories } from './registry/repo/manage.ts';
export { type SearchOptions, type SearchResult, searchRepositories } from './registry/repo/search.ts';
export { type IndexOptions, indexRepository } from './registry/repo/write-index.ts';
export { resolveChart } from './registry/resolve.ts';
export { type ChartDescription, queryChartValues, showChart } from './registry/show.ts';
export type { AccessOptions, ChartProgress, ChartSourceOptions, VerifyOptions } from './registry/types.ts';
export type { HookRun, ReleaseInfo, ReleaseStatus, StoredHook } from './release/record.ts';
export type { PatchOperation } from './resource/field-diff.ts';
export { startSandbox, stopSandbox } from './sandbox/api.ts';
export type { Sandbox, SandboxOptions } from './sandbox/types.ts';
export { decryptSecretFile, editSecretFile, encryptSecretFile, type InPlaceOption } from './secrets/api.ts';
export type { SecretKey } from './secrets/identities.ts';
export { generateSecretKey, saveSecretKey } from './secrets/identities.ts';
export type { EditOptions as EditSecretOptions, EncryptOptions as EncryptSecretOptions } from './secrets/options.ts';
export {
  deploySavedStack,
  deployStack,
  importHelmfile,
  importReleases,
  planStack,
  planUninstallStack,
  readAnySavedPlan,
  renderStack,
  uninstallStack,
} from './stack/api.ts';
export type {
  ImportOptions,
  ImportResult,
  PlannedRelease,
  ReleaseOutcome,
  RenderedRelease,
  SavedStack,
  StackAction,
  StackMember,
  StackOptions,
  StackOverrides,
  StackPlan,
  StackPlanOptions,
  StackRenderOptions,
  StackResult,
  StackRunOptions,
  StackSelection,
} from './stack/types.ts';
export { writeJsonAsYaml } from './yaml/write.ts';
