export type { DeployOptions, PlanOptions } from '../actions/deploy.ts';
export { deploy, plan } from '../actions/deploy.ts';
export type {
  OperationOptions,
  OperationResult,
  ReleaseOptions,
  RevisionOptions,
  RevisionResult,
} from '../actions/options.ts';
export type { RollbackOptions } from '../actions/rollback.ts';
export { planRollback, rollback } from '../actions/rollback.ts';
export type { DeploySavedOptions, SavedRelease } from '../actions/saved-plan.ts';
export { deploySaved, readSavedPlan } from '../actions/saved-plan.ts';
export type { UninstallOptions } from '../actions/uninstall.ts';
export { planUninstall, uninstall } from '../actions/uninstall.ts';
export type { JsonPatchOperation, Patch } from '../chart/reshape/patch-file.ts';
export type { RunEvent, StepAction } from '../execute/events.ts';
export type { Change, ChangeAction, Drift, HandEdit, Plan, PlannedHook, PlannedStep, Untouched } from '../plan/plan.ts';
export type { PatchOperation } from '../resource/field-diff.ts';
