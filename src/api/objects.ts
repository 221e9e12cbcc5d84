export type {
  CreateOrUpdateOptions,
  CreateOrUpdateResult,
  Mutate,
  ObjectOperation,
} from '../actions/objects/create-or-update.ts';
export { createOrUpdate, ObjectError } from '../actions/objects/create-or-update.ts';
export { type EnsureResult, ensureByHash } from '../actions/objects/ensure-by-hash.ts';
export { type InjectOptions, inject, injected, removeInjection } from '../actions/objects/inject.ts';
export { type Manifests, manifests, type ObjectTest } from '../actions/objects/manifests.ts';
export type { ApplyOptions, ObjectOptions } from '../actions/objects/options.ts';
export type { InjectionTrace } from '../plan/injection.ts';
